// Groups: a cache of their members, and their changes.

import { WAMessageStubType as Stub } from "baileys";
import { Recent } from "./recent.js";

/** @import { GroupMetadata, WAMessage } from "baileys" */
/** @import { Bridge } from "./bridge.js" */

const FRESH_MS = 5 * 60_000;

/** Baileys needs the members for every send, and WhatsApp limits how often it is asked. */
export class Groups {
  /** @type {Recent<{until: number, group: GroupMetadata}>} */
  #known = new Recent(500);
  #changes = 0;

  /** @param {import("./network.js").Socket} socket @param {string} jid */
  async get(socket, jid) {
    const known = this.#known.get(jid);
    if (known && known.until > Date.now()) return known.group;
    const changes = this.#changes;
    const group = await socket.groupMetadata(jid);
    if (changes === this.#changes) this.#known.set(jid, { until: Date.now() + FRESH_MS, group });
    return group;
  }

  /** @param {string} jid */
  title(jid) {
    return this.#known.get(jid)?.group.subject;
  }

  /** @param {string} jid */
  forget(jid) {
    this.#changes++;
    this.#known.delete(jid);
  }
}

const JOINS = [
  Stub.GROUP_PARTICIPANT_ADD,
  Stub.GROUP_PARTICIPANT_INVITE,
  Stub.GROUP_PARTICIPANT_ADD_REQUEST_JOIN,
];
const LEAVES = [Stub.GROUP_PARTICIPANT_REMOVE, Stub.GROUP_PARTICIPANT_LEAVE];

/**
 * The stub is read, not `group-participants.update`, as only it has an id to drop a repeat by.
 * @param {Bridge} bridge @param {WAMessage} stub
 */
export async function readGroupChange({ people }, { messageStubType, messageStubParameters }) {
  const type = messageStubType ?? Stub.UNKNOWN;
  /** @type {string[]} */
  const parameters = messageStubParameters ?? [];
  if (type === Stub.GROUP_CREATE) return "bot_added";
  if (type === Stub.GROUP_CHANGE_SUBJECT) return { renamed: parameters[0] ?? "" };
  const hasJoined = JOINS.includes(type);
  if (!hasJoined && !LEAVES.includes(type)) {
    return Stub[type]?.startsWith("GROUP_") ? { other: Stub[type].toLowerCase() } : undefined;
  }
  const members = parameters.map((member) => JSON.parse(member));
  if (members.some(({ id, phoneNumber }) => people.isOwn(id) || people.isOwn(phoneNumber))) {
    return hasJoined ? "bot_added" : "bot_removed";
  }
  const persons = members.map(({ id, phoneNumber, lid }) => people.person(id, phoneNumber ?? lid));
  return { [hasJoined ? "joined" : "left"]: await Promise.all(persons) };
}
