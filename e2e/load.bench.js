// `cargo xtask bench-load`: the download and the time to the first listing, for a new visitor to a local server.

import assert from "node:assert/strict";
import { chromium } from "playwright-core";
import { downloads, isCompiler, MAX_GZIPPED_BYTES, timeToListing, total } from "./first-view.js";
import { linkTo, scaling } from "./links.js";
import { CHROMIUM_FLAGS, serveSite } from "./server.js";

const VISITS = 9;
const MAX_MS = 1000;

const folder = process.argv[2];
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: CHROMIUM_FLAGS });
const site = await serveSite(folder);

async function asNewVisitor(visit) {
  const context = await browser.newContext({ viewport: { width: 1440, height: 900 } });
  return visit(context).finally(() => context.close());
}

async function measure(title, fragment, withholds) {
  const files = await asNewVisitor((context) => downloads(context, folder, fragment, withholds));
  const times = [];
  while (times.length < VISITS)
    times.push(await asNewVisitor((context) => timeToListing(context, site.address + fragment)));
  const [fastest, median, slowest] = [0, VISITS >> 1, -1].map((at) =>
    Math.round(times.toSorted((a, b) => a - b).at(at)),
  );
  console.log(`${title}: ${total(files)} bytes gzipped; first listing after ${median} ms (${fastest} to ${slowest})`);
  for (const { path, bytes } of files.filter(({ bytes }) => bytes > 5000))
    console.log(`${String(bytes).padStart(10)}  ${path}`);
  return { bytes: total(files), ms: median };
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
