// Chromium, and the chat as a visitor works it.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

const PATIENCE_MS = 15_000;

export const PHONE = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };

const executablePath = process.env.PATH.split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);
assert.ok(executablePath, "the browser tests need `chromium` on PATH");

const browser = await chromium.launch({
  executablePath,
  args: [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--test-third-party-cookie-phaseout",
  ],
});
after(() => browser.close());

/** Opens `url` in a fresh profile. An uncaught error in the page fails the test. */
export async function openPage(t, url, options = {}) {
  const context = await browser.newContext(options);
  context.setDefaultTimeout(PATIENCE_MS);
  const errors = [];
  context.on("weberror", (report) => errors.push(report.error()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  const page = await context.newPage();
  await page.goto(url);
  return page;
}

export async function openChat(t, url, options) {
  return chatIn(await openPage(t, url, options));
}

/** The chat in a page, or in the widget's frame. */
export function chatIn(page) {
  const draft = page.getByRole("textbox", { name: "Message" });
  const bubbles = () => page.locator("#messages .bubble").allTextContents();
  return {
    page,
    draft,
    bubbles,
    async say(text) {
      await draft.fill(text);
      await draft.press("Enter");
    },
    /** Waits until the transcript on screen is exactly these texts. */
    shows: (...texts) => eventually(async () => assert.deepEqual(await bubbles(), texts)),
  };
}

/** Repeats `check` until it stops throwing. */
export async function eventually(check) {
  const deadline = performance.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (performance.now() > deadline) throw error;
      await sleep(25);
    }
  }
}

export function hasFocus(locator) {
  return eventually(async () => {
    const isFocused = (it) => it.getRootNode().activeElement === it && document.hasFocus();
    assert.ok(await locator.evaluate(isFocused), `${locator} should have the focus`);
  });
}

/** A PNG of noise, which does not compress, as Playwright takes a file. */
export async function noisyPng(page, width, height) {
  const draw = (size) => {
    const canvas = Object.assign(document.createElement("canvas"), size);
    const pixels = new ImageData(size.width, size.height);
    pixels.data.set(pixels.data.map((_, place) => (place % 4 === 3 ? 255 : Math.random() * 256)));
    canvas.getContext("2d").putImageData(pixels, 0, 0);
    return canvas.toDataURL().split(",")[1];
  };
  const buffer = Buffer.from(await page.evaluate(draw, { width, height }), "base64");
  return { name: "noise.png", mimeType: "image/png", buffer };
}
