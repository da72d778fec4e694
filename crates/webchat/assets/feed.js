// Keeps the page level with the transcript: reads the history once, then follows from its end.

import * as api from "./api.js";

/**
 * @typedef {object} Listener
 * @property {(page: api.Page) => void} onHistory What is shown should be replaced with this.
 * @property {(message: api.Message) => void} onMessage
 * @property {(isTyping: boolean) => void} onTyping
 * @property {(problem: string | null) => void} onConnection
 */

/** @param {Listener} listener */
export function follow(listener) {
  /** @type {number | null} The last row seen, or null until the history has been read. */
  let cursor = null;
  let run = new AbortController();

  /** @param {AbortSignal} signal */
  async function stayConnected(signal) {
    for (let failures = 0; !signal.aborted; failures++) {
      try {
        if (cursor === null) {
          const page = await api.history();
          signal.throwIfAborted();
          cursor = page.newest;
          listener.onHistory(page);
        }
        for await (const { event, data = "null" } of api.events(cursor, signal)) {
          signal.throwIfAborted();
          failures = 0;
          listener.onConnection(null);
          if (event === "typing") listener.onTyping(JSON.parse(data));
          if (event === "message") {
            /** @type {api.Message} */
            const message = JSON.parse(data);
            cursor = message.seq;
            listener.onMessage(message);
          }
        }
      } catch (error) {
        if (signal.aborted) return;
        const status = error instanceof api.Refused ? error.status : null;
        if (status === 409) cursor = null;
        listener.onConnection(status === 429 ? "Open in too many windows" : "Reconnecting…");
      }
      await api.backOff(failures);
    }
  }

  // A browser opens only six connections to a host over HTTP/1.1, so a hidden tab gives its up.
  function restart() {
    run.abort();
    run = new AbortController();
    if (!api.isVisitor()) listener.onConnection(null);
    else if (!document.hidden) stayConnected(run.signal);
  }

  api.onVisitorChange(() => {
    cursor = null;
    listener.onHistory({ messages: [], newest: 0, older: null });
    restart();
  });
  document.addEventListener("visibilitychange", restart);
  restart();
}
