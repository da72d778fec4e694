// Calls in both directions, as JSON lines.

import { setTimeout as sleep } from "node:timers/promises";
import { classify, Failure } from "./failure.js";

const LONGEST_LINE = 16 * 1024 * 1024;
const NEWLINE = 10;

/** Half a surrogate pair is not Unicode, and would make its whole line unreadable. */
const wellFormed = (/** @type {string} */ _, /** @type {unknown} */ value) =>
  typeof value === "string" ? value.toWellFormed() : value;

export class Pipe {
  /** @type {Record<string, (input: any) => Promise<unknown>>} */
  handlers = {};
  /** @type {Map<number, {resolve: (value: any) => void, reject: (error: Failure) => void}>} */
  #waiting = new Map();
  #lastId = 0;
  #write;

  /** @param {import("node:stream").Readable} input @param {(text: string) => void} write */
  constructor(input, write) {
    this.#write = write;
    /** @type {Buffer[]} */
    let pieces = [];
    input.on("data", (/** @type {Buffer} */ chunk) => {
      let rest = chunk;
      for (let end = rest.indexOf(NEWLINE); end >= 0; end = rest.indexOf(NEWLINE)) {
        const line = Buffer.concat([...pieces, rest.subarray(0, end)]);
        [pieces, rest] = [[], rest.subarray(end + 1)];
        if (line.length > 0) void this.#take(JSON.parse(line.toString()));
      }
      pieces.push(rest);
      if (pieces.reduce((sum, piece) => sum + piece.length, 0) > LONGEST_LINE) {
        throw new Failure("too_large", "a line from the bot is too long");
      }
    });
  }

  /** @param {string} call @param {object} input @returns {Promise<any>} */
  call(call, input) {
    return new Promise((resolve, reject) => {
      const id = ++this.#lastId;
      this.#send({ id, call, input });
      this.#waiting.set(id, { resolve, reject });
    });
  }

  /** Calls until the bot's store is back. @param {string} call @param {object} input */
  async insist(call, input) {
    for (let wait = 100; ; wait = Math.min(wait * 2, 2000)) {
      try {
        return await this.call(call, input);
      } catch (error) {
        if (!(error instanceof Failure && error.kind === "retry")) throw error;
      }
      await sleep(wait);
    }
  }

  /** A call that gets no answer. @param {string} call @param {object} input */
  tell(call, input) {
    this.#send({ call, input });
  }

  /** @param {object} frame */
  #send(frame) {
    // The first line break ends anything that native code has written to the descriptor.
    const line = `\n${JSON.stringify(frame, wellFormed)}\n`;
    if (Buffer.byteLength(line) > LONGEST_LINE) {
      throw new Failure("too_large", "a line for the bot is too long");
    }
    this.#write(line);
  }

  /** @param {{id: number, call?: string, input?: any, output?: any, error?: any}} frame */
  async #take({ id, call, input, output, error }) {
    if (call === undefined) {
      const waiter = this.#waiting.get(id);
      this.#waiting.delete(id);
      if (error) waiter?.reject(new Failure(error.kind, error.detail));
      else waiter?.resolve(output);
      return;
    }
    try {
      const handler = this.handlers[call];
      if (!handler) throw new Failure("unavailable", `the sidecar is not ready for \`${call}\``);
      this.#send({ id, output: (await handler(input)) ?? null });
    } catch (thrown) {
      this.#send({ id, error: classify(thrown) });
    }
  }
}
