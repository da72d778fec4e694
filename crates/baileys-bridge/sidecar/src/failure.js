// Errors as the bot gets them. A library's own message can quote a text or a key, so none is passed on.

/** @typedef {"retry" | "slow_down" | "unavailable" | "outcome_unknown" | Refusal} Kind */
/** @typedef {"invalid" | "unreachable" | "too_large" | "account"} Refusal */

/** An error whose message is ours, and so safe to log. */
export class Failure extends Error {
  /** @param {Kind} kind @param {string} detail */
  constructor(kind, detail) {
    super(detail);
    this.kind = kind;
  }

  toJSON() {
    return { kind: this.kind, detail: this.message };
  }
}

/** @param {any} error @returns {number | undefined} */
export function statusOf(error) {
  // A refused query has WhatsApp's code as its data, under a status of 500.
  return typeof error?.data === "number" ? error.data : error?.output?.statusCode;
}

/** An error's type, code and place in the source. @param {any} error */
export function describe(error) {
  if (error instanceof Failure) return error.message;
  if (!(error instanceof Error)) return "a value that is not an error";
  const code = String(statusOf(error) ?? Reflect.get(error, "code")).match(/^(\d{3}|E[A-Z_]+)$/);
  const frames = error.stack?.replace(error.message, "");
  const place = frames?.match(/^ +at .*\/([\w.-]+\.js:\d+)/m);
  return [error.constructor.name, code?.[0], place && `at ${place[1]}`].filter(Boolean).join(" ");
}

/** @type {Record<number, Kind>} */
const KINDS = {
  400: "invalid",
  401: "unreachable",
  403: "unreachable",
  404: "unreachable",
  406: "invalid",
  408: "outcome_unknown",
  413: "too_large",
  428: "unavailable",
  429: "slow_down",
  463: "account",
};

/** @param {number | undefined} status @param {Kind} otherwise */
export function kindOf(status, otherwise) {
  return KINDS[status ?? 0] ?? otherwise;
}

/** @param {unknown} error */
export function classify(error) {
  if (error instanceof Failure) return error;
  return new Failure(kindOf(statusOf(error), "retry"), `Baileys failed: ${describe(error)}`);
}
