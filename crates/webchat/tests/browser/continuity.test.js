import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startBot } from "./support/bot.js";
import { chatIn, eventually, openChat } from "./support/browser.js";
import { startProxy } from "./support/servers.js";

const folder = mkdtempSync(join(tmpdir(), "webchat-"));
after(() => rmSync(folder, { recursive: true }));

async function visitThroughProxy(t, settings) {
  const bot = await startBot(t, settings);
  const proxy = await startProxy(t, bot);
  return { bot, proxy, ...(await openChat(t, proxy.url)) };
}

test("a chat is the same with or without a trailing slash, under a proxy's prefix", async (t) => {
  const { page, proxy, say, shows } = await visitThroughProxy(t);
  await say("hello");
  await shows("hello", "You said: hello");
  await page.goto(`${proxy.url}/`);
  await shows("hello", "You said: hello");
});

test("a reload shows the newest page, and earlier ones on demand", async (t) => {
  const { page, say, shows } = await openChat(t, (await startBot(t)).url);
  const all = ["count 70", ...Array.from({ length: 70 }, (_, place) => String(place + 1))];
  await say(all[0]);
  await shows(...all);
  await page.reload();
  await shows(...all.slice(-50));

  const older = page.getByRole("button", { name: "Show earlier messages" });
  const oldestShown = page.getByText("21", { exact: true });
  await older.scrollIntoViewIfNeeded();
  const before = await oldestShown.boundingBox();
  await older.click();
  await shows(...all);
  assert.ok(Math.abs((await oldestShown.boundingBox()).y - before.y) < 2, "the view stays put");
  assert.equal(await older.isVisible(), false);
});

test("a reply does not pull the view from a visitor who is reading back", async (t) => {
  const { page, say, bubbles } = await openChat(t, (await startBot(t)).url);
  await say("count 40");
  await eventually(async () => assert.equal((await bubbles()).length, 41));
  await say("slow");
  const reading = page.getByRole("log").getByText("5", { exact: true });
  await reading.scrollIntoViewIfNeeded();
  const latest = page.getByRole("button", { name: "New messages" });
  await latest.waitFor();
  assert.ok((await reading.boundingBox()).y > 0);
  await latest.click();
  await latest.waitFor({ state: "hidden" });
  assert.ok((await reading.boundingBox()).y < 0);
});

test("a dropped connection misses and repeats nothing, in either direction", async (t) => {
  const { page, bot, proxy, say, shows } = await visitThroughProxy(t, { QUIET_WINDOW: "1s" });
  await say("one");
  await shows("one");
  proxy.cut();
  await page.getByRole("status").getByText("Reconnecting").waitFor();
  await say("two");
  await say("three");
  await page.locator("#unsent").getByText("Not sent yet").nth(1).waitFor();
  // The first reply is sent while nobody is listening.
  await sleep(1500);

  proxy.bot = bot;
  await shows("one", "You said: one", "two", "three", "You said: two\nthree");
  assert.equal(await page.getByRole("status").textContent(), "Online");
  assert.equal(await page.locator("#unsent li").count(), 0);
});

test("a message whose answer was lost is retried, and stored once", async (t) => {
  const { page, say, shows } = await openChat(t, (await startBot(t)).url);
  let attempts = 0;
  await page.route("**/api/events", async (route) => {
    if (route.request().postDataJSON().text !== "once" || ++attempts > 1) return route.continue();
    await route.fetch();
    await route.abort();
  });
  await say("once");
  await shows("once", "You said: once");
  await say("next");
  await shows("once", "You said: once", "next", "You said: next");
  assert.equal(attempts, 2);
});

test("an unsent message survives a reload", async (t) => {
  const { page, say, shows } = await openChat(t, (await startBot(t)).url);
  await page.route("**/api/events", (route) => route.abort());
  await say("keep me");
  await page.reload();
  await page.locator("#unsent").getByText("Not sent yet").waitFor();
  await page.unrouteAll();
  await shows("keep me", "You said: keep me");
});

test("a visitor keeps their chat when the bot is killed and started again", async (t) => {
  const settings = { DATABASE: join(folder, "bot.db"), QUIET_WINDOW: "1s" };
  const { bot, proxy, say, shows } = await visitThroughProxy(t, settings);
  await say("before");
  await shows("before");
  await bot.kill();
  proxy.bot = await startBot(t, settings);
  await shows("before", "You said: before");
  await say("after");
  await shows("before", "You said: before", "after", "You said: after");
});

const forgetfulBots = { "its visitors": {}, "its chats": { SECRET: "s".repeat(32) } };

for (const [what, settings] of Object.entries(forgetfulBots)) {
  test(`the page starts afresh with a bot that has forgotten ${what}`, async (t) => {
    const { bot, proxy, say, shows } = await visitThroughProxy(t, settings);
    await say("before");
    await shows("before", "You said: before");
    await bot.kill();
    proxy.bot = await startBot(t, settings);
    await shows();
    await say("after");
    await shows("after", "You said: after");
  });
}

test("one visitor's tabs share a chat, and another visitor sees none of it", async (t) => {
  const { url } = await startBot(t);
  const [first, stranger] = [await openChat(t, url), await openChat(t, url)];
  const second = chatIn(await first.page.context().newPage());
  await second.page.goto(url);
  await first.say("mine");
  await stranger.say("theirs");
  await second.shows("mine", "You said: mine");
  await stranger.shows("theirs", "You said: theirs");
  await first.shows("mine", "You said: mine");
});
