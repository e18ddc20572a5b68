// What the tests and the benchmarks start: Chromium, and a static server on loopback that notes what it is asked for.

import { once } from "node:events";
import { createServer } from "node:http";
import { chromium } from "playwright-core";
import sirv from "sirv";

/** A site is served from this folder alone, so any address that is not relative fails every test. */
const FOLDER = "/some/sub-folder/";
const CHROMIUM_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"];
export const VIEWPORT = { width: 1440, height: 900 };

export const launchChromium = () => chromium.launch({ executablePath: process.env.CHROMIUM, args: CHROMIUM_FLAGS });

/** @param {import("node:http").RequestListener} handle */
export async function listen(handle) {
  const server = createServer(handle);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** `folder` may be changed while it serves. Paths that `withholds` get no answer, and are not noted. */
export async function serveSite(folder, { headers = {}, withholds = () => false } = {}) {
  const site = { folder, requests: [] };
  const { origin, close } = await listen((request, response) => {
    if (!request.url.startsWith(FOLDER)) return response.writeHead(404).end();
    const path = request.url.slice(FOLDER.length);
    if (withholds(path)) return;
    site.requests.push(path);
    request.url = `/${path}`;
    const setHeaders = () => response.setHeaders(new Map(Object.entries(headers)));
    sirv(site.folder, { dev: true, setHeaders })(request, response);
  });
  return Object.assign(site, { origin, close, address: origin + FOLDER });
}
