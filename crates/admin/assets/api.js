// The admin API, and the token that opens it.

/**
 * @typedef {{reason: string, since: number, until: number | null}} Handoff
 * @typedef {{chat: string, name: string | null, user: string | null, created: number, handoff: Handoff | null, merged: string[]}} Chat
 * @typedef {Record<string, string | number | boolean | null | undefined>} Query
 */

const STORED = "botmesh-admin-token";

/** Longer than the bot waits for a send. */
const PATIENCE_MS = 30_000;

export const session = new EventTarget();

/** The token lasts as long as the tab. @param {string} token */
export function signIn(token) {
  // A header holds nothing else, and `fetch` would throw as if the bot were down.
  sessionStorage.setItem(STORED, token.trim().replace(/[^!-~]/g, "?"));
}

export const isSignedIn = () => sessionStorage.getItem(STORED) !== null;

export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {string} route @param {Query} query @param {RequestInit} [init] */
async function call(route, query, init) {
  const given = Object.entries(query).filter(([, value]) => value != null);
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  const token = sessionStorage.getItem(STORED);
  const response = await fetch(`api/${route}?${search}`, {
    ...init,
    headers: { authorization: `Bearer ${token}` },
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch(() => {
    throw new Error("The bot did not answer.");
  });
  if (response.ok) return response;
  if (response.status === 401 && token === sessionStorage.getItem(STORED)) {
    sessionStorage.removeItem(STORED);
    session.dispatchEvent(new Event("refused"));
  }
  const { error } = await response.json().catch(() => ({ error: `HTTP ${response.status}` }));
  throw new Refusal(response.status, error);
}

/** @param {string} route @param {Query} [query] @returns {Promise<any>} */
export const get = async (route, query = {}) => (await call(route, query)).json();

/** @param {string} route @param {object} body @returns {Promise<any>} */
export const post = async (route, body) =>
  (await call(route, {}, { method: "POST", body: JSON.stringify(body) })).json();

/** @param {Query} query */
export const getFile = async (query) => (await call("file", query)).blob();

/**
 * The first few pages of a list.
 * @param {string} route
 * @param {string} field
 * @param {number} pages
 * @returns {Promise<{items: any[], hasMore: boolean}>}
 */
export async function getPages(route, field, pages) {
  const items = [];
  let after = null;
  for (let read = 0; read === 0 || (after && read < pages); read++) {
    const page = await get(route, { after, limit: 100 });
    items.push(...page[field]);
    after = page.next;
  }
  return { items, hasMore: after !== null };
}
