// The page's half of the widget. The site that embeds it learns that a message came, but not what
// it says.

import { byId } from "./dom.js";

/**
 * @typedef {{ type: "ready", title: string, accent: string, onAccent: string }
 *   | { type: "message" }
 *   | { type: "keep", token: string | null }
 *   | { type: "close" }} News
 */

export const isWidget = parent !== window && new URLSearchParams(location.search).has("widget");

/** @param {News} news */
export function tell(news) {
  // Any origin will do: the browser lets only the allowed ones frame this page.
  if (isWidget) parent.postMessage(news, "*");
}

/**
 * Some browsers give a third party's frame no storage, and the chat would be lost at every link
 * followed. The site then keeps the token, and hands it back as the frame's name.
 * @type {import("./storage.js").Slot}
 */
export const keptBySite = {
  get: () => window.name || null,
  set(token) {
    window.name = token ?? "";
    tell({ type: "keep", token });
  },
};

/** @param {() => void} onOpen */
export function connect(onOpen) {
  const close = byId("close", HTMLButtonElement);
  close.hidden = false;
  close.addEventListener("click", () => tell({ type: "close" }));
  addEventListener("keydown", ({ key, isComposing }) => {
    if (key === "Escape" && !isComposing) tell({ type: "close" });
  });
  addEventListener("message", ({ source, data }) => {
    if (source === parent && data === "open") onOpen();
  });

  const style = getComputedStyle(document.documentElement);
  const accent = style.getPropertyValue("--accent");
  const onAccent = style.getPropertyValue("--on-accent");
  tell({ type: "ready", title: document.title, accent, onAccent });
}
