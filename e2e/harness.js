// What the browser tests share: the built site on loopback, Chromium, and the `wavescope` command as the oracle.
// `cargo xtask test browser` builds them and sets the variables.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { launchChromium, serveSite, VIEWPORT } from "./server.js";

export const setting = (name) => process.env[name] ?? assert.fail(`${name} is not set; run \`cargo xtask test browser\``);

const PATIENCE_MS = 30_000;

export const EXAMPLES = join(import.meta.dirname, "../static/examples");
export const example = (name) => readFileSync(join(EXAMPLES, name), "utf8");

let server, browser, scratch;

before(async () => {
  server = await serveSite(setting("WAVESCOPE_SITE"));
  browser = await launchChromium();
  scratch = mkdtempSync(join(tmpdir(), "wavescope-e2e-"));
});

after(async () => {
  await browser?.close();
  server?.close();
  if (scratch) rmSync(scratch, { recursive: true });
});

export const siteAddress = () => server.address;

/** A browser profile for one test. It has no service worker unless asked, since one would answer in place of routes. */
export async function newContext(t, options) {
  const permissions = ["clipboard-read", "clipboard-write"];
  const context = await browser.newContext({ viewport: VIEWPORT, permissions, serviceWorkers: "block", ...options });
  t.after(() => context.close());
  context.setDefaultTimeout(PATIENCE_MS);
  return context;
}

/**
 * A test with a fresh page. It also fails if the page throws, or asks for anything outside the site's folder.
 * `prepare` runs before the page loads; the other options are those of a browser context.
 */
export function pageTest(name, body, { prepare, errorsExpected = false, ...options } = {}) {
  test(name, async (t) => {
    const context = await newContext(t, options);
    const address = siteAddress();
    const faults = [];
    const isOwn = (url) => url.startsWith(address) || url.startsWith(`blob:${server.origin}/`);
    context.on("request", (request) => isOwn(request.url()) || faults.push(request.url()));
    const page = await context.newPage();
    page.on("pageerror", (error) => errorsExpected || faults.push(error.message));
    await prepare?.(page);
    await page.goto(address);
    await body(page);
    assert.deepEqual(faults, []);
  });
}

/** Repeats a check until it passes, since results arrive from the worker in their own time. */
export async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(25)) {
    try {
      return await check();
    } catch {
      // Only the last failure is reported.
    }
  }
  return check();
}

/** The path of a file in a folder that lasts as long as the tests. */
export function scratchFile(name, contents = "") {
  writeFileSync(join(scratch, name), contents);
  return join(scratch, name);
}

export function output(...args) {
  const { status, stdout, stderr } = spawnSync(setting("WAVESCOPE"), args, { encoding: "utf8", maxBuffer: 1 << 28 });
  assert.equal(status, 0, `wavescope ${args.join(" ")}: ${stderr || stdout}`);
  return stdout;
}

/** What the command prints as JSON. */
export const wavescope = (...args) => JSON.parse(output(...args, "--format=json"));

export function commandView(name, contents, language) {
  return output(scratchFile(name, contents), "--target=gfx1100", `--print=${language}`);
}

/** The binary of an example. */
export function spirvOf(name) {
  const binary = scratchFile(`${name}.spv`);
  wavescope(scratchFile(name, example(name)), "--target=gfx1030", `--emit-spirv=${binary}`);
  return readFileSync(binary);
}

export function commandShader(name, contents, ...args) {
  return wavescope(scratchFile(name, contents), ...args).shaders[0];
}
