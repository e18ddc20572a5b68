// What the first listing costs a new visitor. The tests check the size, and the benchmark also takes the time.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { serveSite } from "./server.js";

export const MAX_GZIPPED_BYTES = 1_000_000;

/** @returns {Promise<number>} The milliseconds from navigation until a listing has been painted. */
export async function timeToListing(context, address) {
  const page = await context.newPage();
  await page.addInitScript(() => {
    window.painted = new Promise((resolve) => {
      const afterPaint = () => requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
      const observer = new MutationObserver(() => document.querySelector("[data-testid=isa] .row") && afterPaint());
      observer.observe(document, { childList: true, subtree: true });
    });
  });
  await page.goto(address, { waitUntil: "commit" });
  return page.evaluate(() => window.painted);
}

/**
 * The gzipped size of each file that is fetched up to the first listing. Those that `withholds` never arrive.
 * @returns {Promise<{path: string, bytes: number}[]>}
 */
export async function downloads(context, folder, fragment, withholds) {
  const site = await serveSite(folder, { withholds });
  await timeToListing(context, site.address + fragment).finally(site.close);
  const paths = [...new Set(site.requests)].map((path) => path || "index.html");
  return paths.map((path) => ({ path, bytes: gzipSync(readFileSync(join(folder, path))).length }));
}

/** It is asked for once the first listing is there. Withholding it shows that the listing does not need it. */
export const isCompiler = (path) => /\/worker[_.]/.test(path);

/** @param {{bytes: number}[]} files */
export const total = (files) => files.reduce((sum, { bytes }) => sum + bytes, 0);
