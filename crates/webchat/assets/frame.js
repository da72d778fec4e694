// The page's half of the widget. The page that embeds it learns that a message came, but never
// what it says or who the visitor is.

import { byId } from "./dom.js";

/**
 * @typedef {{ type: "ready", title: string, accent: string, onAccent: string }
 *   | { type: "message" }
 *   | { type: "close" }} News
 */

export const isWidget = parent !== window && new URLSearchParams(location.search).has("widget");

/** @param {News} news */
export function tell(news) {
  // Any origin will do: the browser lets only the allowed ones frame this page.
  if (isWidget) parent.postMessage(news, "*");
}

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

  // Sent with the accent, so it has to wait for the style sheets.
  addEventListener("load", () => {
    const style = getComputedStyle(document.documentElement);
    const accent = style.getPropertyValue("--accent");
    const onAccent = style.getPropertyValue("--on-accent");
    tell({ type: "ready", title: document.title, accent, onAccent });
  });
}
