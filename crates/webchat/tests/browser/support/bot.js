// The `showcase` example, as a real process.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const program = process.env.WEBCHAT_TEST_BOT ?? build();

function build() {
  const options = ["--example", "showcase", "--message-format", "json-render-diagnostics"];
  const output = execFileSync(process.env.CARGO ?? "cargo", ["build", "--quiet", ...options], {
    cwd: fileURLToPath(new URL("../../..", import.meta.url)),
    encoding: "utf8",
    maxBuffer: 1 << 26,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const reports = output.trim().split("\n");
  return reports.map((line) => JSON.parse(line)).findLast((it) => it.executable).executable;
}

/** Starts a bot that is killed when the test ends. */
export async function startBot(t, settings = {}) {
  const env = { LISTEN: "127.0.0.1:0", QUIET_WINDOW: "100ms", ...settings };
  const child = spawn(program, { env, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");
  const kill = () => {
    child.kill("SIGKILL");
    return exited;
  };
  t.after(kill);

  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), exited]);
  const url = String(line).match(/http:\S+/)?.[0];
  if (!url) throw new Error(`the bot did not start: ${line}`);
  return { url, kill };
}
