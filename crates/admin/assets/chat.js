// The open chat: reading it, replying, and taking it or giving it back.

import { get, post, Refusal } from "./api.js";
import { act, byId, clock, write } from "./dom.js";
import { live } from "./live.js";
import { showMerged } from "./merged.js";
import { agentName, replies, reply } from "./replies.js";
import { showQueued, showTurns } from "./turns.js";

/** @typedef {import("./api.js").Chat} Chat @typedef {import("./turns.js").Group} Group */

/** A chat that a person takes and then forgets goes back to the bot. */
const TAKEN_FOR = "1h";

const draft = /** @type {HTMLTextAreaElement} */ (byId("draft"));
const composer = /** @type {HTMLFormElement} */ (byId("composer"));
const notice = byId("notice");

/** @type {string | null} */
let current = null;

/**
 * The chat as it was last read, its groups by place, and where the page before them ends.
 * @type {{chat?: Chat, groups: Map<number, Group>, next?: number | null}}
 */
let read = { groups: new Map() };

/** What has been typed in each chat. @type {Map<string, string>} */
const drafts = new Map();

export const openChat = () => current;

/** @param {Chat} chat */
export const nameOf = ({ name, chat }) => name?.trim() || chat.split("/").slice(2).join("/");

/** @param {string | null} chat */
export function open(chat) {
  current = chat;
  read = { groups: new Map() };
  draft.value = drafts.get(chat ?? "") ?? "";
  notice.textContent = "";
  // Until it has been read, nothing of the last chat may be taken for this one.
  byId("chat").hidden = true;
  byId("no-chat").hidden = chat !== null;
  refresh();
}

const refresh = live(1000, async () => {
  if (current && !byId("chats").hidden) await load(current);
});

/** @param {string} chat @param {number} [before] */
async function load(chat, before) {
  const into = read;
  const page = await get("transcript", { chat, before, limit: 30 }).catch((error) => {
    if (!(error instanceof Refusal && error.status === 404)) throw error;
  });
  if (into !== read) return;
  if (!page) return open(null);

  /** @type {Group[]} */
  const groups = page.groups;
  if (before === undefined) {
    makeRoom(page.chat, page.next);
    showQueued(page.queued);
  } else if (before === read.next) {
    read.next = page.next;
  } else {
    // What it would have joined has been forgotten meanwhile.
    return;
  }
  for (const group of groups) {
    const rows = [...group.rows, ...(read.groups.get(group.place)?.rows ?? [])];
    read.groups.set(group.place, { ...group, rows: rows.sort((a, b) => a.seq - b.seq) });
  }
  const ordered = [...read.groups.values()].sort((a, b) => a.place - b.place);
  showTurns(byId("turns"), { chat }, page.chat.user === null, ordered);
  showMerged(page.chat);
  byId("older").hidden = !read.next;
  describe(page.chat, page.window_closed);
}

/**
 * Forgets the rows that the newest page replaces, or all of them if it does not follow on from them.
 * @param {Chat} chat
 * @param {number | null} start
 */
function makeRoom(chat, start) {
  const isOlder = (/** @type {{seq: number}} */ row) => row.seq < (start ?? 0);
  // A chat that has been merged into another, or erased and begun again, numbers its rows anew.
  const isSame = read.chat?.chat === chat.chat && read.chat.created === chat.created;
  const joins = isSame && [...read.groups.values()].some((group) => !group.rows.every(isOlder));
  for (const [place, group] of read.groups) {
    group.rows = group.rows.filter(isOlder);
    if (!joins || group.rows.length === 0) read.groups.delete(place);
  }
  read.chat = chat;
  if (read.groups.size === 0) read.next = start;
}

/** @param {Chat} chat @param {boolean} isWindowClosed */
function describe(chat, isWindowClosed) {
  const { handoff } = chat;
  const until = handoff?.until ? ` until ${clock(handoff.until)}` : "";
  const state = [
    handoff ? `with a person${until}` : "with the bot",
    isWindowClosed && "its reply window has closed",
    chat.chat,
  ];
  write("chat-name", nameOf(chat));
  write("chat-state", state.filter(Boolean).join(" · "));
  const isNew = byId("chat").hidden;
  byId("take").hidden = handoff !== null;
  byId("give-back").hidden = composer.hidden = handoff === null;
  byId("chat").hidden = false;
  if (isNew) {
    byId("scroller").scrollTop = 0;
    // Otherwise every other chat in the list lies between the keyboard and this one.
    byId("scroller").focus();
  }
}

/** @param {string} id @param {(chat: string) => Promise<unknown>} action */
function control(id, action) {
  const button = /** @type {HTMLButtonElement} */ (byId(id));
  button.onclick = () => act(button, notice, async () => current && action(current)).then(refresh);
}

control("back", async () => open(null));
control("older", (chat) => load(chat, read.next ?? undefined));
control("give-back", (chat) => post("resume", { chat }));
control("take", async (chat) => {
  await post("handoff", { chat, reason: `Taken over by ${agentName()}`, lasting: TAKEN_FOR });
  if (chat !== current) return;
  composer.hidden = false;
  draft.focus();
});

draft.oninput = () => {
  if (current) drafts.set(current, draft.value);
};

draft.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  composer.requestSubmit();
});

composer.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!current || !read.chat || !draft.value.trim()) return;
  reply(read.chat.chat, nameOf(read.chat), draft.value);
  drafts.delete(current);
  draft.value = "";
});

replies.addEventListener("answered", refresh);
