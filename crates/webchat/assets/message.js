// One message as DOM nodes.

import * as api from "./api.js";
import { element } from "./dom.js";

/** @typedef {(choice: api.TapChoice, on: string) => void} OnTap */

const TAGS = /** @type {const} */ ({
  bold: "strong",
  italic: "em",
  strike: "s",
  code: "code",
  code_block: "pre",
  quote: "blockquote",
});

/** A web address in running text, less the punctuation that follows it. */
const ADDRESS = /(https?:\/\/[^\s<>"]*[^\s<>"'.,:;!?)\]])/;

/**
 * @param {api.Body} message
 * @param {OnTap} onTap
 */
export function render(message, onTap) {
  const { from, agent, image, text, buttons, list } = message;
  const row = element("li", { className: `message ${from}` });
  row.dataset.id = message.id;

  if (agent) row.append(element("span", { className: "agent" }, agent));
  else row.append(element("span", { className: "unseen" }, from === "bot" ? "Bot:" : "You:"));
  if (image) row.append(picture(image));
  if (text.length > 0) {
    const title = new Date(message.at).toLocaleString();
    const nodes = richText(text, from === "bot");
    row.append(element("div", { className: "bubble", dir: "auto", title }, ...nodes));
  }

  /** @param {api.Choice[]} choices */
  const controls = (choices) => choices.map((one) => control(one, (it) => onTap(it, message.id)));
  if (buttons) {
    row.append(element("div", { className: "buttons", role: "group" }, ...controls(buttons)));
  }
  if (list) {
    const group = { className: "list", role: "group", ariaLabel: list.label };
    row.append(element("div", group, element("p", {}, list.label), ...controls(list.rows)));
  }
  return row;
}

/**
 * What a screen reader says when a message arrives.
 * @param {api.Body} message
 */
export function spoken({ agent, image, text, buttons, list }) {
  const words = element("p", {}, ...richText(text, false)).textContent;
  const choices = (buttons ?? list?.rows)?.map(({ label }) => label).join(", ");
  const parts = [agent && `${agent}:`, image && "Image.", words, choices && `Options: ${choices}`];
  return parts.filter(Boolean).join(" ");
}

/**
 * @param {api.RichText} text
 * @param {boolean} linksAddresses
 * @returns {(Node | string)[]}
 */
function richText(text, linksAddresses) {
  return text.flatMap((node) => {
    if (typeof node !== "string") return styled(node, linksAddresses);
    return linksAddresses ? withLinks(node) : [node];
  });
}

/**
 * @param {string} text
 * @returns {(Node | string)[]}
 */
function withLinks(text) {
  return text.split(ADDRESS).map((piece, place) => (place % 2 ? link(piece, piece) : piece));
}

/**
 * @param {api.Styled} node
 * @param {boolean} linksAddresses
 * @returns {Node}
 */
function styled({ style, url = "", children }, linksAddresses) {
  if (style === "link") return link(url, ...richText(children, false));
  const isCode = style === "code" || style === "code_block";
  return element(TAGS[style], {}, ...richText(children, linksAddresses && !isCode));
}

/**
 * @param {string} href The server lets through only http, https, mailto and tel.
 * @param {(Node | string)[]} children
 */
function link(href, ...children) {
  return element("a", { href, target: "_blank", rel: "noopener noreferrer" }, ...children);
}

/**
 * @param {api.Choice} choice
 * @param {(choice: api.TapChoice) => void} onTap
 */
function control(choice, onTap) {
  if ("url" in choice)
    return Object.assign(link(choice.url, choice.label), { className: "choice" });

  const properties = { className: "choice", value: choice.id, dir: "auto" };
  const button = element("button", properties, choice.label);
  if (choice.description) button.append(element("small", {}, choice.description));
  button.addEventListener("click", (event) => {
    // A double click is one choice.
    if (event.detail <= 1) onTap(choice);
  });
  return button;
}

/** @param {NonNullable<api.Body["image"]>} source */
function picture(source) {
  const image = element("img", { className: "picture", alt: "Image" });
  image.addEventListener("error", () => {
    image.alt = "This image could not be loaded";
  });
  if (source instanceof Blob) image.src = URL.createObjectURL(source);
  else if ("url" in source) image.src = source.url;
  else download(source.file, image);
  return image;
}

/**
 * An `img` cannot send the visitor's token, so the bytes are fetched for it.
 * @param {string} file
 * @param {HTMLImageElement} image
 */
async function download(file, image) {
  for (let failures = 0; failures < 6; failures++) {
    try {
      image.src = URL.createObjectURL(await api.image(file));
      return;
    } catch {
      await api.backOff(failures);
    }
  }
  image.dispatchEvent(new Event("error"));
}
