// What the bot sends, as Baileys takes it.

import { getContentType, isJidGroup, normalizeMessageContent } from "baileys";
import { Failure } from "./failure.js";
import { upload } from "./files.js";
import { realId } from "./history.js";
import { TIMER } from "./messages.js";
import { pollSecret } from "./polls.js";

/** @import { AnyMessageContent, WAMessageKey } from "baileys" */
/** @import { Bridge } from "./bridge.js" */
/**
 * @typedef {{type: "file", kind: string, transfer: number, caption: string, name?: string, mime?: string}} File
 * @typedef {{type: "contact", name: string, phones: string[], vcard?: string}} Card
 * @typedef {File | Card
 *   | {type: "text", text: string}
 *   | {type: "location", latitude: number, longitude: number, name?: string, address?: string}
 *   | {type: "poll", question: string, options: string[], multiple: boolean}
 *   | {type: "reaction", target: string, emoji: string}
 *   | {type: "edit", target: string, text: string}
 *   | {type: "delete", target: string}} Content
 * @typedef {{chat: string, id: string, quote?: string, content: Content}} Request
 */

/** @param {Bridge} bridge @param {import("./network.js").Socket} socket @param {Request} request */
export async function send(bridge, socket, request) {
  const { history, groups, notes, people } = bridge;
  const { chat: jid, id, quote } = request;
  const chat = await people.ids(jid);
  const content = await compose(bridge, chat, request);
  const quoted = quote ? await history.find(chat, quote).catch(() => undefined) : undefined;
  const timer = isJidGroup(jid)
    ? (await groups.get(socket, jid)).ephemeralDuration
    : await notes.find(chat, TIMER);

  history.sending(id);
  const sent = await socket.sendMessage(jid, content, {
    messageId: id,
    quoted: getContentType(normalizeMessageContent(quoted?.message)) ? quoted : undefined,
    ephemeralExpiration: timer || undefined,
  });
  // It has left, so the answer does not wait for the store.
  if (sent?.message) void history.sent(chat, id, sent.message);
  return { ids: chat };
}

/** @param {Bridge} bridge @param {string} jid @param {string} id @returns {Promise<WAMessageKey>} */
export async function keyOf({ history, people }, jid, id) {
  const key = (await history.find(await people.ids(jid), id))?.key;
  if (!key && isJidGroup(jid)) throw new Failure("invalid", "the message's author is not known");
  return {
    remoteJid: jid,
    id: realId(id),
    fromMe: key?.fromMe ?? false,
    participant: key?.participant || undefined,
  };
}

/** @param {Bridge} bridge @param {string[]} chat its ids @param {Request} request @returns {Promise<AnyMessageContent>} */
async function compose(bridge, chat, { chat: jid, id, content }) {
  switch (content.type) {
    case "text":
      // A preview would have this machine fetch any link that a user gets the bot to repeat.
      return { text: content.text, linkPreview: null };
    case "edit": {
      const edit = { remoteJid: jid, id: content.target, fromMe: true };
      return { text: content.text, linkPreview: null, edit };
    }
    case "delete": {
      const isKnown = await bridge.history.find(chat, content.target);
      const own = { remoteJid: jid, id: content.target, fromMe: true };
      return { delete: isKnown ? await keyOf(bridge, jid, content.target) : own };
    }
    case "reaction":
      return { react: { text: content.emoji, key: await keyOf(bridge, jid, content.target) } };
    case "location": {
      const { latitude: degreesLatitude, longitude: degreesLongitude, name, address } = content;
      return { location: { degreesLatitude, degreesLongitude, name, address } };
    }
    case "contact": {
      const card = { displayName: content.name, vcard: content.vcard ?? vcard(content) };
      return { contacts: { contacts: [card] } };
    }
    case "poll": {
      const { question: name, options: values, multiple } = content;
      const messageSecret = await pollSecret(bridge, chat, id, name, values);
      return { poll: { name, values, messageSecret, selectableCount: multiple ? 0 : 1 } };
    }
    case "file":
      return composeFile(bridge, content);
  }
}

/** @param {Bridge} bridge @param {File} file @returns {AnyMessageContent} */
function composeFile(bridge, file) {
  const media = { stream: upload(bridge, file.transfer) };
  const [caption, mimetype] = [file.caption || undefined, file.mime ?? undefined];
  switch (file.kind) {
    case "image":
      return { image: media, caption, mimetype };
    case "video":
      return { video: media, caption, mimetype };
    case "audio":
      return { audio: media, mimetype: mimetype ?? "audio/mpeg" };
    case "voice":
      // Phones play a voice note only if its type names the codec, as Baileys' default does.
      return { audio: media, ptt: true, mimetype: mimetype === "audio/ogg" ? undefined : mimetype };
    case "sticker":
      return { sticker: media, mimetype };
    default: {
      const fileName = file.name ?? undefined;
      return {
        document: media,
        caption,
        fileName,
        mimetype: mimetype ?? "application/octet-stream",
      };
    }
  }
}

/** @param {Card} card */
function vcard({ name, phones }) {
  const escaped = (/** @type {string} */ text) =>
    text.replace(/[\\,;]/g, "\\$&").replace(/[\r\n]+/g, "\\n");
  const numbers = phones.map((phone) => {
    // The `waid` gives the card its button to write to them.
    const account = phone.startsWith("+") ? `;waid=${phone.replace(/\D/g, "")}` : "";
    return `TEL;type=CELL${account}:${escaped(phone)}`;
  });
  return ["BEGIN:VCARD", "VERSION:3.0", `FN:${escaped(name)}`, ...numbers, "END:VCARD"].join("\n");
}
