// Polls that the bot sends, and their votes, which Baileys leaves encrypted.

import { createHash, randomBytes } from "node:crypto";
import { decryptPollVote } from "baileys";
import { pollIn } from "./content.js";
import { Failure } from "./failure.js";

/** @import { Bridge } from "./bridge.js" */

/**
 * Stores what reading its votes takes, before the poll is sent. A second attempt keeps the secret, as
 * the first may have arrived.
 * @param {Bridge} bridge @param {string[]} chat its ids @param {string} id
 * @param {string} name @param {string[]} values
 */
export async function pollSecret({ history }, chat, id, name, values) {
  const earlier = await history.findSent(chat, id);
  const messageSecret = earlier?.messageContextInfo?.messageSecret ?? randomBytes(32);
  const pollCreationMessage = { name, options: values.map((optionName) => ({ optionName })) };
  await history.sent(chat, id, { messageContextInfo: { messageSecret }, pollCreationMessage });
  return messageSecret;
}

/**
 * @param {Bridge} bridge @param {string[]} chat its ids @param {string[]} voter their JIDs
 * @param {import("baileys").proto.Message.IPollUpdateMessage} update
 */
export async function readVote({ history, people }, chat, voter, { pollCreationMessageKey, vote }) {
  const target = pollCreationMessageKey?.id;
  const sent = target ? await history.findSent(chat, target) : undefined;
  const [poll, pollEncKey] = [sent && pollIn(sent), sent?.messageContextInfo?.messageSecret];
  if (!target || !poll?.options || !pollEncKey || !vote) return undefined;
  const hashOf = (/** @type {string} */ name) => createHash("sha256").update(name).digest();
  const hashes = poll.options.map(({ optionName }) => hashOf(optionName ?? ""));
  // Each side's phone JID or LID went into the key, and nothing says which.
  for (const pollCreatorJid of people.own) {
    for (const voterJid of voter) {
      try {
        const keys = { pollCreatorJid, voterJid, pollMsgId: target, pollEncKey };
        const chosen = decryptPollVote(vote, keys).selectedOptions;
        const isChosen = (/** @type {Buffer} */ hash) => chosen.some((it) => hash.equals(it));
        return { target, options: hashes.flatMap((hash, at) => (isChosen(hash) ? [at] : [])) };
      } catch {}
    }
  }
  throw new Failure("invalid", "a vote could not be decrypted");
}
