import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { startBot } from "../../../webchat/tests/browser/support/bot.js";
import {
  eventually,
  hasFocus,
  noisyPng,
  openChat,
  openPage,
  PHONE,
} from "../../../webchat/tests/browser/support/browser.js";

const MARKUP = '<img src=x onerror="document.title=1"><b>bold</b>';

async function visit(t, options, settings) {
  const bot = await startBot(t, settings, "helpdesk");
  const newCustomer = () => openChat(t, new URL("/chat", bot.url).href);
  const page = await openPage(t, bot.url, options);
  return {
    bot,
    page,
    newCustomer,
    customer: await newCustomer(),
    press: (name) => page.getByRole("button", { name }).first().click(),
    waiting: page.getByRole("list", { name: "Chats" }).getByRole("button"),
    reply: page.getByRole("textbox", { name: "Reply", exact: true }),
    /** Waits until the transcript is these groups of texts. */
    shows: (...groups) =>
      eventually(async () => {
        const texts = (items) =>
          items.map((item) => [...item.querySelectorAll(".bubble")].map((it) => it.textContent));
        assert.deepEqual(await page.locator("#turns > li").evaluateAll(texts), groups);
      }),
  };
}

const CALLED = "A person will be with you.";

test("a person sees a chat arrive, reads it, replies and gives it back", async (t) => {
  const desk = await visit(t, {}, { QUIET_WINDOW: "1500ms" });
  const { page, customer, waiting, reply, shows } = desk;
  await page.getByText("Nobody is waiting.").waitFor();
  assert.ok(!page.url().includes("token"), "the token should leave the address bar");

  await customer.say(MARKUP);
  await customer.say("get me a person");
  await waiting.click();
  const request = [MARKUP, "get me a person", CALLED];
  await shows(request);
  assert.match(await page.locator(".caption").textContent(), /2 messages · answered by contains/);
  assert.match(await waiting.textContent(), /<b>bold<\/b>/);
  assert.equal(await page.locator("#chats :is(img, b)").count(), 0);
  assert.equal(await page.title(), "(1) Admin");

  await reply.fill("How can I help? <i>");
  await reply.press("Enter");
  await customer.shows(...request, "How can I help? <i>");
  await customer.say("my lamp");
  await shows(request, ["How can I help? <i>"], ["my lamp"]);
  await page.getByText("left to a person").waitFor();

  await desk.press("Give back to the bot");
  await page.getByText("Nobody is waiting.").waitFor();
  await reply.waitFor({ state: "hidden" });
  await customer.say("thanks");
  await customer.shows(...request, "How can I help? <i>", "my lamp", "thanks", "You said: thanks");

  await desk.press("Quiet window");
  await page.getByText("33% of turns had several messages (1 of 3, in 1 chat).").waitFor();
});

test("on a phone, a person takes a chat over and looks at a photo", async (t) => {
  const { page, customer, press, waiting, reply } = await visit(t, PHONE);
  await customer.page.locator("#picker").setInputFiles(await noisyPng(customer.page, 40, 30));
  await press("All chats");
  await waiting.click();
  await page.getByRole("button", { name: /^Show (image|noise)/ }).click();
  const width = () => page.locator("#turns img").evaluate((image) => image.naturalWidth);
  await eventually(async () => assert.equal(await width(), 40));
  await press("Take over");
  await reply.waitFor();
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
});

test("each chat keeps its own draft, and one that cannot be sent is not lost", async (t) => {
  const { bot, page, customer, newCustomer, press, waiting, reply, shows } = await visit(t);
  await customer.say("first person");
  await waiting.waitFor();
  await (await newCustomer()).say("second person");
  await waiting.nth(0).click();
  await reply.fill("for the first");
  await waiting.nth(1).click();
  await shows(["second person", CALLED]);
  assert.equal(await reply.inputValue(), "");
  await waiting.nth(0).click();
  await shows(["first person", CALLED]);

  assert.equal(await reply.inputValue(), "for the first");

  await bot.kill();
  await reply.press("Enter");
  await press("Dead letters");
  await page.getByText("Perhaps not sent: The bot did not answer.").waitFor();
  assert.match(await page.locator("#unsent").innerText(), /for the first/);
  await page.getByText("Not live: The bot did not answer.").waitFor();
});

test("quick replies go in order and once, though an answer is slow or lost", async (t) => {
  const { page, customer, press, waiting, reply } = await visit(t);
  await customer.say("person");
  await waiting.click();
  let requests = 0;
  await page.route("**/api/send*", async (route) => {
    const number = ++requests;
    if (number === 1) await sleep(700);
    const response = await route.fetch();
    await (number === 2 ? route.abort() : route.fulfill({ response }));
  });
  for (const text of ["one", "two", "three"]) {
    await reply.fill(text);
    await reply.press("Enter");
  }
  await page.getByText("Perhaps not sent").waitFor();
  await customer.shows("person", CALLED, "one", "two");
  await press("Try again");
  await customer.shows("person", CALLED, "one", "two", "three");
  await page.locator("#unsent li").waitFor({ state: "detached" });
});

test("a chat that was merged into the open one is read above it, page by page", async (t) => {
  const { page, customer, press, waiting, shows } = await visit(t);
  // The web chat has one id for each chat, so the merge is staged in the API's answers.
  await page.route("**/api/transcript*", async (route) => {
    const json = await (await route.fetch()).json();
    await route.fulfill({ json: { ...json, chat: { ...json.chat, merged: ["web/bot/old"] } } });
  });
  await page.route("**/api/merged-transcript?chat=web%2Fbot%2Fold*", (route) => {
    const [seq, next] = route.request().url().includes("before=2") ? [1, null] : [2, 2];
    const rows = [{ seq, at: 0, from: "user", text: `old ${seq}`, status: "taken" }];
    return route.fulfill({ json: { groups: [{ place: seq, turn: null, rows }], next } });
  });
  await customer.say("person");
  await waiting.click();
  for (const texts of [["old 2"], ["old 1", "old 2"]]) {
    await press("Show its earlier turns");
    const bubbles = page.locator("#merged .bubble");
    await eventually(async () => assert.deepEqual(await bubbles.allTextContents(), texts));
  }
  await page.getByText("Show its earlier turns").waitFor({ state: "hidden" });
  await shows(["person", CALLED]);
});

test("the keyboard goes from the list to the chat, and from taking it to the reply", async (t) => {
  const { page, customer, press, waiting, reply } = await visit(t);
  await customer.say("hi");
  await press("All chats");
  await waiting.press("Enter");
  await hasFocus(page.getByRole("log"));
  await page.keyboard.press("Shift+Tab");
  await page.keyboard.press("Enter");
  await hasFocus(reply);
});

test("a queued reply is shown, and a merged chat is read afresh", async (t) => {
  const { page, customer, waiting, shows } = await visit(t);
  await customer.say("person");
  await waiting.click();
  await shows(["person", CALLED]);
  await page.route("**/api/transcript*", async (route) => {
    const { chat } = await (await route.fetch()).json();
    const row = { seq: 2, at: 0, from: "bot", status: "sent", text: "the other chat" };
    const groups = [{ place: 2, turn: null, rows: [{ ...row, content: { native: { rows: 3 } } }] }];
    const queued = [{ from: "agent", name: "Support", kind: "text", text: "later" }];
    const handoff = { reason: "", since: 0, until: 2 ** 63 };
    const json = { chat: { ...chat, chat: "webchat/other/id", handoff }, groups, queued, next: 2 };
    await route.fulfill({ json });
  });
  await shows(["the other chat"]);
  assert.match(await page.getByRole("list", { name: "Queued" }).innerText(), /later\s+queued/);
  await page.getByText("with a person until further notice").waitFor();
  await page.unrouteAll({ behavior: "wait" });
});

test("earlier turns load above the newest", async (t) => {
  const { customer, press, waiting, shows } = await visit(t, {}, { QUIET_WINDOW: "0s" });
  const turns = Array.from({ length: 34 }, (_, n) => [`m${n}`, `You said: m${n}`]);
  for (const [text, answer] of turns) {
    await customer.say(text);
    await customer.page.locator("#messages").getByText(answer, { exact: true }).waitFor();
  }
  await press("All chats");
  await waiting.click();
  await shows(...turns.slice(4));
  await press("Show earlier turns");
  await customer.say("more");
  await shows(...turns, ["more", "You said: more"]);
});

test("a dead letter is retried or discarded", async (t) => {
  const { page, customer, press } = await visit(t);
  const apology = "Sorry, something went wrong. Please try again.";
  await press("Dead letters");
  await customer.say("fail");
  await page.getByText("the warehouse did not answer").waitFor();
  await press("Retry");
  await customer.shows("fail", apology, "It worked this time.");
  await page.getByText("Nothing has been given up on.").waitFor();

  await customer.say("fail");
  page.once("dialog", (dialog) => dialog.accept());
  await press("Discard");
  await page.getByText("Nothing has been given up on.").waitFor();
  await customer.shows("fail", apology, "It worked this time.", "fail", apology);
});

test("without the right token the page asks for it", async (t) => {
  const { url } = await startBot(t, {}, "helpdesk");
  const [address, token] = url.split("/#token=");
  const page = await openPage(t, address);
  const enter = async (text) => {
    await page.getByLabel("Token").fill(text);
    await page.keyboard.press("Enter");
  };
  await enter("wrong €");
  await page.getByText("The bot does not know that token.").waitFor();
  await enter(` ${token} `);
  await page.getByText("Nobody is waiting.").waitFor();
  await page.reload();
  await page.getByText("Nobody is waiting.").waitFor();
});
