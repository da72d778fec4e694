// Holds each event until the bot says that it is stored.

import { describe } from "./failure.js";

/**
 * @typedef {{id: string, aliases?: string[], name?: string}} Person
 * @typedef {{id: string, aliases: string[], kind: "direct" | "group", title?: string}} Chat
 * @typedef {object} Event
 * @property {Chat} chat
 * @property {Person} [sender]
 * @property {boolean} [agent]
 * @property {string} [id]
 * @property {string | object} kind
 * @property {Record<string, string>} [notes]
 */

/** @typedef {() => Promise<Event | undefined>} Translate */

/** With this many waiting, the socket is closed, so that WhatsApp holds the rest. */
const MOST_HELD = 1000;
const MOST_AT_ONCE = 100;

export class Events {
  #pipe;
  #held = 0;
  /** Those that have come since the bot was last called. @type {Translate[]} */
  #queue = [];
  /** Resolves once every event so far is stored. */
  stored = Promise.resolve();

  /** @param {import("./pipe.js").Pipe} pipe */
  constructor(pipe) {
    this.#pipe = pipe;
  }

  get isFull() {
    return this.#held >= MOST_HELD;
  }

  /**
   * Translating may read the store, so it takes its place in the queue too.
   * @param {Translate} translate
   */
  add(translate) {
    this.#held++;
    if (this.#queue.push(translate) === 1) this.stored = this.stored.then(() => this.#drain());
  }

  async #drain() {
    const waiting = this.#queue.splice(0);
    while (waiting.length > 0) {
      const batch = waiting.splice(0, MOST_AT_ONCE);
      const events = [];
      for (const translate of batch) events.push(await translate().catch((it) => this.#drop(it)));
      await this.#store(events.filter((event) => event !== undefined));
      this.#held -= batch.length;
    }
  }

  /** @param {Event[]} events */
  async #store(events) {
    try {
      if (events.length > 0) await this.#pipe.insist("events", events);
    } catch (error) {
      if (events.length === 1) return this.#drop(error);
      // One that the bot cannot take must not cost the others.
      for (const event of events) await this.#store([event]);
    }
  }

  /** @param {unknown} error @returns {undefined} */
  #drop(error) {
    this.#pipe.tell("fault", { detail: `an event was dropped: ${describe(error)}` });
  }
}
