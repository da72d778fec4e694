// What to do about each reason for which WhatsApp closes a socket.

/** @typedef {{action: "restart" | "back_off" | "pair_again" | "halt", why: string}} Verdict */

/** @type {Record<number, Verdict>} */
const VERDICTS = {
  401: { action: "pair_again", why: "the device was logged out, and has to be paired again" },
  403: { action: "halt", why: "WhatsApp refuses this account, which may be banned" },
  405: { action: "halt", why: "WhatsApp refuses this client version: set `web_version`" },
  408: { action: "back_off", why: "the connection was lost or timed out" },
  411: { action: "halt", why: "WhatsApp reports a multi-device mismatch" },
  // Reconnecting would have the two evict each other for ever.
  440: { action: "halt", why: "another process has connected with this login" },
  503: { action: "back_off", why: "WhatsApp is unavailable" },
  515: { action: "restart", why: "WhatsApp asked for a new connection" },
};

/** Baileys calls 500 a bad session, but gives it to any unknown error, so it costs no login. @type {Verdict} */
const OTHERWISE = { action: "back_off", why: "the connection closed" };

/** @param {number | undefined} code @param {boolean} wasPairing @returns {Verdict} */
export function judge(code, wasPairing) {
  const verdict = VERDICTS[code ?? 0] ?? OTHERWISE;
  const why = code === 408 && wasPairing ? "nobody paired a phone in time" : verdict.why;
  return { action: verdict.action, why: code ? `${why} (${code})` : why };
}
