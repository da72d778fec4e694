// Libraries print, and libsignal prints private keys. None of it may get out.

const nothing = () => {};

/** Silences the console and both output streams, and returns the one way left to write to stdout. */
export function claimStdout() {
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.on("error", () => process.exit(0));
  for (const stream of [process.stdout, process.stderr]) {
    stream.write = (/** @type {unknown[]} */ ...given) => {
      const done = given.at(-1);
      if (typeof done === "function") process.nextTick(done);
      return true;
    };
  }
  for (const [name, method] of Object.entries(console)) {
    if (typeof method === "function" && name !== "Console") Reflect.set(console, name, nothing);
  }
  return (/** @type {string} */ text) => void write(text);
}

/** Baileys logs whole messages and keys, even as errors. */
export const silentLogger = {
  level: "silent",
  child: () => silentLogger,
  trace: nothing,
  debug: nothing,
  info: nothing,
  warn: nothing,
  error: nothing,
};
