// A socket for the Rust tests, built from Baileys' own parts. It takes their orders, and tells them
// what it sees, as JSON lines over loopback.

import { createHash, randomBytes } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { readFileSync, writeSync } from "node:fs";
import { createRequire } from "node:module";
import { connect } from "node:net";
import { createInterface } from "node:readline";

const { Boom } = createRequire(process.argv[1] ?? "")("@hapi/boom");
const ME = { id: "12025550100:7@s.whatsapp.net", lid: "900:7@lid" };

/** @param {typeof import("baileys")} baileys @param {URL} url */
export async function socketFactory(baileys, url) {
  const { proto, generateWAMessage, hmacSign, aesEncryptGCM } = baileys;
  const line = connect(Number(url.port), url.hostname).setNoDelay();
  const report = (/** @type {string} */ saw, /** @type {object} */ details = {}) =>
    void line.write(`${JSON.stringify({ saw, ...details })}\n`);
  report("process", { pid: process.pid, env: Object.keys(process.env) });
  const orders = createInterface({ input: line })[Symbol.asyncIterator]();
  const { pairsItself } = JSON.parse((await orders.next()).value);

  /** @type {any} */
  let config;
  /** @type {any} */
  let ev;
  /** @type {any} */
  let fault;
  const dialled = new EventTarget();
  let isLive = false;

  /** @param {Error} error */
  function end(error) {
    isLive = false;
    ev.emit("connection.update", { connection: "close", lastDisconnect: { error } });
    ev.destroy();
  }

  /** In Baileys' order: keys, the receipt, and a buffered event. @param {any} order */
  async function deliver({ key, type = "notify", age = 0, ...fields }) {
    const messageTimestamp = Math.floor(Date.now() / 1000) - age;
    const { WebMessageInfo } = proto;
    const info = WebMessageInfo.fromObject({ key, messageTimestamp, ...fields });
    const message = WebMessageInfo.decode(WebMessageInfo.encode(info).finish());
    Object.assign(message.key ?? {}, key);
    await config.auth.keys.set({ session: { peer: Buffer.from(key.id) } });
    report("acknowledged", { id: key.id });
    ev.buffer();
    ev.emit("messages.upsert", { type, messages: [message] });
    if (!fields.staysBuffered) ev.flush();
  }

  const pair = () => ev.emit("creds.update", { me: ME, account: { details: randomBytes(8) } });

  /** @type {Record<string, (order: any) => unknown>} */
  const actions = {
    deliver,
    emit: ({ event, data }) => ev.emit(event, data),
    close: ({ code }) => end(new Boom("closed", { statusCode: code })),
    fail: (order) => {
      fault = order;
    },
    pair,
    map: ({ lid, phone }) =>
      config.auth.keys.set({ "lid-mapping": { [phone]: lid, [`${lid}_reverse`]: phone } }),
    die: () => process.kill(process.pid, "SIGKILL"),
    hang() {
      // Bounded, so that a failed test leaves no process behind.
      const block = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60_000);
      line.write(`${JSON.stringify({ saw: "hang" })}\n`, block);
    },
    async deliverFile({ key, size, isDamaged }) {
      const upload = async (/** @type {string} */ path) => {
        const bytes = readFileSync(path);
        if (isDamaged) bytes.writeUInt8(bytes.readUInt8(0) ^ 1, 0);
        report("hosted", { path: `/${key.id}`, hex: bytes.toString("hex") });
        return { mediaUrl: "http://127.0.0.1:1/named-by-the-sender", directPath: `/${key.id}` };
      };
      const content = {
        document: Buffer.alloc(size, "x"),
        mimetype: "text/plain",
        caption: "file",
      };
      const { message } = await generateWAMessage(key.remoteJid, content, { userJid: "", upload });
      await deliver({ key, message: { documentWithCaptionMessage: { message } } });
    },
    async vote({ key, poll, secret, creator, voter, choices }) {
      const selectedOptions = choices.map((/** @type {string} */ name) =>
        createHash("sha256").update(name).digest(),
      );
      const plain = proto.Message.PollVoteMessage.encode({ selectedOptions }).finish();
      const root = hmacSign(Buffer.from(secret, "base64"), Buffer.alloc(32));
      const cipherKey = hmacSign(Buffer.from(`${poll}${creator}${voter}Poll Vote\x01`), root);
      const encIv = randomBytes(12);
      const encPayload = aesEncryptGCM(plain, cipherKey, encIv, Buffer.from(`${poll}\0${voter}`));
      const update = { pollCreationMessageKey: { id: poll }, vote: { encPayload, encIv } };
      await deliver({ key, message: { pollUpdateMessage: update } });
    },
    async askAgain({ key }) {
      report("resent", { message: await config.getMessage(key) });
    },
    async readKey() {
      const { peer } = await config.auth.keys.get("session", ["peer", "absent"]);
      report("key", { value: peer?.toString() });
    },
    print({ secret }) {
      console.info("Closing session:", { privKey: secret });
      console.error(secret);
      config.logger.error({ secret }, secret);
      process.stdout.write(`{"call":"fault","input":{"detail":"${secret}"}}\n`);
      process.stderr.write(secret);
      for (const descriptor of [1, 2]) writeSync(descriptor, `${secret}\n{"id": ${secret}`);
      void Promise.reject(new Error(secret));
    },
    crash({ secret }) {
      setImmediate(() => {
        throw new Error(secret);
      });
    },
  };

  /** @param {string} jid @param {any} content @param {any} options */
  async function sendMessage(jid, content, options) {
    const failure = fault;
    fault = undefined;
    if (failure?.code) throw new Boom(content.text, { data: failure.code });
    if ("text" in content && content.linkPreview !== null) throw new Error("links get fetched");
    const upload = async () => ({ mediaUrl: "", directPath: "/uploaded" });
    const sent = await generateWAMessage(jid, content, { userJid: ME.id, upload, ...options });
    report("sent", { jid, id: sent.key.id, message: sent.message });
    if (failure) await new Promise(() => line.write("\n", actions.die));
    ev.emit("messages.upsert", { type: "append", messages: [sent] });
    return sent;
  }

  void (async () => {
    for await (const text of orders) {
      const { action, ...order } = JSON.parse(text);
      if (!isLive) await once(dialled, "live");
      await actions[action]?.(order);
      report("done", { action });
    }
  })();

  return (/** @type {any} */ given) => {
    config = given;
    ev = baileys.makeEventBuffer(config.logger);
    const { creds } = config.auth;
    const identity = creds.noiseKey.public.toString("hex");
    report("socket", { isPaired: Boolean(creds.me), identity, version: config.version });
    setImmediate(() => {
      if (pairsItself && !creds.account) pair();
      const updates = creds.account ? [{ connection: "open" }] : [{ qr: "qr-1" }, { qr: "qr-2" }];
      for (const update of updates) ev.emit("connection.update", update);
      isLive = true;
      dialled.dispatchEvent(new Event("live"));
    });
    const reporting =
      (/** @type {string} */ saw) =>
      async (/** @type {unknown[]} */ ...given) =>
        report(saw, { given });
    return {
      ev,
      ws: new EventEmitter(),
      end,
      sendMessage,
      sendPresenceUpdate: reporting("presence"),
      presenceSubscribe: reporting("subscription"),
      readMessages: reporting("read"),
      rejectCall: reporting("rejection"),
      groupMetadata: async (/** @type {string} */ id) => {
        report("group query");
        const participants = [{ id: "1@lid", admin: "admin" }, { id: "7@lid" }];
        return { id, subject: "Team", participants, ephemeralDuration: 604_800 };
      },
      requestPairingCode: async (/** @type {string} */ number) => {
        report("code request", { number });
        ev.emit("creds.update", { me: { id: `${number}@s.whatsapp.net` } });
        return "ABCD1234";
      },
    };
  };
}
