// The credentials and Signal keys, one note each.

import { initAuthCreds, proto } from "baileys";
import { Failure } from "./failure.js";

/** @import { AuthenticationCreds, SignalKeyStore } from "baileys" */
/** @import { Notes } from "./notes.js" */

const PREFIX = "login:";
const CREDS = `${PREFIX}creds`;

/** @param {string} type @param {string} id */
export const keyName = (type, id) => `${PREFIX}${type}:${id}`;

/** @param {Notes} notes @returns {Promise<AuthenticationCreds>} */
export async function loadCreds(notes) {
  const [creds] = await notes.load([CREDS]);
  if (creds !== undefined && !creds.noiseKey) {
    throw new Failure("invalid", "the credentials are incomplete");
  }
  // Asking for a pairing code already sets `me`. Only a finished pairing sets `account`.
  if (creds?.account) return creds;
  await notes.forget(PREFIX);
  return initAuthCreds();
}

/** @param {Notes} notes @param {AuthenticationCreds} creds */
export const saveCreds = (notes, creds) => notes.save([[CREDS, creds]]);

/** The credentials go first, so that a kill leaves no half of a login. @param {Notes} notes */
export async function forgetLogin(notes) {
  await notes.save([[CREDS, null]]);
  await notes.forget(PREFIX);
}

/** @param {Notes} notes @param {() => Promise<void>} beforeWrite @returns {SignalKeyStore} */
export function keyStore(notes, beforeWrite) {
  return {
    async get(type, ids) {
      const values = await notes.load(ids.map((id) => keyName(type, id)));
      const revive = (/** @type {any} */ value) =>
        type === "app-state-sync-key" ? proto.Message.AppStateSyncKeyData.fromObject(value) : value;
      return Object.fromEntries(
        ids.flatMap((id, at) => (values[at] === undefined ? [] : [[id, revive(values[at])]])),
      );
    },
    async set(data) {
      await beforeWrite();
      /** @type {[string, unknown][]} */
      const changes = [];
      for (const [type, keys] of Object.entries(data)) {
        for (const [id, key] of Object.entries(keys ?? {})) changes.push([keyName(type, id), key]);
      }
      await notes.save(changes);
    },
  };
}
