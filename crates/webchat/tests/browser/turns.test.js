import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startBot } from "./support/bot.js";
import { openChat } from "./support/browser.js";

const visit = async (t, window) => openChat(t, (await startBot(t, { QUIET_WINDOW: window })).url);

test("a burst gets one reply", async (t) => {
  const { page, shows } = await visit(t, "2s");
  const burst = ["hi i need to cancel", "order 48812", "actually only the lamp"];
  for (const text of burst) {
    await page.keyboard.type(`${text}\n`);
    await sleep(300);
  }
  await shows(...burst, `You said: ${burst.join("\n")}`);
});

test("typing holds the turn open past the quiet window", async (t) => {
  const { page, shows } = await visit(t, "2s");
  await page.keyboard.type("first\n");
  await page.keyboard.type("slowly, slowly\n", { delay: 250 });
  await shows("first", "slowly, slowly", "You said: first\nslowly, slowly");
});

const waysToStop = {
  "clearing the draft": async ({ draft }) => {
    await draft.press("x");
    await draft.press("Backspace");
  },
  "leaving the composer": ({ page }) => page.getByRole("heading").click(),
  "leaving the page": ({ page }) => page.reload(),
};

for (const [name, stop] of Object.entries(waysToStop)) {
  test(`${name} ends the turn early`, async (t) => {
    const chat = await visit(t, "9s");
    await chat.say("done");
    await chat.shows("done");
    const start = performance.now();
    await stop(chat);
    await chat.shows("done", "You said: done");
    assert.ok(performance.now() - start < 5000);
  });
}

test("leaving the composer with a draft in it does not end the turn", async (t) => {
  const { page, draft, say, shows } = await visit(t, "3s");
  await say("one");
  await draft.fill("two");
  await page.getByRole("heading").click();
  await sleep(500);
  await draft.press("Enter");
  await shows("one", "two", "You said: one\ntwo");
});

test("the bot is seen typing until it replies", async (t) => {
  const { page, say, shows } = await visit(t, "100ms");
  const dots = page.getByRole("img", { name: "Typing" });
  await say("slow");
  await dots.waitFor();
  await shows("slow", "Sorry to keep you waiting.");
  assert.equal(await dots.isVisible(), false);
});
