// What is easier to see from inside the sidecar. The Rust tests run it whole.

import assert from "node:assert/strict";
import { PassThrough } from "node:stream";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { initAuthCreds, makeEventBuffer } from "baileys";
import { Bridge } from "../src/bridge.js";
import { Events } from "../src/events.js";
import { describe } from "../src/failure.js";
import { openNetwork } from "../src/network.js";
import { Pipe } from "../src/pipe.js";
import { Session } from "../src/session.js";
import { silentLogger } from "../src/silence.js";

/** A session whose bot answers every call but `events`. */
function stalledSession(latencyMs = 0) {
  /** @type {string[]} */
  const calls = [];
  /** @type {any} */
  const pipe = {
    insist(/** @type {string} */ call) {
      calls.push(call);
      return call === "events" ? new Promise(() => {}) : sleep(latencyMs, []);
    },
  };
  /** @type {any} */
  const socket = {
    ev: makeEventBuffer(silentLogger),
    ws: { on() {} },
    end() {},
    async presenceSubscribe() {},
  };
  /** @type {any} */
  const network = { connect: (/** @type {any} */ { auth }) => Object.assign(socket, auth) };
  /** @type {any} */
  const settings = { connect_timeout_ms: 5000 };
  const session = new Session(new Bridge(pipe, settings, network), initAuthCreds());
  const message = { key: { id: "1", remoteJid: "1@lid" }, message: { conversation: "hi" } };
  const hear = () => socket.ev.emit("messages.upsert", { type: "notify", messages: [message] });
  return { session, socket, calls, hear };
}

test("a key write waits for buffered events, and is refused once the socket has closed", async () => {
  const { session, socket, calls, hear } = stalledSession();
  socket.ev.buffer();
  hear();
  const write = socket.keys.set({ session: { peer: Buffer.from("key") } });
  await sleep(100);
  session.close("enough");
  await assert.rejects(write, /closed/);
  assert.ok(calls.includes("events") && !calls.includes("save"));
});

test("a stop lets a message whose keys are being saved reach its receipt", async () => {
  const { session, socket, calls } = stalledSession(300);
  let isEnded = false;
  socket.end = () => {
    isEnded = true;
  };
  const write = () => socket.keys.set({ session: { peer: Buffer.from("key") } });
  const wasEndedAtReceipt = write().then(() => isEnded);
  await sleep(50);
  const closed = session.windDown("stop");
  // Failing while the socket is open would have Baileys refuse the message for good.
  await assert.rejects(write(), () => isEnded);
  await closed;
  assert.equal(await wasEndedAtReceipt, false);
  assert.deepEqual(calls, ["save"]);
});

test("the socket closes when too many events wait", async () => {
  const { session, hear } = stalledSession();
  for (let count = 0; count < 1000; count++) hear();
  assert.match((await session.closed).why, /too many events/);
});

test("events that wait are stored together, and one that is refused costs no other", async () => {
  /** @type {string[][]} */
  const batches = [];
  /** @type {any} */
  const pipe = {
    async insist(/** @type {string} */ _, /** @type {{id: string}[]} */ batch) {
      if (batch.some(({ id }) => id === "203")) throw new Error("unreadable");
      batches.push(batch.map(({ id }) => id));
    },
    tell() {},
  };
  const events = new Events(pipe);
  const ids = Array.from({ length: 205 }, (_, id) => String(id));
  for (const id of ids) events.add(async () => /** @type {any} */ ({ id }));
  await events.stored;
  assert.deepEqual(
    batches.map(({ length }) => length),
    [100, 100, 1, 1, 1, 1],
  );
  assert.deepEqual(
    batches.flat(),
    ids.filter((id) => id !== "203"),
  );
});

test("test mode takes only loopback", async () => {
  // Opening dials nothing.
  for (const url of ["wss://example.invalid/ws", "ws://127.0.0.1@example.invalid/"]) {
    await assert.rejects(openNetwork({ url }), /loopback/);
  }
});

test("an error is described without its message", () => {
  const error = new TypeError("private\n    at x (/private.js:1:1)");
  assert.match(describe(error), /^TypeError at sidecar\.test\.js:\d+$/);
});

test("half a surrogate pair is mended, and too long a line is refused", async () => {
  let written = "";
  const pipe = new Pipe(new PassThrough(), (text) => {
    written += text;
  });
  pipe.tell("debug", { detail: "\ud83d" });
  assert.equal(JSON.parse(written).input.detail, "\ufffd");
  await assert.rejects(pipe.call("events", { text: "x".repeat(2 ** 24) }), /too long/);
});
