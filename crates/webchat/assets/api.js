// The HTTP protocol, and the visitor's token.

import { isWidget, keptBySite } from "./frame.js";
import { stored } from "./storage.js";

/**
 * @typedef {"bold" | "italic" | "strike" | "code" | "code_block" | "quote" | "link"} Style
 * @typedef {{ style: Style, url?: string, children: RichText }} Styled
 * @typedef {(string | Styled)[]} RichText
 * @typedef {{ label: string, id: string, description?: string }} TapChoice
 * @typedef {TapChoice | { label: string, url: string }} Choice
 *
 * @typedef {object} Body
 * @property {string} id
 * @property {"visitor" | "bot"} from
 * @property {number} at
 * @property {RichText} text
 * @property {string} [agent]
 * @property {{ file: string } | { url: string } | Blob} [image] A blob until it is uploaded.
 * @property {Choice[]} [buttons]
 * @property {{ label: string, rows: Choice[] }} [list]
 * @property {{ button: string, on: string | null }} [tap]
 *
 * @typedef {Body & { seq: number }} Message
 * @typedef {{ messages: Message[], newest: number, older: number | null }} Page
 *
 * @typedef {{ type: "text", text: string }
 *   | { type: "tap", text: string, button: string, on: string }
 *   | { type: "image", image: Blob }} Draft
 * @typedef {Draft & { id: string }} Outgoing
 * @typedef {{ type: "typing" | "typing_stopped" }} Signal
 */

const REQUEST_MS = 10_000;
const UPLOAD_MS = 60_000;
/** Three missed keep-alives. */
const SILENCE_MS = 45_000;

const token = stored("localStorage", "token", isWidget ? keptBySite : undefined);
const tokenChanges = new EventTarget();

/** The server's answer to a request that it did not take. */
export class Refused extends Error {
  /**
   * @param {number} status
   * @param {string} reason
   */
  constructor(status, reason) {
    super(reason);
    this.status = status;
  }

  /** Whether the same request would get the same answer. After a 401 it bears a new token. */
  get isFinal() {
    return this.status < 500 && ![401, 404, 408, 429].includes(this.status);
  }
}

/** Whether this browser has a chat. One who only looks is given no id and holds no connection. */
export const isVisitor = () => token.get() !== null;

/** @param {() => void} listener Called when this tab or another gains or loses the token. */
export function onVisitorChange(listener) {
  tokenChanges.addEventListener("change", listener);
  addEventListener("storage", ({ key }) => {
    if (key === token.key || key === null) listener();
  });
}

/** @param {string | null} value */
function setToken(value) {
  token.set(value);
  tokenChanges.dispatchEvent(new Event("change"));
}

/**
 * @param {string} path
 * @param {RequestInit} init
 */
async function request(path, init) {
  const bearer = token.get();
  const headers = new Headers(init.headers);
  if (bearer) headers.set("authorization", `Bearer ${bearer}`);
  const response = await fetch(new URL(`api/${path}`, import.meta.url), { ...init, headers });
  if (response.ok) return response;

  // The signing key has changed, so this visitor is nobody now.
  if (response.status === 401 && bearer && bearer === token.get()) setToken(null);
  const body = await response.json().catch(() => null);
  throw new Refused(response.status, body?.error ?? `the server answered ${response.status}`);
}

/** @param {Outgoing | Signal} event */
export async function post(event) {
  const signal = AbortSignal.timeout(event.type === "image" ? UPLOAD_MS : REQUEST_MS);
  if (!isVisitor()) {
    const issued = await (await request("visitors", { method: "POST", signal })).json();
    // Another tab may have been quicker.
    if (!isVisitor()) setToken(issued.token);
  }
  if (event.type === "image") {
    await request(`images?id=${event.id}`, { method: "POST", body: event.image, signal });
  } else {
    const [headers, body] = [{ "content-type": "application/json" }, JSON.stringify(event)];
    await request("events", { method: "POST", headers, body, signal, keepalive: true });
  }
}

/**
 * @param {number} [before]
 * @returns {Promise<Page>}
 */
export async function history(before) {
  const path = before === undefined ? "history" : `history?before=${before}`;
  return (await request(path, { signal: AbortSignal.timeout(REQUEST_MS) })).json();
}

/** @param {string} file */
export async function image(file) {
  return (await request(`images/${file}`, {})).blob();
}

/**
 * Reads the chat's server-sent events until the server ends them. `EventSource` cannot send a
 * header, and would need the token in the URL.
 *
 * @param {number} after
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<{ event?: string, data?: string }>} A keep-alive has neither field.
 */
export async function* events(after, signal) {
  const connection = new AbortController();
  const hangUp = () => connection.abort();
  let watchdog = setTimeout(hangUp, REQUEST_MS);
  signal.addEventListener("abort", hangUp);
  try {
    const response = await request(`events?after=${after}`, { signal: connection.signal });
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = "";
    for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
      clearTimeout(watchdog);
      watchdog = setTimeout(hangUp, SILENCE_MS);
      const blocks = (unfinished + chunk.value).split("\n\n");
      unfinished = blocks.pop() ?? "";
      for (const block of blocks) {
        yield Object.fromEntries(block.split("\n").map((line) => line.split(/: (.*)/s)));
      }
    }
  } finally {
    clearTimeout(watchdog);
    signal.removeEventListener("abort", hangUp);
    hangUp();
  }
}

/**
 * Waits longer after each failure in a row, but not once the network is back. The jitter keeps a
 * restarted bot's visitors from all returning at once.
 * @param {number} failures
 */
export function backOff(failures) {
  const delay = Math.min(250 * 2 ** failures, 8000) * (0.5 + Math.random() / 2);
  return new Promise((resolve) => {
    setTimeout(resolve, delay);
    addEventListener("online", resolve, { signal: AbortSignal.timeout(Math.ceil(delay)) });
  });
}
