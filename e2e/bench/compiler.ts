// For `cargo xtask bench --browser`: times the compiler in a worker of Chromium, by the worker's own clock.
// It gets the npm package's folder, a target and shaders as arguments, and prints the microseconds as JSON.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename } from "node:path";
import { chromium } from "playwright-core";
import sirv from "sirv";
import type * as Package from "../../package/src/browser.js";

const REPEAT = 5;
/** A first compile needs a page of its own, so only about this many shaders get one. */
const FIRST_COMPILES = 30;
/** Only an isolated page has a clock that resolves 5 µs. */
const ISOLATION = new Map([
  ["Cross-Origin-Opener-Policy", "same-origin"],
  ["Cross-Origin-Embedder-Policy", "require-corp"],
]);

interface Job {
  module: string;
  inputs: Package.Input[];
  rounds: number;
}

/** Runs in the page. Gives each input's fastest compile, or null if it has an error. */
async function fastest({ module, inputs, rounds }: Job): Promise<(number | null)[]> {
  const { compile } = (await import(module)) as typeof Package;
  const times = [];
  for (const input of inputs) {
    let least = Infinity;
    for (let round = 0; round < rounds; round++) {
      const report = await compile(input);
      if (report.shaders.length > 0) least = Math.min(least, report.compile_us);
    }
    times.push(Number.isFinite(least) ? least : null);
  }
  return times;
}

const [folder = "", target = "", ...paths] = process.argv.slice(2);
const all = paths.map((path) => ({ target, files: [{ name: basename(path), text: readFileSync(path, "utf8") }] }));
const files = sirv(folder);
const server = createServer((request, response) => {
  response.setHeaders(ISOLATION);
  files(request, response, () => void response.setHeader("Content-Type", "text/html").end());
});
await once(server.listen(0, "127.0.0.1"), "listening");
const origin = `http://127.0.0.1:${String((server.address() as AddressInfo).port)}`;
const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking"];
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args });

/** Goes through the inputs `passes` times in a page that has compiled nothing, and keeps the last pass. */
async function inNewPage(inputs: Package.Input[], rounds: number, passes: number): Promise<(number | null)[]> {
  const page = await browser.newPage();
  await page.goto(origin);
  const pass = () => page.evaluate(fastest, { module: `${origin}/browser.js`, inputs, rounds });
  for (let done = 1; done < passes; done++) await pass();
  const times = await pass();
  await page.close();
  return times;
}

try {
  const step = Math.ceil(all.length / FIRST_COMPILES);
  const first = [];
  for (const [index, input] of all.entries()) first.push(...(index % step ? [null] : await inNewPage([input], 1, 1)));
  console.log(JSON.stringify({ first, warm: await inNewPage(all, REPEAT, 2) }));
} finally {
  await browser.close();
  server.close();
}
