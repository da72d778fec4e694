// What a WhatsApp message holds, as text and parts.

import { extractMessageContent, getContentType, toNumber } from "baileys";
import { encode } from "./notes.js";

/** @import { proto } from "baileys" */
/**
 * @typedef {object} Content
 * @property {string} text
 * @property {object[]} parts
 * @property {Record<string, string>} notes
 * @property {proto.IContextInfo} context
 */

/** These have nothing to answer. The encrypted ones, new edits among them, Baileys cannot read. */
const SILENT = new Set([
  "albumMessage",
  "encCommentMessage",
  "encEventResponseMessage",
  "encReactionMessage",
  "fastRatchetKeySenderKeyDistributionMessage",
  "keepInChatMessage",
  "messageHistoryBundle",
  "messageHistoryNotice",
  "pinInChatMessage",
  "placeholderMessage",
  "protocolMessage",
  "secretEncryptedMessage",
  "stickerSyncRmrMessage",
]);

const DEEPEST_FORM = 32;

/** @type {Record<string, string>} */
const FILES = {
  imageMessage: "image",
  videoMessage: "video",
  ptvMessage: "video",
  audioMessage: "audio",
  documentMessage: "document",
  stickerMessage: "sticker",
};

/**
 * @param {proto.IMessage | null | undefined} wrapped
 * @param {string} id the message's id, which is its file's too
 * @returns {Content | undefined}
 */
export function readContent(wrapped, id) {
  const message = extractMessageContent(wrapped);
  const type = getContentType(message);
  if (!message || !type || SILENT.has(type)) return undefined;
  /** @type {any} */
  const body = message[type];
  if (typeof body === "string") {
    return body ? { text: body, parts: [], notes: {}, context: {} } : undefined;
  }
  const text = body.text || body.caption || "";
  const content = { text, parts: [], notes: {}, context: body.contextInfo ?? {} };
  const fileType = FILES[type];
  if (fileType) return { ...content, ...readFile(fileType, body, id) };
  if (type === "extendedTextMessage") return text ? content : undefined;
  return { ...content, parts: [{ unknown: type }], ...readOther(message, content.context) };
}

/** @param {string} type @param {proto.Message.IDocumentMessage & {ptt?: boolean}} file @param {string} id */
function readFile(type, file, id) {
  const size = toNumber(file.fileLength);
  const attachment = {
    kind: file.ptt ? "voice" : type,
    id,
    mime: file.mimetype || undefined,
    file_name: file.fileName || undefined,
    size: Number.isSafeInteger(size) && size > 0 ? size : undefined,
  };
  const whereabouts = { type, path: file.directPath, key: file.mediaKey };
  return { parts: [{ attachment }], notes: { [`file:${id}`]: encode(whereabouts) } };
}

/** @param {proto.IMessage} message @param {proto.IContextInfo} context @returns {Partial<Content>} */
function readOther(message, context) {
  const place = message.locationMessage ?? message.liveLocationMessage;
  if (place) return readPlace(place);

  const cards = message.contactMessage
    ? [message.contactMessage]
    : message.contactsArrayMessage?.contacts;
  if (cards?.length) return { parts: cards.map(readCard) };

  const poll = pollIn(message);
  if (poll) {
    const options = (poll.options ?? []).map((option) => option.optionName ?? "");
    const multiple = poll.selectableOptionsCount !== 1;
    return { parts: [{ poll: { question: poll.name ?? "", options, multiple } }] };
  }

  const order = message.orderMessage;
  if (order) return { text: order.message ?? "", parts: [{ order: { id: order.orderId ?? "" } }] };

  const { buttonsResponseMessage: button, templateButtonReplyMessage: template } = message;
  const row = message.listResponseMessage;
  const id =
    button?.selectedButtonId ?? template?.selectedId ?? row?.singleSelectReply?.selectedRowId;
  if (id) {
    const text = button?.selectedDisplayText ?? template?.selectedDisplayText ?? row?.title ?? "";
    return { text, parts: [{ tap: { id, on: context.stanzaId || undefined } }] };
  }

  const form = message.interactiveResponseMessage?.nativeFlowResponseMessage;
  return form ? readForm(form) : {};
}

/** @param {proto.IMessage} message */
export function pollIn(message) {
  return (
    message.pollCreationMessage ??
    message.pollCreationMessageV2 ??
    message.pollCreationMessageV3 ??
    message.pollCreationMessageV5
  );
}

/** @param {proto.Message.ILocationMessage} place */
function readPlace({ degreesLatitude: latitude, degreesLongitude: longitude, name, address }) {
  if (!Number.isFinite(latitude) || !Number.isFinite(longitude)) return {};
  const location = { latitude, longitude, name: name || undefined, address: address || undefined };
  return { parts: [{ location }] };
}

/** @param {proto.Message.IContactMessage} card */
function readCard({ displayName, vcard }) {
  const lines = (vcard ?? "").matchAll(/^(?:\w+\.)?TEL(?:;[^:\r\n]*)?:(.+)$/gim);
  const phones = [...lines].map((line) => line[1]?.trim());
  return { contact: { name: displayName ?? "", phones, vcard } };
}

/** @param {proto.Message.InteractiveResponseMessage.INativeFlowResponseMessage} form */
function readForm({ name, paramsJson }) {
  try {
    const data = JSON.parse(paramsJson ?? "");
    return isReadable(data, DEEPEST_FORM) ? { parts: [{ form: { name: name ?? "", data } }] } : {};
  } catch {
    return {};
  }
}

/**
 * The bot's parser limits depth, and takes only Unicode. The pipe mends values, but not keys.
 * @param {unknown} value @param {number} depth @returns {boolean}
 */
function isReadable(value, depth) {
  if (typeof value !== "object" || value === null) return true;
  return (
    depth > 0 &&
    Object.entries(value).every(([key, it]) => key.isWellFormed() && isReadable(it, depth - 1))
  );
}
