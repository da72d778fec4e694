// What was said in the chats that turned out to be the open one. It is read when it is asked for.

import { get } from "./api.js";
import { act, byId, element, show } from "./dom.js";
import { showTurns } from "./turns.js";

/** @param {import("./api.js").Chat} chat */
export function showMerged({ merged, user }) {
  show(byId("merged"), merged, (chat) => draw(chat, user === null));
}

/** @param {string} chat @param {boolean} isGroup */
function draw(chat, isGroup) {
  const list = element("ol", { className: "turns" });
  const more = element("button", { type: "button", className: "pill" }, "Show its earlier turns");
  /** @type {import("./turns.js").Group[]} */
  const groups = [];
  /** @type {number | null} */
  let before = null;
  more.onclick = () =>
    act(more, byId("notice"), async () => {
      const page = await get("merged-transcript", { chat, before, limit: 30 });
      groups.unshift(...page.groups);
      showTurns(list, { chat, merged: true }, isGroup, groups);
      before = page.next;
      more.hidden = before === null;
    });
  const caption = element("p", { className: "caption" }, `This chat was also ${chat}`);
  return element("li", {}, caption, more, list);
}
