// `cargo xtask bench-memory`: what the page holds along 5,000 edits, each of which gives another source.
// Its argument is the built site. It fails if anything grows.

import type { CDPSession, Page } from "playwright-core";
import { linkTo } from "../links.js";
import { launchChromium, serveSite, VIEWPORT } from "../server.js";

const ROUNDS = 10;
/** By then every worker has started, the undo history is full, and the browser has optimised the page's scripts. */
const WARM_ROUNDS = 2;
/** The edits of a round, by the button that opens their view. HLSL opens beside the code. */
const ROUND = { Code: 150, Occupancy: 50, Graph: 50, IR: 50, Compare: 50, Sweep: 50, Run: 50, HLSL: 50 };
/** One edit in this many leaves an error. */
const ERROR_EVERY = 5;
/** The share by which a figure may exceed its value after the warm rounds. */
const TOLERANCE = 0.1;
/** Long enough for the views' workers to answer, and for the page's timers to end. */
const SETTLE_MS = 1000;

/** Edits replace its last line. */
const SHADER = `#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float x[]; };
float gain();
void main() {
    float sum = x[gl_LocalInvocationIndex];
    for (uint turn = 0; turn < gl_LocalInvocationIndex % 4; turn++) sum = sin(sum) * gain();
    x[gl_LocalInvocationIndex] = sum;
}
float gain() { return 0.5; }`;

type Sample = Record<string, number>;

const kilobytes = (bytes: number) => Math.round(bytes / 1000);

/** Runs in the page or a worker. Bindings that have loaded their program give its exports again. */
async function wasmBytes(bindings: string): Promise<number> {
  const { default: load } = (await import(bindings)) as { default: () => Promise<{ memory: WebAssembly.Memory }> };
  return (await load()).memory.buffer.byteLength;
}

async function wasmMemories(page: Page): Promise<Sample> {
  const assets = new URL((await page.locator("html").getAttribute("data-assets")) ?? "", page.url());
  const memories: Sample = { "page kB": kilobytes(await page.evaluate(wasmBytes, `${assets.href}page.js`)) };
  for (const worker of page.workers()) {
    const bindings = worker.url().replace("_loader", "");
    const name = `${bindings.slice(assets.href.length, -".js".length)} kB`;
    memories[name] = (memories[name] ?? 0) + kilobytes(await worker.evaluate(wasmBytes, bindings));
  }
  return memories;
}

async function sample(page: Page, devtools: CDPSession): Promise<Sample> {
  await page.waitForTimeout(SETTLE_MS);
  // The first collection has finalisers release what the second then frees.
  await devtools.send("HeapProfiler.collectGarbage");
  await devtools.send("HeapProfiler.collectGarbage");
  const { usedSize } = await devtools.send("Runtime.getHeapUsage");
  const { nodes, jsEventListeners } = await devtools.send("Memory.getDOMCounters");
  return {
    "heap kB": kilobytes(usedSize),
    nodes,
    listeners: jsEventListeners,
    ...(await wasmMemories(page)),
    workers: page.workers().length,
    stored: await page.evaluate(() => Object.entries(localStorage).join().length),
  };
}

/** Runs in the page. It waits for an error, or else for a listing other than this one, and gives the listing. */
function result(earlier: string | null): Promise<string> {
  return new Promise((resolve) => {
    const observer = new MutationObserver(check);
    function check() {
      const listing = document.querySelector(".isa .listing")?.textContent ?? "";
      const isStale = Boolean(document.querySelector(".isa.stale"));
      if (earlier === null ? !isStale : isStale || listing === earlier) return;
      observer.disconnect();
      resolve(listing);
    }
    observer.observe(document.body, { subtree: true, childList: true, characterData: true, attributes: true });
    check();
  });
}

class Typist {
  edits = 0;
  #listing = "";

  constructor(readonly page: Page) {}

  async round(): Promise<void> {
    for (const [view, edits] of Object.entries(ROUND)) {
      await this.#click(view === "HLSL" ? "Code" : view);
      if (view === "Run") await this.page.locator(".run .start").click();
      if (view === "HLSL") await this.#click(view);
      await this.page.getByRole("textbox", { name: /^Shader source/ }).press("ControlOrMeta+End");
      for (let done = 0; done < edits; done++) await this.#edit();
    }
    await this.#click("HLSL");
  }

  #click(name: string): Promise<void> {
    return this.page.getByRole("button", { name, exact: true }).first().click();
  }

  async #edit(): Promise<void> {
    const isError = ++this.edits % ERROR_EVERY === 1;
    await this.page.keyboard.press("Shift+Home");
    await this.page.keyboard.insertText(`float gain() { return ${isError ? "x" : ""}${String(this.edits)}.25; }`);
    this.#listing = await this.page.evaluate(result, isError ? null : this.#listing);
  }
}

const [folder = ""] = process.argv.slice(2);
const site = await serveSite(folder);
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: VIEWPORT, serviceWorkers: "block" });
  await page.goto(site.address + linkTo(SHADER, { comparison: { target: "gfx1201" } }));
  await page.locator(".listing .row").first().waitFor();
  const [typist, devtools] = [new Typist(page), await page.context().newCDPSession(page)];
  const samples = new Map<number, Sample>();
  while (samples.size < ROUNDS) {
    await typist.round();
    samples.set(typist.edits, await sample(page, devtools));
  }
  console.table(Object.fromEntries(samples));
  const [warm = {}, ...later] = [...samples.values()].slice(WARM_ROUNDS - 1);
  for (const [name, value] of Object.entries(warm)) {
    if (later.every((it) => (it[name] ?? 0) <= value * (1 + TOLERANCE))) continue;
    console.log(`GREW: ${name}`);
    process.exitCode = 1;
  }
} finally {
  await browser.close();
  site.close();
}
