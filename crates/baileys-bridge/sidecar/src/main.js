// The entry point. It takes stdout for the protocol before any library is loaded.

import { describe } from "./failure.js";
import { Pipe } from "./pipe.js";
import { claimStdout } from "./silence.js";

const PROTOCOL = "1.0.0";

const pipe = new Pipe(process.stdin, claimStdout());
process.stdin.on("close", () => process.exit(0));
// Ctrl-C and service managers signal the bot and its children alike, and the bot stops us in order.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});

/** @param {unknown} error */
function crash(error) {
  pipe.tell("fault", { detail: `the sidecar crashed: ${describe(error)}` });
  process.exit(1);
}

process.on("uncaughtException", crash);
// Baileys leaves promises behind when a socket closes, and dying would lose the events that we hold.
process.on("unhandledRejection", (error) => pipe.tell("debug", { detail: describe(error) }));

// A bot that stops while Baileys is still loading has nothing to wait for.
let isStopped = false;
pipe.handlers = {
  ping: async () => {},
  stop: async () => {
    isStopped = true;
  },
};

try {
  const settings = await pipe.call("hello", { protocol: PROTOCOL });
  const { run } = await import("./bridge.js");
  if (!isStopped) await run(pipe, settings);
} catch (error) {
  crash(error);
}
