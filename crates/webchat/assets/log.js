// The conversation on screen: the transcript's rows, then the messages still on their way to it.

/** @import { OnTap } from "./message.js" */
/** @import { Delivery } from "./outbox.js" */
import * as api from "./api.js";
import { announce, byId, element } from "./dom.js";
import { render, spoken } from "./message.js";

/** A pause this long puts the time between two messages. */
const PAUSE_MS = 15 * 60_000;
/** The bot renews its typing signal every three seconds. */
const TYPING_LASTS_MS = 7000;
const NEAR_END_PX = 80;

const scroller = byId("scroller", HTMLElement);
const rows = byId("messages", HTMLOListElement);
const unsentRows = byId("unsent", HTMLOListElement);
const olderButton = byId("older", HTMLButtonElement);
const latestButton = byId("latest", HTMLButtonElement);
const typingDots = byId("typing", HTMLElement);

export class Log {
  /** @type {Map<string, { message: api.Body, row: HTMLElement }>} By message id. */
  #shown = new Map();
  /** @type {Map<string, { message: api.Body, row: HTMLElement, note: HTMLElement }>} */
  #unsent = new Map();
  /** @type {number | null} */
  #older = null;
  #typingTimer = 0;
  #onTap;

  /** @param {OnTap} onTap */
  constructor(onTap) {
    this.#onTap = onTap;
    olderButton.addEventListener("click", () => this.#loadOlder());
    latestButton.addEventListener("click", scrollToEnd);
    scroller.addEventListener("scroll", () => {
      if (isNearEnd()) latestButton.hidden = true;
    });
  }

  /** @param {api.Page} page */
  replace(page) {
    this.#shown.clear();
    rows.replaceChildren();
    this.#prepend(page);
  }

  /** @param {api.Message} message */
  append(message) {
    const wasNearEnd = isNearEnd();
    const isNews = !this.#unsent.has(message.id);
    const row = this.#rowFor(message);
    row.classList.toggle("fresh", isNews);
    rows.append(row);
    this.#arrange();
    if (wasNearEnd) scrollToEnd();
    if (message.from === "bot") {
      latestButton.hidden = wasNearEnd;
      this.showTyping(false);
      announce(spoken(message));
    }
  }

  /**
   * Shows how far the visitor's own message has got, until the transcript has it.
   * @param {api.Outgoing} outgoing
   * @param {Delivery} delivery
   */
  track(outgoing, delivery) {
    if (this.#shown.has(outgoing.id)) return;
    const { row, note } = this.#unsent.get(outgoing.id) ?? this.#addUnsent(outgoing);
    if (row.classList.contains(delivery.state)) return;
    row.classList.remove("sending", "retrying");
    row.classList.add(delivery.state);
    const words = describe(delivery);
    note.textContent = words;
    if (delivery.state === "retrying" || delivery.state === "refused") announce(words);
  }

  /** @param {boolean} isTyping */
  showTyping(isTyping) {
    typingDots.hidden = !isTyping;
    clearTimeout(this.#typingTimer);
    if (isTyping) this.#typingTimer = setTimeout(() => this.showTyping(false), TYPING_LASTS_MS);
  }

  /** @param {api.Outgoing} outgoing */
  #addUnsent(outgoing) {
    /** @type {api.Body} */
    const message = { id: outgoing.id, from: "visitor", at: Date.now(), text: [] };
    if (outgoing.type === "image") message.image = outgoing.image;
    else message.text = [outgoing.text];
    if (outgoing.type === "tap") message.tap = outgoing;

    const note = element("span", { className: "delivery" });
    const unsent = { message, row: render(message, this.#onTap), note };
    unsent.row.append(note);
    unsent.row.classList.add("fresh");
    unsentRows.append(unsent.row);
    this.#unsent.set(message.id, unsent);
    this.#arrange();
    scrollToEnd();
    return unsent;
  }

  /**
   * The visitor's own row is reused, so that an image is not downloaded by its sender.
   * @param {api.Message} message
   */
  #rowFor(message) {
    const unsent = this.#unsent.get(message.id);
    this.#unsent.delete(message.id);
    unsent?.note.remove();
    const row = unsent?.row ?? render(message, this.#onTap);
    row.className = `message ${message.from}`;
    this.#shown.set(message.id, { message, row });
    return row;
  }

  /** @param {api.Page} page */
  #prepend({ messages, older }) {
    rows.prepend(...messages.map((message) => this.#rowFor(message)));
    this.#older = older;
    // A hidden button would drop the focus.
    if (older === null && document.activeElement === olderButton) scroller.focus();
    olderButton.hidden = older === null;
    byId("greeting", HTMLElement).hidden = older !== null;
    this.#arrange();
  }

  async #loadOlder() {
    const before = this.#older;
    if (before === null) return;
    try {
      const page = await api.history(before);
      // A second click, or a new visitor, may have moved it on.
      if (this.#older !== before) return;
      const fromEnd = scroller.scrollTop;
      this.#prepend(page);
      scroller.scrollTop = fromEnd;
      olderButton.textContent = "Show earlier messages";
    } catch {
      olderButton.textContent = "Earlier messages did not load. Try again";
    }
  }

  /** Sets what depends on a row's neighbours: runs by one author, times, and chosen buttons. */
  #arrange() {
    /** @type {api.Body | undefined} */
    let previous;
    for (const { dataset } of scroller.querySelectorAll("li")) {
      const found = this.#shown.get(dataset.id ?? "") ?? this.#unsent.get(dataset.id ?? "");
      if (!found) continue;
      const { message, row } = found;
      const isAfterPause = !previous || message.at - previous.at > PAUSE_MS;
      const isSameAuthor = message.from === previous?.from && message.agent === previous.agent;
      row.classList.toggle("continues", isSameAuthor && !isAfterPause);
      row.querySelector("time")?.remove();
      if (isAfterPause) row.prepend(timeOf(message));

      const menu = this.#shown.get(message.tap?.on ?? "")?.row;
      for (const button of menu?.querySelectorAll("button") ?? []) {
        button.ariaCurrent = button.value === message.tap?.button ? "true" : null;
      }
      previous = message;
    }
  }
}

/** The scroller is reversed: zero is its end, and above that is negative. */
const isNearEnd = () => scroller.scrollTop > -NEAR_END_PX;

function scrollToEnd() {
  scroller.scrollTop = 0;
}

/** @param {Delivery} delivery */
function describe(delivery) {
  if (delivery.state === "refused") return `Not sent: ${delivery.reason}.`;
  return { sending: "Sending…", retrying: "Not sent yet. Trying again…", sent: "" }[delivery.state];
}

/** @param {api.Body} message */
function timeOf({ at }) {
  const date = new Date(at);
  const isToday = date.toDateString() === new Date().toDateString();
  const text = date.toLocaleString([], {
    dateStyle: isToday ? undefined : "medium",
    timeStyle: "short",
  });
  return element("time", { dateTime: date.toISOString() }, text);
}
