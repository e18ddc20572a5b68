// For `cargo xtask bench-features`: times the JS API and the embed in Chromium, as their caller waits for them.
// It gets the npm package's folder, a target and a folder for each size, and prints each row's milliseconds as JSON.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import type * as Package from "../../package/src/browser.js";
import { withPackage } from "./package-page.js";

const ROUNDS = 3;

type Way = "text" | "bytes" | "link" | "embed";
const FEATURES: [title: string, way: Way, file: string][] = [
  ["API: GLSL", "text", "a.comp"],
  ["API: WGSL", "text", "a.wgsl"],
  ["API: SPIR-V", "bytes", "a.spv"],
  ["API: ELF", "bytes", "a.elf"],
  ["API: link", "link", "a.comp"],
  ["Embed, until painted", "embed", "a.comp"],
];

interface Job {
  modules: string[];
  way: Way;
  name: string;
  /** A character for each byte. */
  text: string;
  target: string;
}

/** Runs in the page. */
async function time({ modules, way, name, text, target }: Job): Promise<number> {
  const [{ compile, link }] = (await Promise.all(modules.map((it) => import(it)))) as [typeof Package];
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const file = way === "bytes" ? { name, bytes: Uint8Array.from(text, (it) => it.charCodeAt(0)) } : { name, text };
  document.body.replaceChildren();
  await frame();
  const start = performance.now();
  if (way === "link") {
    await link({ files: [file], target }, location.href);
  } else if (way === "embed") {
    const element = document.createElement("wavescope-shader");
    element.setAttribute("target", target);
    element.setAttribute("stage", "compute");
    element.append(Object.assign(document.createElement("script"), { type: "text/plain", text }));
    document.body.append(element);
    while (!element.shadowRoot?.querySelector(".row, .error")) await frame();
    if (!element.shadowRoot.querySelector(".row")) throw new Error(`the embed does not compile ${name}`);
    await frame();
  } else if ((await compile({ files: [file], target })).shaders.length === 0) {
    throw new Error(`${name} does not compile`);
  }
  return performance.now() - start;
}

const [packageFolder = "", target = "", ...folders] = process.argv.slice(2);
const rows = await withPackage(packageFolder, async (newPage) => {
  const [page, rows] = [await newPage(), [] as [string, number[]][]];
  for (const [title, way, name] of FEATURES) {
    const fastest = [];
    for (const text of folders.map((folder) => readFileSync(join(folder, name), "latin1"))) {
      const [job, times] = [{ modules: ["/browser.js", "/element.js"], way, name, text, target }, [] as number[]];
      while (times.length < ROUNDS) times.push(await page.evaluate(time, job));
      fastest.push(Math.min(...times));
    }
    rows.push([title, fastest]);
  }
  return rows;
});
console.log(JSON.stringify(rows));
