// Joins the parts of the page.

import * as composer from "./composer.js";
import { byId } from "./dom.js";
import { follow } from "./feed.js";
import * as frame from "./frame.js";
import { Log } from "./log.js";
import { Outbox } from "./outbox.js";

const connection = byId("connection", HTMLElement);
const log = new Log(({ id, label }, on) => {
  outbox.send({ type: "tap", text: label, button: id, on });
});
const outbox = new Outbox((message, delivery) => log.track(message, delivery));
composer.connect(outbox);

follow({
  onHistory: (page) => log.replace(page),
  onTyping: (isTyping) => log.showTyping(isTyping),
  onMessage(message) {
    log.append(message);
    if (message.from === "bot") frame.tell({ type: "message" });
  },
  onConnection(problem) {
    const status = problem ?? "Online";
    // Setting it again would have it read out again.
    if (connection.textContent !== status) connection.textContent = status;
    connection.classList.toggle("down", problem !== null);
  },
});

function focusComposer() {
  // On a phone, the keyboard would cover the conversation before it has been read.
  if (!matchMedia("(pointer: coarse)").matches) composer.focus();
}

if (frame.isWidget) frame.connect(focusComposer);
else if (parent === window) focusComposer();
