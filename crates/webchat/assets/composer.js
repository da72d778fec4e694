// Where the visitor writes, and the typing signals that tell the bot whether more is coming.

/** @import { Draft, Signal } from "./api.js" */
import { byId } from "./dom.js";
import { fit } from "./photo.js";

/** Well inside the bot's quiet window, which is two seconds unless it was changed. */
const TYPING_EVERY_MS = 500;

const form = byId("composer", HTMLFormElement);
const draft = byId("draft", HTMLTextAreaElement);
const picker = byId("picker", HTMLInputElement);
const notice = byId("notice", HTMLElement);

export function focus() {
  draft.focus();
}

/** @param {{ send: (draft: Draft) => void, signal: (type: Signal["type"]) => void }} outbox */
export function connect(outbox) {
  /** Whether the bot may be waiting for more. */
  let isMidTurn = false;
  /** Choosing a picture takes the focus away, though the visitor has more to send. */
  let isPicking = false;
  let lastTyping = -Infinity;

  function typing() {
    isMidTurn = true;
    if (performance.now() - lastTyping < TYPING_EVERY_MS) return;
    lastTyping = performance.now();
    outbox.signal("typing");
  }

  // Sending a message never leads here: the pause after Enter is the middle of a burst.
  function stopUnlessDrafting() {
    if (!isMidTurn || isPicking || draft.value.trim()) return;
    isMidTurn = false;
    lastTyping = -Infinity;
    outbox.signal("typing_stopped");
  }

  /** @param {Draft} message */
  function send(message) {
    isMidTurn = true;
    outbox.send(message);
  }

  /** @param {File[]} files */
  async function sendImages(files) {
    notice.textContent = "";
    for (const file of files) {
      try {
        send({ type: "image", image: await fit(file, Number(form.dataset.imageBytes)) });
      } catch {
        notice.textContent = `“${file.name}” is not an image that can be sent.`;
      }
    }
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const text = draft.value.trim();
    const excess = [...text].length - Number(form.dataset.textChars);
    if (excess > 0) {
      notice.textContent = `This message is too long. Shorten it by ${excess} or more characters.`;
    } else if (text) {
      // Half of a surrogate pair cannot be sent as UTF-8.
      send({ type: "text", text: text.replace(/\p{Surrogate}/gu, "\ufffd") });
      draft.value = "";
      grow();
    }
  });

  draft.addEventListener("keydown", (event) => {
    // Safari ends a composition before the Enter that confirms it, which then has only this code.
    const isComposing = event.isComposing || event.keyCode === 229;
    if (event.key !== "Enter" || event.shiftKey || isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });
  draft.addEventListener("input", () => {
    notice.textContent = "";
    grow();
    if (draft.value) typing();
    else stopUnlessDrafting();
  });
  draft.addEventListener("paste", (event) => {
    // Cells copied from a spreadsheet come with a picture of themselves.
    if (!event.clipboardData || event.clipboardData.types.includes("text/plain")) return;
    sendImages([...event.clipboardData.files]);
  });

  byId("attach", HTMLButtonElement).addEventListener("click", () => {
    isPicking = true;
    picker.click();
  });
  for (const type of ["change", "cancel"]) {
    picker.addEventListener(type, async () => {
      const files = [...(picker.files ?? [])];
      picker.value = "";
      await sendImages(files);
      isPicking = false;
    });
  }

  // The buttons leave the focus in the draft, and so a phone's keyboard open.
  form.addEventListener("mousedown", (event) => {
    if (event.target !== draft) event.preventDefault();
  });
  form.addEventListener("focusout", ({ relatedTarget }) => {
    if (!(relatedTarget instanceof Node && form.contains(relatedTarget))) stopUnlessDrafting();
  });
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) stopUnlessDrafting();
  });
}

function grow() {
  draft.style.height = "auto";
  draft.style.height = `${draft.scrollHeight}px`;
}
