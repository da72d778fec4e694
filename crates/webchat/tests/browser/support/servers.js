// What stands around a bot in production: a reverse proxy, and a site that embeds the widget.

import { once } from "node:events";
import { createServer, request } from "node:http";
import { pipeline } from "node:stream";

async function listen(t, handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return server;
}

/** Serves a bot under `/support`, hiding both that prefix and the public host from it. */
export async function startProxy(t, bot) {
  const server = await listen(t, (incoming, outgoing) => {
    if (!proxy.bot) return outgoing.writeHead(502).end();
    if (!incoming.url.startsWith("/support/")) return outgoing.writeHead(404).end();
    const target = new URL(incoming.url.slice("/support".length), proxy.bot.url);
    const headers = { ...incoming.headers, host: target.host };
    const upstream = request(target, { method: incoming.method, headers, agent: false }, (answer) =>
      pipeline(answer, outgoing.writeHead(answer.statusCode, answer.headers), () => {}),
    );
    incoming.pipe(upstream).on("error", () => outgoing.destroy());
  });
  const proxy = {
    bot,
    url: `http://127.0.0.1:${server.address().port}/support/chat`,
    /** Drops every connection, and answers 502 until `bot` is set again. */
    cut() {
      proxy.bot = null;
      server.closeAllConnections();
    },
  };
  return proxy;
}

/**
 * A shop's page with the widget's tag, under the least policy that the widget needs. Bots are on
 * `127.0.0.1`, so on `localhost` the browser takes the chat for a third party.
 */
export async function startSite(t, host = "localhost") {
  const server = await listen(t, (_, response) => {
    const { origin } = new URL(site.bot.url);
    response.writeHead(200, {
      "content-type": "text/html",
      "content-security-policy": `default-src 'none'; script-src ${origin}; frame-src ${origin}`,
    });
    response.end(`<!doctype html><meta name="viewport" content="width=device-width">
      <h1>Shop</h1><script src="${site.bot.url}/widget.js" async></script>`);
  });
  const site = { bot: null, origin: `http://${host}:${server.address().port}` };
  return site;
}
