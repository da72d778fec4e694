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

/** With this many waiting, the socket is closed, so that WhatsApp holds the rest. */
const MOST_HELD = 1000;

export class Events {
  #pipe;
  #held = 0;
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
   * @param {() => Promise<Event | undefined>} translate
   */
  add(translate) {
    this.#held++;
    this.stored = this.stored.then(async () => {
      try {
        const event = await translate();
        if (event) await this.#pipe.insist("event", event);
      } catch (error) {
        this.#pipe.tell("fault", { detail: `an event was dropped: ${describe(error)}` });
      }
      this.#held--;
    });
  }
}
