import assert from "node:assert/strict";
import { test } from "node:test";
import { startBot } from "./support/bot.js";
import { eventually, hasFocus, noisyPng, openChat, PHONE } from "./support/browser.js";

const visit = async (t, options) => openChat(t, (await startBot(t)).url, options);

async function attach(page, file) {
  const chooser = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: "Send an image" }).click();
  await (await chooser).setFiles(file);
}

const showsImages = (page, ...widths) =>
  eventually(async () => {
    const images = page.locator("#messages img");
    assert.deepEqual(await images.evaluateAll((all) => all.map((it) => it.naturalWidth)), widths);
  });

test("a button sends one tap, even on a double click, and stays marked", async (t) => {
  const { page, say, shows } = await visit(t);
  await say("buttons");
  await page.getByRole("button", { name: "Brass" }).dblclick();
  await shows("buttons", "Which finish would you like?", "Brass", "You chose brass.");

  await page.reload();
  assert.equal(await page.locator("[aria-current]").textContent(), "Brass");
  const link = page.getByRole("link", { name: "Compare" });
  assert.equal(await link.getAttribute("href"), "https://shop.example/finishes");
  assert.equal(await link.getAttribute("rel"), "noopener noreferrer");
});

test("a list shows its descriptions and sends a tap", async (t) => {
  const { page, say, shows } = await visit(t);
  await say("list");
  await page.getByRole("group", { name: "Delivery" }).getByText("Tomorrow, 6.00 GBP").click();
  await shows("list", "How should we send it?", "Express", "You chose express.");
});

test("styles become elements, and only safe links are links", async (t) => {
  const { page, say } = await visit(t);
  await say("md **a _b_** `c` [d](mailto:d@a.example) [e](javascript:f) https://a.example/g.");
  const reply = page.locator(".bot .bubble");
  assert.equal(await reply.locator("strong em").textContent(), "b");
  assert.equal(await reply.locator("code").textContent(), "c");
  const links = await reply.locator("a").evaluateAll((all) => all.map((it) => it.href));
  assert.deepEqual(links, ["mailto:d@a.example", "https://a.example/g"]);
});

test("markup stays text, in messages and in settings", async (t) => {
  const hostile = `</title><img src=x onerror="window.ran=1"><script>window.ran=1</script>{base}`;
  const bot = await startBot(t, { TITLE: hostile, GREETING: hostile });
  const { page, say, shows } = await openChat(t, bot.url);
  await say(hostile);
  await shows(hostile, `You said: ${hostile}`);
  await page.reload();
  await shows(hostile, `You said: ${hostile}`);

  assert.equal(await page.title(), hostile);
  assert.equal(await page.locator("#greeting").textContent(), hostile);
  assert.equal(await page.locator("body :is(img, script)").count(), 0);
  assert.equal(await page.evaluate(() => window.ran), undefined);
});

test("an image goes both ways and is there after a reload", async (t) => {
  const { page } = await visit(t);
  await attach(page, await noisyPng(page, 120, 80));
  await showsImages(page, 120, 120);
  await page.reload();
  await showsImages(page, 120, 120);
});

test("a photo over the upload limit is scaled down", async (t) => {
  const { page } = await visit(t);
  const photo = await noisyPng(page, 2400, 600);
  assert.ok(photo.buffer.length > 3 << 20);
  await attach(page, photo);
  await showsImages(page, 2048, 2048);
});

test("a file that is no image is refused in view, and holds nothing up", async (t) => {
  const { page, say, shows } = await visit(t);
  const buffer = Buffer.from("<script>window.ran = 1</script>");
  await attach(page, { name: "notes.html", mimeType: "text/html", buffer });
  await page.getByRole("alert").getByText("“notes.html” is not an image").waitFor();
  await attach(page, { name: "disguised.png", mimeType: "image/png", buffer });
  await page.locator("#unsent").getByText("Not sent: only PNG, JPEG").waitFor();
  await say("next");
  await shows("next", "You said: next");
});

test("a message that is too long stays in the composer", async (t) => {
  const { page, draft, say } = await visit(t);
  await say("x".repeat(4100));
  await page.getByRole("alert").getByText("Shorten it by 4 ").waitFor();
  assert.equal((await draft.inputValue()).length, 4100);
});

test("the chat can be worked by keyboard alone, and replies are announced", async (t) => {
  const { page, draft, shows } = await visit(t);
  await hasFocus(draft);
  await page.keyboard.type("buttons\n");
  await page.locator("[aria-live=polite]").getByText("Options: Brass, Black, Compare").waitFor();
  // Back past the image button and the link.
  for (let presses = 0; presses < 3; presses++) await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("Enter");
  await shows("buttons", "Which finish would you like?", "Black", "You chose black.");
  await hasFocus(page.getByRole("button", { name: "Black" }));
});

test("Enter does not send with Shift, or while it confirms a composition", async (t) => {
  const { page, draft, shows } = await visit(t);
  await draft.fill("にほん");
  await draft.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await draft.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  await draft.press("Shift+Enter");
  await page.keyboard.type("go\n");
  await shows("にほん\ngo", "You said: にほん\ngo");
});

test("on a phone nothing overflows, and the newest message is in view", async (t) => {
  const { page, draft, shows } = await visit(t, PHONE);
  const word = "w".repeat(900);
  await draft.fill(word);
  await page.getByRole("button", { name: "Send", exact: true }).tap();
  await shows(word, `You said: ${word}`);
  await hasFocus(draft);

  const isWide = (it) => it.scrollWidth > it.clientWidth;
  assert.equal(await page.locator("html").evaluate(isWide), false);
  assert.equal(await page.getByRole("log").evaluate(isWide), false);
  const reply = await page.locator(".bot .bubble").boundingBox();
  const composer = await draft.boundingBox();
  assert.ok(reply.y + reply.height < composer.y);
  assert.ok(composer.y + composer.height <= PHONE.viewport.height);
});
