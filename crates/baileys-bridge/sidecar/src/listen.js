// Which of a socket's events are queued for the bot. History is not among them: it is never answered.

import { isJidGroup, jidNormalizedUser, toNumber } from "baileys";
import { readMessage } from "./messages.js";
import { isPerson } from "./people.js";
import { Recent } from "./recent.js";
import { progressOf, readCall, readReceipt, readTyping } from "./signals.js";

/** @import { WAMessage } from "baileys" */

/**
 * Returns the way to queue a message ahead of Baileys, whose own copy is then passed over.
 * @param {import("./bridge.js").Bridge} bridge @param {import("./network.js").Socket} socket
 */
export function listen(bridge, socket) {
  const { events, groups, settings } = bridge;
  const { ev } = socket;
  /** @type {Recent<true>} */
  const watched = new Recent(10_000);
  /** Who has typed since their last message. Only their pause says anything. @type {Recent<true>} */
  const typists = new Recent(1000);
  /** @type {Recent<true>} */
  const heardEarly = new Recent(10_000);
  const nameOf = (/** @type {WAMessage} */ { key }) =>
    `${key.remoteJid} ${key.participant} ${key.id}`;

  /** @param {WAMessage} upsert @param {string} type */
  function hear(upsert, type) {
    const { key, message } = upsert;
    const jid = jidNormalizedUser(key.remoteJid ?? undefined);
    if (upsert.messageStubType || message?.protocolMessage) groups.forget(jid);
    const age = Date.now() - toNumber(upsert.messageTimestamp) * 1000;
    // Who is in a group matters however old the news is.
    if (type === "append" && (message || key.isViewOnce) && age > settings.max_age_ms) return;
    events.add(() => readMessage(bridge, upsert));

    typists.delete(`${jid} ${jidNormalizedUser(key.participant || jid)}`);
    if (type === "notify" && (isPerson(jid) || isJidGroup(jid)) && !watched.has(jid)) {
      watched.set(jid, true);
      socket.presenceSubscribe(jid).catch(() => watched.delete(jid));
    }
  }

  ev.on("messages.upsert", ({ messages, type }) => {
    for (const upsert of messages) if (!heardEarly.delete(nameOf(upsert))) hear(upsert, type);
  });

  ev.on("messages.update", (updates) => {
    for (const { key, update } of updates) {
      const progress = progressOf(update);
      if (progress) events.add(() => readReceipt(bridge, key, progress));
    }
  });

  ev.on("message-receipt.update", (updates) => {
    for (const { key, receipt } of updates) {
      if (bridge.people.isOwn(receipt.userJid)) continue;
      events.add(() => readReceipt(bridge, key, receipt.readTimestamp ? "read" : "delivered"));
    }
  });

  ev.on("presence.update", ({ id, presences }) => {
    for (const [who, { lastKnownPresence }] of Object.entries(presences)) {
      const place = `${jidNormalizedUser(id)} ${jidNormalizedUser(who)}`;
      const isTyping = lastKnownPresence === "composing" || lastKnownPresence === "recording";
      if (isTyping) typists.set(place, true);
      if (isTyping || typists.delete(place))
        events.add(() => readTyping(bridge, id, who, isTyping));
    }
  });

  ev.on("call", (calls) => {
    for (const call of calls) events.add(() => readCall(bridge, call));
  });

  return (/** @type {WAMessage} */ upsert, /** @type {string} */ type) => {
    // What Baileys has buffered came first.
    ev.flush();
    heardEarly.set(nameOf(upsert), true);
    hear(upsert, type);
  };
}
