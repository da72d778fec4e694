// Earlier messages. WhatsApp wants a message's author and content where the bot has only its id.

import { isJidGroup, proto } from "baileys";
import { jidOf } from "./people.js";
import { Recent } from "./recent.js";

/** @import { WAMessage } from "baileys" */

/** How long a recipient's phone can still ask for a message that it failed to decrypt. */
const KEPT_DAYS = 7;

export class History {
  #pipe;
  #notes;
  /** @type {Recent<WAMessage>} */
  #heard = new Recent(2000);
  /** @type {Recent<true>} */
  #ours = new Recent(10_000);

  /** @param {import("./pipe.js").Pipe} pipe @param {import("./notes.js").Notes} notes */
  constructor(pipe, notes) {
    this.#pipe = pipe;
    this.#notes = notes;
  }

  /** @param {string[]} chat its ids @param {WAMessage} upsert */
  heard(chat, { key, message }) {
    this.#heard.set(`${chat[0]} ${key.id}`, { key, message });
  }

  /** An echo can come before its send is over. @param {string} id */
  sending(id) {
    this.#ours.set(id, true);
  }

  /** @param {string[]} chat its ids @param {string} id @param {proto.IMessage} message */
  sent(chat, id, message) {
    const bytes = Buffer.from(proto.Message.encode(message).finish());
    return this.#notes.keep(chat[0] ?? "", `sent:${id}`, bytes, KEPT_DAYS);
  }

  /** @param {string[]} chat its ids @param {string} id */
  async findSent(chat, id) {
    const bytes = await this.#notes.find(chat, `sent:${id}`);
    return bytes ? proto.Message.decode(bytes) : undefined;
  }

  /** @param {string[]} chat its ids @param {string} id */
  async isOurs(chat, id) {
    return this.#ours.has(id) || (await this.findSent(chat, id)) !== undefined;
  }

  /** @param {string[]} chat its ids @param {string} id @returns {Promise<WAMessage | undefined>} */
  async find(chat, id) {
    const remoteJid = jidOf(chat[0] ?? "");
    const heard = chat.map((it) => this.#heard.get(`${it} ${id}`)).find(Boolean);
    if (heard) return { ...heard, key: { ...heard.key, remoteJid } };
    const sent = await this.findSent(chat, id);
    if (sent) return { key: { remoteJid, id, fromMe: true }, message: sent };
    const row = await this.#pipe.insist("recall", { chat: chat[0], id });
    if (!row) return undefined;
    const participant = isJidGroup(remoteJid) && row.author ? jidOf(row.author) : undefined;
    const key = { remoteJid, id, fromMe: !row.author, participant };
    return { key, message: { conversation: row.text } };
  }
}
