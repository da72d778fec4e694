// Everything that dials. A test points it at loopback, or replaces its socket.

import { pathToFileURL } from "node:url";
import * as baileys from "baileys";
import { Failure } from "./failure.js";

/**
 * @typedef {Pick<baileys.WASocket, "ev" | "ws" | "end" | "sendMessage" | "sendPresenceUpdate" | "presenceSubscribe"
 *   | "readMessages" | "groupMetadata" | "rejectCall" | "requestPairingCode">} Socket
 * @typedef {(config: baileys.UserFacingSocketConfig) => Socket} SocketFactory
 * @typedef {{connect: SocketFactory, fetchFile: (path: string) => Promise<AsyncIterable<Uint8Array>>}} Network
 * @typedef {{url: string, module?: string}} Test
 */

const FILE_TIMEOUT_MS = 10 * 60_000;

/** @param {Test | undefined} test @returns {Promise<Network>} */
export async function openNetwork(test) {
  if (!test) {
    const origin = `https://${baileys.DEF_MEDIA_HOST}`;
    return { connect: baileys.makeWASocket, fetchFile: (path) => fetchFile(`${origin}${path}`) };
  }
  const url = new URL(test.url);
  if (!["127.0.0.1", "[::1]"].includes(url.hostname)) {
    throw new Failure("invalid", "a test's URL has to be on loopback");
  }
  /** @type {SocketFactory} */
  const connect = test.module
    ? await (await import(pathToFileURL(test.module).href)).socketFactory(baileys, url)
    : (config) => baileys.makeWASocket({ ...config, waWebSocketUrl: url });
  return { connect, fetchFile: (path) => fetchFile(`http://${url.host}${path}`, "error") };
}

/** @param {string} url @param {"follow" | "error"} redirect */
async function fetchFile(url, redirect = "follow") {
  const headers = { origin: baileys.DEFAULT_ORIGIN };
  const signal = AbortSignal.timeout(FILE_TIMEOUT_MS);
  const { ok, status, body } = await fetch(url, { headers, signal, redirect });
  if (ok && body) return body;
  await body?.cancel();
  if (status >= 500 || status === 429) throw new Failure("retry", `WhatsApp answered ${status}`);
  throw new Failure("invalid", `WhatsApp no longer has the file (${status})`);
}
