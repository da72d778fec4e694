// Posts what the visitor does, one request at a time so that it arrives in order. A message is
// retried under its id until the server takes it or refuses it for good.

import * as api from "./api.js";
import { stored } from "./storage.js";

/**
 * @typedef {{ state: "sending" | "retrying" | "sent" } | { state: "refused", reason: string }} Delivery
 * @typedef {(message: api.Outgoing, delivery: Delivery) => void} Listener
 */

const saved = stored("sessionStorage", "outbox");

export class Outbox {
  /** @type {(api.Outgoing | api.Signal)[]} The first is in flight. */
  #queue = [];
  #listener;

  /** @param {Listener} listener */
  constructor(listener) {
    this.#listener = listener;
    // Text outlives a reload. An image is too large to save, so the visitor is asked to stay.
    for (const message of JSON.parse(saved.get() ?? "[]")) this.#enqueue(message);
    addEventListener("beforeunload", (event) => {
      if (this.#queue.some(({ type }) => type === "image")) event.preventDefault();
    });
  }

  /** @param {api.Draft} draft */
  send(draft) {
    // `crypto.randomUUID` is missing from pages served over plain HTTP.
    const words = crypto.getRandomValues(new Uint32Array(4));
    this.#enqueue({ ...draft, id: Array.from(words, (word) => word.toString(36)).join("-") });
  }

  /** @param {api.Signal["type"]} type */
  signal(type) {
    // Before the first message there is no turn to hold open or to close.
    if (!api.isVisitor() && this.#queue.length === 0) return;
    // Only the newest of the signals that are waiting still says anything.
    this.#queue = this.#queue.filter((item, place) => place === 0 || "id" in item);
    this.#enqueue({ type });
  }

  /** @param {api.Outgoing | api.Signal} item */
  #enqueue(item) {
    this.#queue.push(item);
    this.#save();
    if ("id" in item) this.#listener(item, { state: "sending" });
    if (this.#queue.length === 1) this.#drain();
  }

  async #drain() {
    for (let item = this.#queue[0]; item; item = this.#queue[0]) {
      if ("id" in item) this.#listener(item, await this.#deliver(item));
      // A signal is stale by the time that it could be retried.
      else await api.post(item).catch(() => {});
      this.#queue.shift();
      this.#save();
    }
  }

  /**
   * @param {api.Outgoing} message
   * @returns {Promise<Delivery>}
   */
  async #deliver(message) {
    for (let failures = 0; ; failures++) {
      try {
        await api.post(message);
        return { state: "sent" };
      } catch (error) {
        if (error instanceof api.Refused && error.isFinal) {
          return { state: "refused", reason: error.message };
        }
        for (const item of this.#queue) {
          if ("id" in item) this.#listener(item, { state: "retrying" });
        }
        await api.backOff(failures);
      }
    }
  }

  #save() {
    const texts = this.#queue.filter(({ type }) => type === "text" || type === "tap");
    saved.set(texts.length > 0 ? JSON.stringify(texts) : null);
  }
}
