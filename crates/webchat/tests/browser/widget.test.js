import assert from "node:assert/strict";
import { test } from "node:test";
import { startBot } from "./support/bot.js";
import { chatIn, eventually, hasFocus, openPage, PHONE } from "./support/browser.js";
import { startSite } from "./support/servers.js";

async function visitShop(t, { host, ...options } = {}) {
  const site = await startSite(t, host);
  site.bot = await startBot(t, { ALLOW_ORIGIN: site.origin });
  const page = await openPage(t, site.origin, options);
  const launcher = page.getByRole("button", { name: "Open chat" });
  await launcher.waitFor();
  return { page, launcher, chat: chatIn(page.frameLocator("iframe")) };
}

test("the widget keeps its chat across pages of an allowed site, with no cookie", async (t) => {
  const { page, launcher, chat } = await visitShop(t);
  await launcher.click();
  await chat.say("hello");
  await chat.shows("hello", "You said: hello");
  await page.reload();
  await launcher.click();
  await chat.shows("hello", "You said: hello");
  assert.deepEqual(await page.context().cookies(), []);
});

test("a frame that has storage of its own keeps the token from the site", async (t) => {
  const { page, launcher, chat } = await visitShop(t, { host: "127.0.0.1" });
  await launcher.click();
  await chat.say("hello");
  await chat.shows("hello", "You said: hello");
  await page.reload();
  await chat.shows("hello", "You said: hello");
  assert.equal(await page.evaluate(() => localStorage.length), 0);
});

test("on any other site the browser refuses the frame, and nothing shows", async (t) => {
  const [allowed, other] = [await startSite(t), await startSite(t)];
  other.bot = await startBot(t, { ALLOW_ORIGIN: allowed.origin });
  const page = await openPage(t, "about:blank");
  const refusal = page.waitForEvent("console", (line) => line.text().includes("frame-ancestors"));
  await page.goto(other.origin);
  await refusal;
  assert.equal(await page.locator("botmesh-chat button").count(), 1);
  assert.equal(await page.locator("botmesh-chat :visible").count(), 0);
});

test("the keyboard opens and closes the widget, and the focus follows", async (t) => {
  const { page, launcher, chat } = await visitShop(t);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await hasFocus(chat.draft);
  await page.keyboard.type("slow\n");
  await page.keyboard.press("Escape");
  await hasFocus(launcher);
  await page.getByRole("button", { name: "Open chat, 1 unread" }).waitFor();
});

test("on a phone the widget fills the screen and has a way out", async (t) => {
  const { page, launcher, chat } = await visitShop(t, PHONE);
  await launcher.tap();
  await eventually(async () => {
    const panel = await page.getByRole("dialog").boundingBox();
    assert.deepEqual(panel, { x: 0, y: 0, ...PHONE.viewport });
  });
  await chat.page.getByRole("button", { name: "Close chat" }).tap();
  await launcher.waitFor();
  assert.equal(await page.locator("iframe").isVisible(), false);
});
