// A transcript, drawn turn by turn.

import { getFile } from "./api.js";
import { act, byId, clock, element, show } from "./dom.js";

/**
 * @typedef {object} Row
 * @property {number} seq
 * @property {number} at
 * @property {"user" | "bot" | "agent"} from
 * @property {string | null} name
 * @property {string} [sender]
 * @property {string} text
 * @property {string} status
 * @property {string | null} error
 * @property {boolean} [is_edit]
 * @property {Record<string, any>[]} [parts] Each has one field, named after its kind.
 * @property {Record<string, any>} [content] The same.
 *
 * @typedef {{number: number, ending: string, detail: string | null, attempts: number | null}} Turn
 * @typedef {{place: number, turn: Turn | null, rows: Row[]}} Group
 * @typedef {{chat: string, merged?: boolean}} Source The transcript that rows are from.
 */

/** @type {Record<string, string>} */
const ENDINGS = {
  consumed: "answered by",
  unconsumed: "nothing answered",
  handed_off: "left to a person",
  stopped: "stopped by a hook",
  failed: "failed:",
};

/** @param {Element} list @param {Source} source @param {boolean} isGroup @param {Group[]} groups */
export function showTurns(list, source, isGroup, groups) {
  const items = groups.map((group) => ({ source, ...group }));
  show(list, items, ({ turn, rows }) =>
    element(
      "li",
      { className: turn ? `turn ${turn.ending}` : "" },
      turn && element("p", { className: "caption" }, caption(turn, rows)),
      ...rows.map((row) => drawRow(source, isGroup, row)),
    ),
  );
}

/** @param {{from: string, name: string | null, kind: string, text: string}[]} parts */
export function showQueued(parts) {
  // Two may be alike.
  const items = parts.map((part, index) => ({ ...part, index }));
  show(byId("queued"), items, ({ from, name, kind, text }) =>
    element(
      "li",
      { className: `row from-${from}` },
      name && element("bdi", { className: "remark name" }, name),
      element("p", { className: text ? "bubble" : "part", dir: "auto" }, text || kind),
      element("span", { className: "remark" }, "queued"),
    ),
  );
}

/** @param {Turn} turn @param {Row[]} rows */
function caption({ ending, detail, attempts }, rows) {
  const count = rows.filter((row) => row.from === "user").length;
  const facts = [
    rows[0] && clock(rows[0].at),
    count > 1 && `${count} messages`,
    attempts && attempts > 1 && `gave way ${attempts - 1}×`,
    `${ENDINGS[ending] ?? ending} ${detail ?? ""}`.trim(),
  ];
  return facts.filter(Boolean).join(" · ");
}

/** @param {Source} source @param {boolean} isGroup @param {Row} row */
function drawRow(source, isGroup, row) {
  const who = row.from === "user" ? isGroup && (row.name?.trim() || row.sender) : row.name;
  const status = ["taken", "sent"].includes(row.status) ? "" : row.status;
  const remarks = [row.is_edit && "edited", status, row.error].filter(Boolean).join(" · ");
  return element(
    "div",
    { className: `row from-${row.from}`, title: new Date(row.at).toLocaleString() },
    who && element("bdi", { className: "remark name" }, who),
    ...(row.parts ?? []).map((part, index) =>
      drawPart(part, { ...source, seq: row.seq, part: index }),
    ),
    row.text && element("p", { className: "bubble", dir: "auto" }, row.text),
    row.content && drawPart(row.content, {}),
    remarks && element("span", { className: row.error ? "remark problem" : "remark" }, remarks),
  );
}

/** @param {Record<string, any>} part @param {import("./api.js").Query} place */
function drawPart(part, place) {
  const [kind, it] = Object.entries(part)[0] ?? [];
  if (kind === "attachment") return drawFile(it.kind, it.file_name, place);
  /** @param {{label: string}[]} choices */
  const labels = (choices) => choices.map((choice) => choice.label);
  const details = {
    buttons: () => labels(it.buttons),
    list: () => labels(it.rows),
    card: () => [it.title, ...labels(it.buttons)],
    location: () => [it.name, it.address, `${it.latitude}, ${it.longitude}`],
    contact: () => [it.name, ...it.phones],
    poll: () => [it.question, ...it.options],
    tap: () => [it.id],
    media: () => [it.kind, it.file_name],
    reaction: () => [it.emoji],
    edit: () => [],
    delete: () => [],
  }[kind ?? ""];
  const said = details?.() ?? [JSON.stringify(it)];
  const text = [kind, said.filter(Boolean).join(" · ")].filter(Boolean).join(": ");
  return element("p", { className: "part", dir: "auto" }, text);
}

/** @param {string} kind @param {string | undefined} name @param {import("./api.js").Query} place */
function drawFile(kind, name, place) {
  const button = element("button", { type: "button", className: "pill" }, `Show ${name ?? kind}`);
  button.onclick = () =>
    act(button, byId("notice"), async () => {
      const src = URL.createObjectURL(await getFile(place));
      const views = {
        image: () => element("img", { src, alt: name ?? "An image" }),
        video: () => element("video", { src, controls: true }),
        audio: () => element("audio", { src, controls: true }),
        voice: () => element("audio", { src, controls: true }),
      };
      const link = () =>
        element("a", { href: src, download: name ?? kind }, `Save ${name ?? kind}`);
      button.replaceWith((views[/** @type {keyof views} */ (kind)] ?? link)());
    });
  return button;
}
