// Chromium, and a local server with the npm package's files and an empty page, for the scripts that time the package.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { chromium, type Page } from "playwright-core";
import sirv from "sirv";

/** Only an isolated page has a clock that resolves 5 µs. */
const ISOLATION = new Map([
  ["Cross-Origin-Opener-Policy", "same-origin"],
  ["Cross-Origin-Embedder-Policy", "require-corp"],
]);

/** In each page that `newPage` opens, the package is `/browser.js` and the element `/element.js`. */
export async function withPackage<T>(folder: string, work: (newPage: () => Promise<Page>) => Promise<T>): Promise<T> {
  const files = sirv(folder);
  const server = createServer((request, response) => {
    response.setHeaders(ISOLATION);
    files(request, response, () => void response.setHeader("Content-Type", "text/html").end("<!doctype html>"));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking"];
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args });
  try {
    return await work(async () => {
      const page = await browser.newPage();
      await page.goto(`http://127.0.0.1:${String((server.address() as AddressInfo).port)}`);
      return page;
    });
  } finally {
    await browser.close();
    server.close();
  }
}
