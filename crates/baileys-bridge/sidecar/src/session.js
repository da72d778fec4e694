// One socket, from its dialling to its close.

import { setTimeout as sleep } from "node:timers/promises";
import { judge } from "./disconnects.js";
import { describe, Failure } from "./failure.js";
import { listen } from "./listen.js";
import { keyStore, saveCreds } from "./login.js";
import { Previews } from "./preview.js";
import { silentLogger } from "./silence.js";

/** @import { AuthenticationCreds, ConnectionState } from "baileys" */
/** @import { Verdict } from "./disconnects.js" */

/** Sends write keys too, and a bot whose backlog is full has to send to empty it. */
const PATIENCE_WITH_EVENTS_MS = 2000;
/** For a key write under way, and then for Baileys to send its receipt and emit its message. */
const [PATIENCE_WITH_WRITES_MS, LAST_RECEIPT_MS] = [2000, 100];

export class Session {
  #bridge;
  #deadline;
  #isPairing = false;
  #isWindingDown = false;
  #isOver = false;
  /** @type {(verdict: Verdict) => void} */
  #settle = () => {};
  /** @type {Promise<Verdict>} */
  closed = new Promise((resolve) => {
    this.#settle = resolve;
  });
  /** @type {number | undefined} */
  openedAt;

  /** @param {import("./bridge.js").Bridge} bridge @param {AuthenticationCreds} creds */
  constructor(bridge, creds) {
    const { settings, notes, people, history, groups, events } = bridge;
    this.#bridge = bridge;
    people.setOwn(creds.me);
    const auth = { creds, keys: keyStore(notes, () => this.#beforeKeyWrite()) };
    const previews = new Previews(auth, async (message, type) => {
      if (this.#isOver) return;
      hearEarly(message, type);
      await events.stored;
    });
    /** @type {import("./network.js").Socket} */
    this.socket = bridge.network.connect({
      auth,
      makeSignalRepository: previews.makeSignalRepository,
      logger: silentLogger,
      ...(settings.web_version && { version: settings.web_version }),
      markOnlineOnConnect: settings.appear_online,
      syncFullHistory: false,
      emitOwnEvents: false,
      getMessage: async ({ remoteJid, id }) =>
        remoteJid && id ? history.findSent(await people.ids(remoteJid), id) : undefined,
      cachedGroupMetadata: (jid) => groups.get(this.socket, jid),
    });
    // An HTTP error in answer to the upgrade raises no event at all.
    const giveUp = () => this.close("WhatsApp did not answer in time");
    this.#deadline = setTimeout(giveUp, settings.connect_timeout_ms);

    const { ev } = this.socket;
    ev.on("creds.update", (update) => {
      people.setOwn(Object.assign(creds, update).me);
      // Baileys does not wait for this, but its next use of a key does, and so does a reconnect.
      if (!this.#isOver) void saveCreds(notes, creds);
    });
    ev.on("connection.update", (update) => this.#update(update));
    const hearEarly = listen(bridge, this.socket);
    this.socket.ws.on("CB:message", (stanza) => previews.arrived(stanza));
    ev.process(() => {
      if (events.isFull) void this.windDown("too many events wait to be stored");
    });
  }

  get isOpen() {
    return this.openedAt !== undefined && !this.#isOver;
  }

  /**
   * Closes between messages. Baileys drops one whose receipt it cannot send, and with its keys saved
   * it would never decrypt again.
   * @param {string} why
   */
  async windDown(why) {
    if (!this.#isWindingDown && !this.#isOver) {
      this.#isWindingDown = true;
      await Promise.race([this.#bridge.notes.written, sleep(PATIENCE_WITH_WRITES_MS)]);
      await sleep(LAST_RECEIPT_MS);
      this.close(why);
    }
    await this.closed;
  }

  /** @param {string} why */
  close(why) {
    if (this.#isOver) return;
    this.#finish({ action: "back_off", why });
    void this.socket.end(new Error(why));
  }

  /** @param {Verdict} verdict */
  #finish(verdict) {
    this.#isOver = true;
    clearTimeout(this.#deadline);
    // A closing socket discards what it has buffered, and WhatsApp will not send that again.
    this.socket.ev.flush();
    this.#settle(verdict);
  }

  /**
   * Some messages have no preview, such as one that our own phone passes on inside another. Holding each
   * key write until the events before it are stored leaves one of those at risk, not a queue of them.
   */
  async #beforeKeyWrite() {
    if (!this.#isOver) this.socket.ev.flush();
    await Promise.race([this.#bridge.events.stored, sleep(PATIENCE_WITH_EVENTS_MS)]);
    // Failing while the socket is open would have Baileys refuse the message to WhatsApp.
    if (this.#isWindingDown) await this.closed;
    // With its keys unchanged, a message that a closed socket was reading decrypts when it comes again.
    if (this.#isOver) throw new Failure("unavailable", "the connection has closed");
  }

  /** @param {Partial<ConnectionState>} update */
  #update({ connection, lastDisconnect, qr }) {
    if (this.#isOver) return;
    if (qr || connection === "open") clearTimeout(this.#deadline);
    if (qr) void this.#pair(qr);
    if (connection === "open") {
      [this.openedAt, this.#isPairing] = [Date.now(), false];
      this.#bridge.pipe.tell("connection", { state: "connected" });
    } else if (connection === "close") {
      /** @type {any} */
      const error = lastDisconnect?.error;
      this.#finish(judge(error?.output?.statusCode, this.#isPairing));
    }
  }

  /** @param {string} qr */
  async #pair(qr) {
    const { pipe, settings } = this.#bridge;
    const isFirst = !this.#isPairing;
    this.#isPairing = true;
    if (!settings.pairing_number) return pipe.tell("connection", { state: "qr_code", code: qr });
    // Only now is the link ready for it, and a second request would void the first code.
    if (!isFirst) return;
    try {
      const code = await this.socket.requestPairingCode(settings.pairing_number);
      pipe.tell("connection", { state: "pairing_code", code });
    } catch (error) {
      this.close(`no pairing code was given: ${describe(error)}`);
    }
  }
}
