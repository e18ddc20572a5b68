// For `cargo xtask bench --browser`: times the compiler in a worker of Chromium, by the worker's own clock.
// It gets the npm package's folder, a target and shaders as arguments, and prints the microseconds as JSON.

import { readFileSync } from "node:fs";
import { basename } from "node:path";
import type { Page } from "playwright-core";
import type * as Package from "../../package/src/browser.js";
import { withPackage } from "./package-page.js";

const REPEAT = 5;
/** A first compile needs a page of its own, so only about this many shaders get one. */
const FIRST_COMPILES = 30;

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

/** Goes through the inputs `passes` times in a page that has compiled nothing, and keeps the last pass. */
async function timeIn(page: Page, inputs: Package.Input[], rounds: number, passes: number): Promise<(number | null)[]> {
  const pass = () => page.evaluate(fastest, { module: "/browser.js", inputs, rounds });
  for (let done = 1; done < passes; done++) await pass();
  const times = await pass();
  await page.close();
  return times;
}

await withPackage(folder, async (newPage) => {
  const step = Math.ceil(all.length / FIRST_COMPILES);
  const first = [];
  for (const [index, input] of all.entries()) {
    first.push(...(index % step ? [null] : await timeIn(await newPage(), [input], 1, 1)));
  }
  console.log(JSON.stringify({ first, warm: await timeIn(await newPage(), all, REPEAT, 2) }));
});
