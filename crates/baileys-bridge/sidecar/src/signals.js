// Receipts, typing and calls as events.

import { isJidGroup, WAMessageStatus as Status } from "baileys";
import { Failure, kindOf } from "./failure.js";
import { isPerson } from "./people.js";

/** @import { WACallEvent, WAMessageKey, WAMessageUpdate } from "baileys" */
/** @import { Bridge } from "./bridge.js" */
/** @import { Event } from "./events.js" */

/** @type {Record<number, string>} */
const PROGRESS = {
  [Status.SERVER_ACK]: "sent",
  [Status.DELIVERY_ACK]: "delivered",
  [Status.READ]: "read",
  [Status.PLAYED]: "read",
};
const CALL_ENDINGS = ["accept", "reject", "terminate", "timeout"];

/** @param {string} jid */
const isChat = (jid) => isPerson(jid) || isJidGroup(jid);

/** @param {WAMessageUpdate["update"]} update */
export function progressOf({ status, messageStubParameters }) {
  if (status !== Status.ERROR) return PROGRESS[status ?? -1];
  const code = Number(messageStubParameters?.[0]) || undefined;
  const why = code === 463 ? "the account is restricted (463)" : `error ${code ?? "unknown"}`;
  return { failed: new Failure(kindOf(code, "invalid"), `WhatsApp refused the message: ${why}`) };
}

/** @param {Bridge} bridge @param {WAMessageKey} key @param {string | object} progress @returns {Promise<Event | undefined>} */
export async function readReceipt({ people }, { remoteJid, id, fromMe }, progress) {
  if (!fromMe || !id || !remoteJid || !isChat(remoteJid)) return undefined;
  return {
    chat: await people.chat(remoteJid),
    id: `${id}:${typeof progress === "string" ? progress : "failed"}`,
    kind: { receipt: { target: id, progress } },
  };
}

/** @param {Bridge} bridge @param {string} jid @param {string} typist @param {boolean} isTyping @returns {Promise<Event | undefined>} */
export async function readTyping({ people }, jid, typist, isTyping) {
  if (!isChat(jid) || !isPerson(typist) || people.isOwn(typist)) return undefined;
  const [chat, sender] = [await people.chat(jid), await people.person(typist)];
  return { chat, sender, kind: isTyping ? "typing" : "typing_stopped" };
}

/** @param {Bridge} bridge @param {WACallEvent} call @returns {Promise<Event | undefined>} */
export async function readCall({ people, callers }, call) {
  const { id, from, callerPn, status } = call;
  const isOffer = status === "offer";
  // A call that our own phone takes or declines ends in our name.
  const caller = callers.get(id) ?? from;
  if (!(isOffer || CALL_ENDINGS.includes(status))) return undefined;
  if (!isPerson(caller) || people.isOwn(caller)) return undefined;
  callers.set(id, caller);
  // One that rang while we were away is over.
  const ended = !isOffer || call.offline;
  return {
    chat: await people.chat(call.groupJid ?? caller, callerPn),
    sender: await people.person(caller, callerPn),
    id: `${id}:${ended ? "end" : "offer"}`,
    kind: { call: { id, video: Boolean(call.isVideo), ended } },
  };
}
