// Turns what Trunk has built into the site: the hashed folder, the embed, the manual and the service worker.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Release } from "../service-worker/release.js";
import { bundle } from "./bundles.js";
import { digest, filesIn, folderHash } from "./files.js";
import { removeCustomSections, writeFirstAnswer } from "./wasm.js";

const PAGE = "index.html";
/** What keeps its address from one release to the next. */
const FIXED = [PAGE, "embed.html", "icon.svg"];

export async function finishSite(site: string, isRelease: boolean): Promise<void> {
  const assets = await gatherAssets(site, isRelease);
  const bindings = join(site, assets);
  await bundle({ bindings, wasmFolder: `./${assets}`, entryPoints: ["site/embed.ts", "site/frame.ts"], outdir: site });
  copyFileSync("package/embed.css", join(site, "embed.css"));
  execFileSync("mdbook", ["build", "--dest-dir", resolve(site, "manual")], {
    stdio: "inherit",
    env: { ...process.env, MDBOOK_LOG: "warn" },
  });
  const define = { RELEASE: JSON.stringify(describe(site, assets)) };
  const outfile = join(site, "service-worker.js");
  await bundle({ bindings, entryPoints: ["site/service-worker/main.ts"], format: "iife", define, outfile });
}

/** Moves the files that depend on each other to a folder that is named by their hash, and returns its name. */
async function gatherAssets(site: string, isRelease: boolean): Promise<string> {
  const built = readdirSync(site).filter((name) => !FIXED.includes(name));
  const folder = join(site, "assets");
  mkdirSync(folder);
  for (const name of built) {
    renameSync(join(site, name), join(folder, name));
    if (isRelease && name.endsWith(".wasm")) removeCustomSections(join(folder, name));
  }
  await writeFirstAnswer(folder);

  const names = readdirSync(folder);
  const assets = `assets-${folderHash(folder)}/`;
  renameSync(folder, join(site, assets));
  const relocate = (whole: string, start: string, name: string) =>
    names.includes(name) ? start + assets + name : whole;
  const html = readFileSync(join(site, PAGE), "utf8").replace(/(["'](?:\.?\/)?)([\w.-]+)/g, relocate);
  writeFileSync(join(site, PAGE), html.replace('data-assets="./"', `data-assets="./${assets}"`));
  return assets;
}

function describe(site: string, assets: string): Release {
  // Many servers hide files whose names start with a dot.
  const paths = filesIn(site).filter((path) => !/(^|\/)\./.test(path));
  const files = paths.map((path) => ({
    path,
    integrity: path.startsWith(assets) ? digest(join(site, path)) : undefined,
  }));
  return { id: folderHash(site), assets, files, entries: [PAGE, "embed.js"] };
}
