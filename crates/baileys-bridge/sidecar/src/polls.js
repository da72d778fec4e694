// Polls that the bot sends, and their votes, which Baileys leaves encrypted.

import { createHash, randomBytes } from "node:crypto";
import { decryptPollVote } from "baileys";
import { Failure } from "./failure.js";

/** @import { Bridge } from "./bridge.js" */

const KEPT_DAYS = 90;

/**
 * Stores what reading its votes takes, before the poll is sent. A second attempt keeps the secret, as
 * the first may have arrived.
 * @param {Bridge} bridge @param {string[]} chat its ids @param {string} id @param {string[]} options
 * @returns {Promise<Buffer>}
 */
export async function pollSecret({ notes }, chat, id, options) {
  const secret = (await notes.find(chat, `poll:${id}`))?.secret ?? randomBytes(32);
  await notes.keep(chat[0] ?? "", `poll:${id}`, { secret, options }, KEPT_DAYS);
  return secret;
}

/**
 * @param {Bridge} bridge @param {string[]} chat its ids @param {string[]} voter their JIDs
 * @param {import("baileys").proto.Message.IPollUpdateMessage} update
 */
export async function readVote({ notes, people }, chat, voter, { pollCreationMessageKey, vote }) {
  const target = pollCreationMessageKey?.id;
  /** @type {{secret: Buffer, options: string[]} | undefined} */
  const poll = target ? await notes.find(chat, `poll:${target}`) : undefined;
  if (!target || !poll || !vote) return undefined;
  const hashes = poll.options.map((name) => createHash("sha256").update(name).digest());
  // Each side's phone JID or LID went into the key, and nothing says which.
  for (const pollCreatorJid of people.own) {
    for (const voterJid of voter) {
      try {
        const keys = { pollCreatorJid, voterJid, pollMsgId: target, pollEncKey: poll.secret };
        const chosen = decryptPollVote(vote, keys).selectedOptions;
        const isChosen = (/** @type {Buffer} */ hash) => chosen.some((it) => hash.equals(it));
        return { target, options: hashes.flatMap((hash, at) => (isChosen(hash) ? [at] : [])) };
      } catch {}
    }
  }
  throw new Failure("invalid", "a vote could not be decrypted");
}
