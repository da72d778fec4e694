// The bot's store. Writes are made one at a time, in order, and nothing here gives up on an outage:
// a store that is down must never look like one that is empty.

import { BufferJSON } from "baileys";
import { Failure } from "./failure.js";

/** @param {unknown} value */
export const encode = (value) => JSON.stringify(value, BufferJSON.replacer);

/** @param {string | null} text @returns {any} */
function decode(text) {
  if (text === null) return undefined;
  try {
    const value = JSON.parse(text, BufferJSON.reviver);
    if (value !== null) return value;
  } catch {}
  throw new Failure("invalid", "a note in the store is unreadable");
}

export class Notes {
  #pipe;
  /** Resolves once every write so far is over. @type {Promise<unknown>} */
  written = Promise.resolve();

  /** @param {import("./pipe.js").Pipe} pipe */
  constructor(pipe) {
    this.#pipe = pipe;
  }

  /** The account's notes. @param {string[]} names */
  load(names) {
    return this.#load(names.map((name) => ({ name })));
  }

  /** A chat's note, under the first of its ids to have one. @param {string[]} chats @param {string} name */
  async find(chats, name) {
    const found = await this.#load(chats.map((chat) => ({ chat, name })));
    return found.find((value) => value !== undefined);
  }

  /** Changes the account's notes atomically. Null deletes. @param {[string, unknown][]} changes */
  save(changes) {
    const notes = changes.map(([name, value]) => [name, value == null ? null : encode(value)]);
    return this.#write("save", { notes });
  }

  /** @param {string} chat @param {string} name @param {unknown} value @param {number} days */
  keep(chat, name, value, days) {
    return this.#write("keep", { chat, name, value: encode(value), seconds: days * 24 * 3600 });
  }

  /** @param {string} prefix */
  forget(prefix) {
    return this.#write("forget", { prefix });
  }

  /** @param {{chat?: string, name: string}[]} notes @returns {Promise<any[]>} */
  async #load(notes) {
    await this.written;
    return (await this.#pipe.insist("load", { notes })).map(decode);
  }

  /** @param {string} call @param {object} input */
  #write(call, input) {
    const write = this.written.then(() => this.#pipe.insist(call, input));
    this.written = write.catch(() => {});
    return write;
  }
}
