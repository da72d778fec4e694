// Makes a chosen picture fit to upload.

const ACCEPTED = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const LONGEST_SIDE = 2048;

/**
 * Redraws a picture that is too large, or of another format, as a smaller JPEG. Rejects if the
 * browser cannot read it.
 *
 * @param {Blob} file
 * @param {number} maxBytes
 * @returns {Promise<Blob>}
 */
export async function fit(file, maxBytes) {
  if (ACCEPTED.includes(file.type) && file.size <= maxBytes) return file;

  const bitmap = await createImageBitmap(file);
  const scale = Math.min(1, LONGEST_SIDE / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [Math.ceil(bitmap.width * scale), Math.ceil(bitmap.height * scale)];
  const canvas = new OffscreenCanvas(width, height);
  const context = canvas.getContext("2d");
  if (!context) throw new Error("the browser cannot draw");
  // JPEG would turn transparency black.
  context.fillStyle = "#fff";
  context.fillRect(0, 0, width, height);
  context.drawImage(bitmap, 0, 0, width, height);
  bitmap.close();
  return canvas.convertToBlob({ type: "image/jpeg", quality: 0.82 });
}
