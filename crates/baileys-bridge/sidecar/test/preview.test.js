// Baileys' own socket and real Signal sessions, on loopback. The handshake cannot finish there, so
// stanzas are put in behind it, and what Baileys answers is not yet encrypted.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createRequire } from "node:module";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import * as baileys from "baileys";
import { Bridge } from "../src/bridge.js";
import { openNetwork } from "../src/network.js";
import { Session } from "../src/session.js";
import { silentLogger } from "../src/silence.js";

/** @import { TestContext } from "node:test" */

const { WebSocketServer } = createRequire(import.meta.resolve("baileys"))("ws");
const ME = { id: "12025550100:7@s.whatsapp.net", lid: "900:7@lid" };
const [PEER, GROUP] = ["555@lid", "1203630001@g.us"];

/** @param {() => unknown} condition */
async function until(condition) {
  for (let tries = 0; !condition(); tries++) {
    assert.ok(tries < 2000, `gave up on ${condition}`);
    await sleep(10);
  }
}

/** A bot whose store takes events only while `isTaking`. */
function fakeBot() {
  const bot = {
    /** @type {Map<string, string | null>} */
    notes: new Map(),
    /** @type {string[]} */
    texts: [],
    offers: 0,
    isTaking: true,
    tell() {},
    async insist(/** @type {string} */ call, /** @type {any} */ input) {
      if (call === "load") {
        return input.notes.map((/** @type {any} */ { name }) => bot.notes.get(name) ?? null);
      }
      if (call === "save") for (const [name, value] of input.notes) bot.notes.set(name, value);
      if (call !== "events") return null;
      bot.offers++;
      // As if the sidecar were killed before the answer.
      if (!bot.isTaking) await new Promise(() => {});
      for (const { kind } of input) bot.texts.push(kind.message.text);
    },
  };
  return bot;
}

/** @param {TestContext} t @param {any} bot @param {baileys.AuthenticationCreds} creds */
async function connect(t, bot, creds) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await once(server, "listening");
  const network = await openNetwork({ url: `ws://127.0.0.1:${server.address().port}` });
  /** @type {any} */
  const settings = { connect_timeout_ms: 60_000, max_age_ms: 60_000 };
  const session = new Session(new Bridge(bot, settings, network), creds);
  const [client] = await once(server, "connection");
  const cut = async () => {
    client.terminate();
    server.close();
    await session.closed;
  };
  t.after(cut);
  /** @type {Buffer[]} */
  const frames = [];
  client.on("message", (/** @type {Buffer} */ frame) => frames.push(frame));
  await until(() => frames.length > 0);
  return {
    session,
    cut,
    deliver: (/** @type {object} */ stanza) => session.socket.ws.emit("CB:message", stanza),
    hasAnswered: (/** @type {string} */ id) => frames.some((frame) => frame.includes(id)),
  };
}

/** Someone who writes to the account that has these credentials. @param {baileys.AuthenticationCreds} ours */
async function writer(ours) {
  /** @type {Record<string, any>} */
  const held = {};
  /** @type {any} */
  const keys = {
    get: async (/** @type {string} */ type) => ({ ...held[type] }),
    set(/** @type {object} */ data) {
      for (const [type, some] of Object.entries(data)) held[type] = { ...held[type], ...some };
    },
    transaction: (/** @type {() => unknown} */ work) => work(),
  };
  const auth = { creds: baileys.initAuthCreds(), keys };
  const signal = baileys.DEFAULT_CONNECTION_CONFIG.makeSignalRepository(auth, silentLogger);
  const { keyId, keyPair, signature } = ours.signedPreKey;
  /** @type {any} */
  const session = {
    registrationId: ours.registrationId,
    identityKey: baileys.generateSignalPubKey(ours.signedIdentityKey.public),
    signedPreKey: { keyId, signature, publicKey: baileys.generateSignalPubKey(keyPair.public) },
  };
  await signal.injectE2ESession({ jid: ME.lid, session });

  const part = (/** @type {string} */ type, /** @type {Uint8Array} */ content) => ({
    tag: "enc",
    attrs: { type },
    content,
  });
  const seal = async (/** @type {baileys.proto.IMessage} */ message) => {
    const sealed = await signal.encryptMessage({
      jid: ME.lid,
      data: baileys.encodeWAMessage(message),
    });
    return part(sealed.type, sealed.ciphertext);
  };
  /** @param {string} from @param {string} id @param {string} conversation */
  return async (from, id, conversation) => {
    const attrs = { from, id, t: String(Math.floor(Date.now() / 1000)) };
    if (from === PEER) return { tag: "message", attrs, content: [await seal({ conversation })] };
    const data = baileys.encodeWAMessage({ conversation });
    const sealed = await signal.encryptGroupMessage({ group: from, meId: PEER, data });
    const key = {
      groupId: from,
      axolotlSenderKeyDistributionMessage: sealed.senderKeyDistributionMessage,
    };
    const content = [
      await seal({ senderKeyDistributionMessage: key }),
      part("skmsg", sealed.ciphertext),
    ];
    return { tag: "message", attrs: { ...attrs, participant: PEER }, content };
  };
}

for (const chat of [PEER, GROUP]) {
  test(`a message in ${chat} that the bot has not stored stays at WhatsApp, and is read when it comes again`, async (t) => {
    const [bot, creds] = [fakeBot(), { ...baileys.initAuthCreds(), me: ME }];
    const write = await writer(creds);
    const first = await write(chat, "first-id", "one");

    bot.isTaking = false;
    const killed = await connect(t, bot, creds);
    killed.deliver(first);
    await until(() => bot.offers > 0);
    await sleep(200);
    assert.deepEqual([killed.hasAnswered("first-id"), bot.notes.size], [false, 0]);
    await killed.cut();

    bot.isTaking = true;
    const next = await connect(t, bot, creds);
    next.deliver(first);
    next.deliver(await write(chat, "second-id", "two"));
    await until(() => next.hasAnswered("first-id") && next.hasAnswered("second-id"));
    await sleep(200);
    next.session.socket.ev.flush();
    await sleep(100);
    assert.deepEqual(bot.texts, ["one", "two"]);
    const saved = `login:${chat === GROUP ? "sender-key" : "session"}:`;
    assert.ok([...bot.notes.keys()].some((name) => name.startsWith(saved)));
  });
}
