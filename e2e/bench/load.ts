// `cargo xtask bench-load`: the download and the time to the first listing, for a new visitor to a local server.
// Its argument is the built site. It fails if a bar is missed.

import assert from "node:assert/strict";
import type { BrowserContext } from "playwright-core";
import { downloads, isCompiler, MAX_GZIPPED_BYTES, timeToListing, total } from "../first-view.js";
import { linkTo, scaling } from "../links.js";
import { launchChromium, serveSite, VIEWPORT } from "../server.js";

const VISITS = 9;
const MAX_MS = 1000;
/** Smaller files are counted but not listed. */
const LISTED_BYTES = 5000;

const [folder = ""] = process.argv.slice(2);
const browser = await launchChromium();
const site = await serveSite(folder);

async function asNewVisitor<T>(visit: (context: BrowserContext) => Promise<T>): Promise<T> {
  const context = await browser.newContext({ viewport: VIEWPORT });
  return visit(context).finally(() => context.close());
}

async function measure(title: string, fragment: string, withholds?: (path: string) => boolean) {
  const files = await asNewVisitor((context) => downloads(context, folder, fragment, withholds));
  const times: number[] = [];
  while (times.length < VISITS) {
    times.push(Math.round(await asNewVisitor((context) => timeToListing(context, site.address + fragment))));
  }
  times.sort((a, b) => a - b);
  const [bytes, ms] = [total(files), times[VISITS >> 1] ?? NaN];
  console.log("%s: %d bytes gzipped; first listing after %d ms (%d to %d)", title, bytes, ms, times[0], times.at(-1));
  for (const file of files.filter(({ bytes }) => bytes > LISTED_BYTES)) {
    console.log(`${String(file.bytes).padStart(10)}  ${file.path}`);
  }
  return { bytes, ms };
}

try {
  const first = await measure("The first view", "", isCompiler);
  const link = await measure("A link, which needs the compiler", linkTo(scaling(2)));
  assert.ok(first.bytes <= MAX_GZIPPED_BYTES, "the first view is too large");
  assert.ok(Math.max(first.ms, link.ms) <= MAX_MS, "the first listing is too late");
} finally {
  site.close();
  await browser.close();
}
