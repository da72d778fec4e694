// Earlier messages. WhatsApp wants a message's author and content where the bot has only its id.

import { isJidGroup, proto } from "baileys";
import { pollIn } from "./content.js";
import { jidOf } from "./people.js";
import { Recent } from "./recent.js";

/** @import { WAMessage } from "baileys" */

/** How long a recipient's phone can still ask for a message that it failed to decrypt. */
const KEPT_DAYS = 7;
/** A poll's votes are read with the secret in it. */
const POLL_KEPT_DAYS = 90;

/** Ends the id of a withheld view-once file, whose content may yet come under the real one. */
export const WITHHELD = ":view-once";

/** The id by which WhatsApp knows a message. @param {string} id */
export const realId = (id) => id.replace(WITHHELD, "");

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

  /** The first under an id stays, as it does in the bot. @param {string[]} chat its ids @param {WAMessage} upsert */
  heard(chat, { key, message }) {
    if (this.#findHeard(chat, key.id ?? "")) return;
    this.#heard.set(`${chat[0]} ${key.id}`, { key, message });
  }

  /** An echo can come before its send is over. @param {string} id */
  sending(id) {
    this.#ours.set(id, true);
  }

  /**
   * The bot deletes a note of this name with its message's row.
   * @param {string[]} chat its ids @param {string} id @param {proto.IMessage} message
   */
  sent(chat, id, message) {
    const bytes = Buffer.from(proto.Message.encode(message).finish());
    const days = pollIn(message) ? POLL_KEPT_DAYS : KEPT_DAYS;
    return this.#notes.keep(chat[0] ?? "", `sent:${id}`, bytes, days);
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
    return this.#findHeard(chat, id) ?? this.#findStored(chat, id);
  }

  /**
   * Senders choose their ids, and only the store knows who used one before this process began.
   * @param {string[]} chat its ids @param {string} id
   */
  async findFirst(chat, id) {
    return (await this.#findStored(chat, id)) ?? this.#findHeard(chat, id);
  }

  /** @param {string[]} chat its ids @param {string} id @returns {WAMessage | undefined} */
  #findHeard(chat, id) {
    const heard = chat.map((it) => this.#heard.get(`${it} ${id}`)).find(Boolean);
    return heard && { ...heard, key: { ...heard.key, remoteJid: jidOf(chat[0] ?? "") } };
  }

  /** @param {string[]} chat its ids @param {string} id @returns {Promise<WAMessage | undefined>} */
  async #findStored(chat, id) {
    const remoteJid = jidOf(chat[0] ?? "");
    const sent = await this.findSent(chat, id);
    if (sent) return { key: { remoteJid, id, fromMe: true }, message: sent };
    const row = await this.#pipe.insist("recall", { chat: chat[0], id });
    if (!row) return undefined;
    const participant = isJidGroup(remoteJid) && row.author ? jidOf(row.author) : undefined;
    const key = { remoteJid, id: realId(id), fromMe: !row.author, participant };
    return { key, message: { conversation: row.text } };
  }
}
