// `cargo xtask bench-page`: the time from a key to the painted listing, the longest task with a huge shader, and
// the time to run a shader. Its arguments are the built site and any folder of shaders. It fails if a bar is missed.

import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { basename, join } from "node:path";
import { type Browser, chromium, type Page } from "playwright-core";
import sirv from "sirv";

const BARS_MS = { median: 16, tail: 50, task: 50, run: 1000 };
const RUN_INSTRUCTIONS = 300;
const HUGE_INSTRUCTIONS = 15_000;
/** Keys come about this far apart. It is no multiple of a frame, so they fall on every part of one. */
const TYPING_MS = 71;
/** Long enough for a view of the huge shader to follow an edit. */
const ANALYSIS_MS = 5000;

interface Sample {
  /** From the key's time stamp to the change in the document, and to the end of the frame that draws it. */
  updated: number;
  painted: number;
}

declare global {
  interface Window {
    nextSample: Promise<Sample | undefined>;
  }
}

/** Runs in the page. The result has arrived when the code's hash or the listing's line numbers change. */
function awaitResult(patienceMs: number): void {
  const hash = document.querySelector('[title="Code hash"]');
  const listing = document.querySelector(".listing");
  if (!hash || !listing) throw new Error("the page shows no result");
  window.nextSample = new Promise((resolve) => {
    let pressed = 0;
    addEventListener("keydown", ({ timeStamp }) => (pressed = timeStamp), { capture: true, once: true });
    const observer = new MutationObserver(() => {
      observer.disconnect();
      const updated = performance.now() - pressed;
      // A message that is posted as a frame begins is handled once the frame has been painted.
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => {
        resolve({ updated, painted: performance.now() - pressed });
      };
      requestAnimationFrame(() => {
        port2.postMessage(null);
      });
    });
    observer.observe(hash, { subtree: true, characterData: true, childList: true });
    observer.observe(listing, { subtree: true, attributeFilter: ["data-text"] });
    setTimeout(() => {
      observer.disconnect();
      resolve(undefined);
    }, patienceMs);
  });
}

/** Nothing, if the key did not change the listing. */
async function press(page: Page, key: string, patienceMs: number): Promise<Sample | undefined> {
  await page.evaluate(awaitResult, patienceMs);
  await page.waitForTimeout(TYPING_MS);
  await page.keyboard.press(key);
  return page.evaluate(() => window.nextSample);
}

/** Opens a shader in place of the last, and tells whether it compiles. */
async function open(page: Page, name: string, text: string): Promise<boolean> {
  await page
    .locator(".tabs .shown")
    .getByRole("button", { name: /^Close/ })
    .click();
  await page.locator(".isa.stale").waitFor();
  await page.getByRole("button", { name: "Discard" }).last().click();
  await page
    .locator("input[type=file]")
    .first()
    .setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
  await page.locator(".tabs .shown", { hasText: name }).waitFor();
  await page.locator(".isa:not(.stale), .tabs .shown .badge.error").first().waitFor();
  const compiles = await page.locator(".isa:not(.stale)").isVisible();
  await page.getByRole("button", { name: "Close untitled" }).click();
  return compiles;
}

/** Puts the cursor at an offset in the text, with the editor's own command for going to a line and column. */
async function moveTo(page: Page, text: string, offset: number): Promise<void> {
  const lines = text.slice(0, offset).split("\n");
  await page.getByRole("textbox", { name: /^Shader source/ }).press("ControlOrMeta+Alt+g");
  await page.locator("#editor input").fill(`${String(lines.length)}:${String(lines.at(-1)?.length)}`);
  await page.keyboard.press("Enter");
}

/** Two kinds of key, each then taken back: a new line above all code, and a digit in the last number with a point. */
async function edit(page: Page, text: string, patienceMs: number): Promise<(Sample | undefined)[]> {
  const code = text.replace(/\/\/.*|\/\*[^]*?\*\//g, (comment) => comment.replace(/./g, " "));
  const point = [...code.matchAll(/(?<=\d\.)\d/g)].at(-1)?.index;
  const samples: (Sample | undefined)[] = [];
  for (const [offset, key] of [[0, "Enter"] as const, [point, "7"] as const]) {
    if (offset === undefined) continue;
    await moveTo(page, text, offset);
    samples.push(await press(page, key, patienceMs), await press(page, "Backspace", patienceMs));
  }
  return samples;
}

function percentile(values: number[], share: number): number {
  return [...values].sort((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? NaN;
}

function report(what: string, ms: number, bar?: number): void {
  const isMissed = bar !== undefined && !(ms <= bar);
  console.log(`  ${what}: ${ms.toFixed(1)} ms${bar ? ` (at most ${String(bar)})` : ""}${isMissed ? " MISSED" : ""}`);
  if (isMissed) process.exitCode = 1;
}

async function typing(page: Page, folder: string): Promise<void> {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).sort();
  const shaders = names.filter((name) => /\.(vert|tesc|tese|geom|frag|comp)$/.test(name));
  const keys: (Sample | undefined)[] = [];
  let compiled = 0;
  for (const name of shaders) {
    const text = readFileSync(join(folder, name), "utf8").replaceAll("\r\n", "\n");
    if (!(await open(page, basename(name), text))) continue;
    compiled += 1;
    keys.push(...(await edit(page, text, 1000)));
  }
  const samples = keys.filter((sample) => sample !== undefined);
  console.log(
    `${String(samples.length)} keys in the ${String(compiled)} of ${String(shaders.length)} shaders that compile alone`,
  );
  console.log(`  ${String(keys.length - samples.length)} more keys changed no listing within a second`);
  const painted = samples.map((sample) => sample.painted);
  report(
    "key to updated document, median",
    percentile(
      samples.map((sample) => sample.updated),
      0.5,
    ),
  );
  report("key to painted listing, median", percentile(painted, 0.5), BARS_MS.median);
  report("key to painted listing, 95th percentile", percentile(painted, 0.95), BARS_MS.tail);
}

/** Arithmetic, loads and branches, on 2,200 lines. */
function hugeShader(): string {
  const step = (at: number) => `
    color = sin(color.yzwx) * ${String(at)}.5 + color;
    if (color.x > ${String(at)}.0) {
        color += textureLod(image, color.zw, 0.0);
    }`;
  return `#version 450
layout(binding = 0) uniform sampler2D image;
layout(location = 0) in vec4 start;
layout(location = 0) out vec4 color;
void main() {
    color = start;${Array.from({ length: 550 }, (_, at) => step(at + 1)).join("")}
    color *= 0.5;
}
`;
}

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  args?: { name?: string };
  /** In microseconds, by the clock and on the CPU. */
  dur?: number;
  tdur?: number;
}

async function longestTask(browser: Browser, page: Page, what: string, act: () => Promise<unknown>): Promise<void> {
  await browser.startTracing(page, { categories: ["toplevel", "__metadata"] });
  await act();
  const { traceEvents } = JSON.parse((await browser.stopTracing()).toString()) as { traceEvents: TraceEvent[] };
  const threads = traceEvents.filter((event) => event.args?.name === "CrRendererMain");
  const tasks = traceEvents.filter(
    ({ pid, tid, dur }) => dur && threads.some((it) => it.pid === pid && it.tid === tid),
  );
  const longest = (time: "dur" | "tdur") =>
    percentile(
      tasks.map((task) => task[time] ?? 0),
      1,
    ) / 1000;
  report(
    `longest task in ${what}, which took ${longest("tdur").toFixed(1)} ms of CPU time`,
    longest("dur"),
    BARS_MS.task,
  );
}

async function huge(browser: Browser, page: Page): Promise<void> {
  const text = hugeShader();
  await open(page, "huge.frag", text);
  const instructions = Number(await page.locator('[data-statistic="instructions"]').textContent());
  if (instructions < HUGE_INSTRUCTIONS)
    throw new Error(`the huge shader has only ${String(instructions)} instructions`);
  console.log(`A shader of ${String(instructions)} instructions`);
  await longestTask(browser, page, "typing", async () => {
    for (let round = 0; round < 3; round++) await edit(page, text, 20_000);
    await page.keyboard.type("1234567890", { delay: TYPING_MS });
    await page.waitForTimeout(ANALYSIS_MS);
  });
  await longestTask(browser, page, "scrolling", async () => {
    for (const pane of [".listing", "#editor"]) {
      await page.locator(pane).hover();
      for (const pixels of [120, 120, 120, 4000, -900, 30_000, -20_000].flatMap((it) => [it, it, it, it])) {
        await page.mouse.wheel(0, pixels);
        await page.waitForTimeout(20);
      }
    }
  });
  await page.getByRole("button", { name: "Pin", exact: true }).click();
  for (const view of ["Occupancy", "Graph", "IR", "Compare", "Sweep"]) {
    await longestTask(browser, page, `typing beside ${view}`, async () => {
      await page.getByRole("navigation", { name: "Views" }).getByRole("button", { name: view }).click();
      await page.locator(".chart, .block, #pass, .pair, .sweep td").first().waitFor();
      await moveTo(page, text, text.indexOf("1.5"));
      await page.keyboard.type("1");
      await page.waitForTimeout(ANALYSIS_MS);
    });
  }
}

/** Two filtered samples, then float arithmetic and transcendentals, with no branch. */
function litShader(): string {
  const light = (at: number) => `
    to = normalize(vec3(${String(at)}.5 - 8.0 * uv, 1.0));
    color.rgb += albedo * max(dot(normal, to), 0.0) * 0.1 + pow(max(reflect(-to, normal).z, 0.0), 24.0);`;
  return `#version 450
layout(binding = 0) uniform sampler2D albedo_map;
layout(binding = 1) uniform sampler2D normal_map;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
    vec3 albedo = texture(albedo_map, 1.5 * uv).rgb, to;
    vec3 normal = normalize(2.0 * texture(normal_map, 1.5 * uv).xyz - 1.0);
    color = vec4(0.0, 0.0, 0.0, 1.0);${Array.from({ length: 9 }, (_, at) => light(at)).join("")}
}
`;
}

/** Runs in the page: from a click on Run to the frame that paints the new picture. */
function timeRun(): Promise<number> {
  const [button, status] = [".run .start", '[data-testid="run-status"]'].map((it) =>
    document.querySelector<HTMLElement>(it),
  );
  if (!button || !status) throw new Error("the page shows no Run view");
  return new Promise((resolve) => {
    const start = performance.now();
    new MutationObserver(() => {
      if (!status.textContent.includes("instructions in")) return;
      requestAnimationFrame(() => {
        resolve(performance.now() - start);
      });
    }).observe(status, { subtree: true, characterData: true, childList: true });
    button.click();
  });
}

/** The worker has been loaded, as opening the view does that, but has run nothing. */
async function running(page: Page): Promise<void> {
  const views = page.getByRole("navigation", { name: "Views" });
  const show = (name: string) => views.getByRole("button", { name }).click();
  await open(page, "lit.frag", litShader());
  await show("Run");
  await page.getByRole("combobox", { name: "normal_map" }).waitFor();
  const ms = await page.evaluate(timeRun);
  const status = await page.getByTestId("run-status").textContent();
  await show("Code");
  const instructions = Number(await page.locator('[data-statistic="instructions"]').textContent());
  if (instructions < RUN_INSTRUCTIONS)
    throw new Error(`the shader to run has only ${String(instructions)} instructions`);
  console.log(`256 by 256 pixels of a shader of ${String(instructions)} instructions: ${status ?? ""}`);
  report("first click on Run to painted picture", ms, BARS_MS.run);
}

const [site = "", folder] = process.argv.slice(2);
const server = createServer(sirv(site));
await once(server.listen(0, "127.0.0.1"), "listening");
const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking"];
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args });
try {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(`http://127.0.0.1:${String((server.address() as AddressInfo).port)}/`);
  page.setDefaultTimeout(120_000);
  await page.locator(".listing .row").first().waitFor();
  await running(page);
  if (folder) {
    await typing(page, folder);
    await huge(browser, page);
  }
} finally {
  await browser.close();
  server.close();
}
