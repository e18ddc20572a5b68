// Lays out the npm package, with the WebAssembly programs of a built site.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { bundle, WASM } from "./bundles.js";

const DOCUMENTS = ["package/package.json", "package/README.md", "package/embed.css", "LICENSE"];
/** The sources whose declarations users see. */
const TYPED = ["browser", "element", "input", "report"];

export async function writePackage(site: string, outdir: string): Promise<void> {
  const assets = readdirSync(site).find((name) => name.startsWith("assets-"));
  if (!assets) throw new Error(`${site} is not a built site`);
  const bindings = join(site, assets);
  rmSync(outdir, { recursive: true, force: true });
  mkdirSync(join(outdir, "types"), { recursive: true });
  for (const path of [...DOCUMENTS, ...Object.values(WASM).map((name) => join(bindings, name))]) {
    copyFileSync(path, join(outdir, basename(path)));
  }
  // The two entries share a chunk, so that `compile` and the element share a worker.
  const browser = ["package/src/browser.ts", "package/src/element.ts"];
  await bundle({ bindings, entryPoints: browser, splitting: true, minify: false, outdir });
  const node = { node: "package/src/node.ts", "node-worker": "package/src/worker/node.ts" };
  await bundle({ bindings, entryPoints: node, platform: "node", minify: false, outdir });

  const declarations = "target/declarations";
  const emit = ["--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--outDir", declarations];
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...emit], { stdio: "inherit" });
  for (const name of TYPED.map((name) => `${name}.d.ts`)) {
    copyFileSync(join(declarations, "package/src", name), join(outdir, "types", name));
  }
}
