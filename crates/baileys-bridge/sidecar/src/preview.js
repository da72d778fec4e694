// Has a message stored before Baileys decrypts it.
//
// Baileys saves the keys that a message used up, tells WhatsApp that it arrived, and only then emits it.
// From the first step on it can never be read again. So each is first decrypted with keys that are thrown
// away, and Baileys waits until the bot has that copy.

import { cleanMessage, DEFAULT_CONNECTION_CONFIG, decryptMessageNode } from "baileys";
import { silentLogger } from "./silence.js";

/** @import { AuthenticationState, BinaryNode, SignalKeyStore, SocketConfig, WAMessage } from "baileys" */
/** @typedef {(message: WAMessage, type: "append" | "notify") => Promise<void>} Store */

const { makeSignalRepository } = DEFAULT_CONNECTION_CONFIG;

export class Previews {
  #auth;
  #store;
  /** The stanza that each ciphertext came in. @type {WeakMap<Uint8Array, {stanza: BinaryNode, isRead: boolean}>} */
  #sources = new WeakMap();

  /** @param {AuthenticationState} auth @param {Store} store */
  constructor(auth, store) {
    this.#auth = auth;
    this.#store = store;
  }

  /** @param {BinaryNode} stanza a message, as it comes off the socket */
  arrived(stanza) {
    const source = { stanza, isRead: false };
    for (const { content } of Array.isArray(stanza.content) ? stanza.content : []) {
      if (content instanceof Uint8Array) this.#sources.set(content, source);
    }
  }

  /**
   * The wait comes before Baileys locks a session, which sends need too.
   * @type {SocketConfig["makeSignalRepository"]}
   */
  makeSignalRepository = (...given) => {
    const repository = makeSignalRepository(...given);
    return {
      ...repository,
      decryptMessage: async (sealed) => {
        await this.#preview(sealed.ciphertext);
        return repository.decryptMessage(sealed);
      },
      decryptGroupMessage: async (sealed) => {
        await this.#preview(sealed.msg);
        return repository.decryptGroupMessage(sealed);
      },
    };
  };

  /** @param {Uint8Array} ciphertext */
  async #preview(ciphertext) {
    const source = this.#sources.get(ciphertext);
    if (!source || source.isRead) return;
    source.isRead = true;
    // Whatever fails here fails again in Baileys, which knows what to tell WhatsApp.
    const message = await this.#read(source.stanza).catch(() => undefined);
    if (message) await this.#store(message, source.stanza.attrs.offline ? "append" : "notify");
  }

  /** @param {BinaryNode} stanza */
  async #read(stanza) {
    const { creds, keys } = this.#auth;
    const { id = "", lid = "" } = creds.me ?? {};
    const scratch = makeSignalRepository({ creds, keys: withoutSaving(keys) }, silentLogger);
    const { fullMessage, decrypt } = decryptMessageNode(stanza, id, lid, scratch, silentLogger);
    await decrypt().finally(() => scratch.close?.());
    if (!fullMessage.message || fullMessage.messageStubType) return undefined;
    cleanMessage(fullMessage, id, lid);
    return fullMessage;
  }
}

/**
 * Reads `keys`, and keeps its own changes in memory.
 * @param {SignalKeyStore} keys @returns {import("baileys").SignalKeyStoreWithTransaction}
 */
function withoutSaving(keys) {
  /** @type {Record<string, any>} */
  const changes = {};
  return {
    async get(type, ids) {
      const all = { ...(await keys.get(type, ids)), ...changes[type] };
      return Object.fromEntries(ids.flatMap((id) => (all[id] ? [[id, all[id]]] : [])));
    },
    set(data) {
      for (const [type, keys] of Object.entries(data))
        changes[type] = { ...changes[type], ...keys };
    },
    isInTransaction: () => false,
    transaction: (work) => work(),
  };
}
