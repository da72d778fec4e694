// Files cross the pipe in pieces, each asked for or confirmed, so they never hold up other traffic.

import { createDecipheriv, createHmac } from "node:crypto";
import { Readable } from "node:stream";
import { getMediaKeys } from "baileys";
import { Failure } from "./failure.js";

/** @import { Bridge } from "./bridge.js" */

const MAC_BYTES = 10;

/** A file that the bot is sending. @param {Bridge} bridge @param {number} transfer */
export function upload({ pipe }, transfer) {
  async function* pieces() {
    for (;;) {
      const piece = await pipe.call("read", { transfer });
      if (!piece) return;
      yield Buffer.from(piece, "base64");
    }
  }
  return Readable.from(pieces(), { objectMode: false });
}

/**
 * Baileys' own download goes to whichever host the sender names, and checks no signature.
 * @param {Bridge} bridge @param {{chat: string, file: string, transfer: number}} request
 */
export async function download({ pipe, notes, people, network }, { chat, file, transfer }) {
  const note = await notes.find(await people.ids(chat), `file:${file}`);
  // Anything but a slash would lengthen the host's name.
  if (!note?.key || !note.path?.startsWith("/")) {
    throw new Failure("invalid", "this chat has no such file");
  }
  const { iv, cipherKey, macKey = "" } = await getMediaKeys(note.key, note.type);
  const decipher = createDecipheriv("aes-256-cbc", cipherKey, iv);
  const mac = createHmac("sha256", macKey).update(iv);
  const write = (/** @type {Buffer} */ piece) =>
    pipe.call("write", { transfer, piece: piece.toString("base64") });

  let tail = Buffer.alloc(0);
  for await (const chunk of await network.fetchFile(note.path)) {
    const bytes = Buffer.concat([tail, chunk]);
    const sealed = bytes.subarray(0, -MAC_BYTES);
    tail = bytes.subarray(sealed.length);
    mac.update(sealed);
    await write(decipher.update(sealed));
  }
  if (!mac.digest().subarray(0, MAC_BYTES).equals(tail)) {
    throw new Failure("invalid", "the file does not match its signature");
  }
  await write(decipher.final());
}
