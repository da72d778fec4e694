// The one tag that a site embeds: a launcher, and a frame that holds the chat's own page. The frame
// keeps the site's styles and scripts apart from the conversation.

(() => {
  const script = document.currentScript;
  if (!(script instanceof HTMLScriptElement)) return;
  const page = new URL("./?widget", script.src);
  const tokenKey = `botmesh:${page.href}`;

  const CSS = `
    :host { all: initial !important; position: fixed !important; z-index: 2147483000 !important; }
    [hidden] { display: none; }
    button {
      position: fixed; right: 20px; bottom: 20px; width: 56px; height: 56px; padding: 15px;
      border: 0; border-radius: 50%; background: var(--accent); color: var(--on-accent);
      box-shadow: 0 6px 20px #0004; cursor: pointer; z-index: 1;
    }
    button:focus-visible { outline: 2px solid var(--accent); outline-offset: 3px; }
    svg {
      display: block; fill: none; stroke: currentColor; stroke-width: 1.8;
      stroke-linecap: round; stroke-linejoin: round;
    }
    span {
      position: absolute; top: -3px; right: -3px; min-width: 12px; padding: 0 4px;
      border-radius: 10px; background: #d92d20; color: #fff;
      font: 600 12px/20px system-ui, sans-serif;
    }
    div {
      position: fixed; right: 20px; bottom: 88px; width: 390px;
      height: min(660px, 100dvh - 108px); overflow: hidden; border-radius: 20px;
      box-shadow: 0 0 0 1px #8883, 0 16px 48px #0003;
    }
    div[inert] { visibility: hidden; opacity: 0; translate: 0 12px; }
    iframe { display: block; width: 100%; height: 100%; border: 0; }
    @media (max-width: 480px), (max-height: 480px) {
      div { inset: 0; width: 100%; height: 100%; border-radius: 0; }
      button[aria-expanded="true"] { display: none; }
    }
    @media (prefers-reduced-motion: no-preference) {
      div { transition: opacity 0.18s, translate 0.18s; }
      button { transition: scale 0.15s; }
      button:hover { scale: 1.06; }
    }
  `;
  const SVG = "http://www.w3.org/2000/svg";
  const BUBBLE =
    "M7 4h10a4 4 0 0 1 4 4v5a4 4 0 0 1-4 4h-5l-5 4v-4a4 4 0 0 1-4-4V8a4 4 0 0 1 4-4zM8 9h8M8 12.5h5";
  const CHEVRON = "m6 10 6 6 6-6";

  const host = document.createElement("botmesh-chat");
  const root = host.attachShadow({ mode: "open" });
  // Unlike a style element, this needs nothing from the site's content security policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(CSS);
  root.adoptedStyleSheets = [sheet];

  const launcher = root.appendChild(document.createElement("button"));
  const icon = launcher.appendChild(document.createElementNS(SVG, "svg"));
  const outline = icon.appendChild(document.createElementNS(SVG, "path"));
  const badge = launcher.appendChild(document.createElement("span"));
  const panel = root.appendChild(document.createElement("div"));
  const frame = panel.appendChild(document.createElement("iframe"));
  icon.setAttribute("viewBox", "0 0 24 24");
  icon.ariaHidden = "true";
  panel.role = "dialog";
  frame.name = withStorage((storage) => storage.getItem(tokenKey)) ?? "";
  frame.src = page.href;
  // Until the page says that it is ready, which it never does on an origin that is not allowed.
  launcher.hidden = true;

  let isOpen = false;
  let unread = 0;

  /**
   * @template T
   * @param {(storage: Storage) => T} use
   */
  function withStorage(use) {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  }

  function draw() {
    panel.inert = !isOpen;
    outline.setAttribute("d", isOpen ? CHEVRON : BUBBLE);
    launcher.ariaExpanded = String(isOpen);
    launcher.ariaLabel = isOpen ? "Close chat" : `Open chat${unread ? `, ${unread} unread` : ""}`;
    badge.hidden = unread === 0;
    badge.textContent = unread > 9 ? "9+" : String(unread);
  }

  /** @param {boolean} open */
  function toggle(open) {
    isOpen = open;
    unread = 0;
    draw();
    (open ? frame : launcher).focus();
    if (open) frame.contentWindow?.postMessage("open", page.origin);
  }

  launcher.addEventListener("click", () => toggle(!isOpen));
  launcher.addEventListener("keydown", ({ key }) => {
    if (key === "Escape" && isOpen) toggle(false);
  });
  addEventListener("message", ({ source, origin, data }) => {
    if (source !== frame.contentWindow || origin !== page.origin) return;
    /** @type {import("./frame.js").News} */
    const news = data;
    if (news.type === "ready") {
      frame.title = news.title;
      panel.ariaLabel = news.title;
      host.style.setProperty("--accent", news.accent);
      host.style.setProperty("--on-accent", news.onAccent);
      launcher.hidden = false;
    }
    if (news.type === "keep") {
      const { token } = news;
      withStorage((it) => (token ? it.setItem(tokenKey, token) : it.removeItem(tokenKey)));
    }
    if (news.type === "message" && !isOpen) unread++;
    if (news.type === "close") toggle(false);
    draw();
  });

  draw();
  if (document.body) document.body.append(host);
  else addEventListener("DOMContentLoaded", () => document.body.append(host));
})();
