// Bundles TypeScript with esbuild, and supplies the `built:` modules that `package/src/modules.d.ts` declares.

import { build, type BuildOptions, type Plugin } from "esbuild";
import { resolve } from "node:path";

export const WASM = { compiler: "worker_bg.wasm", naga: "naga_bg.wasm" };

export interface Bundle extends BuildOptions {
  /** The folder with wasm-bindgen's output. */
  bindings: string;
  /** Where the bundle will find the WebAssembly files, from its own address. */
  wasmFolder?: string;
}

export async function bundle({ bindings, wasmFolder = "./", ...options }: Bundle): Promise<string> {
  const { outputFiles } = await build({
    bundle: true,
    format: "esm",
    target: "es2022",
    minify: true,
    logLevel: "warning",
    loader: { ".css": "text" },
    plugins: [builtModules(bindings, wasmFolder)],
    ...options,
  });
  return outputFiles?.[0]?.text ?? "";
}

function builtModules(bindings: string, wasmFolder: string): Plugin {
  // In this form, other bundlers see the files and copy them.
  const urls = Object.entries(WASM).map(
    ([name, file]) => `export const ${name} = new URL("${wasmFolder}${file}", import.meta.url);`,
  );
  const entryPoints = ["package/src/worker/browser.ts"];
  // The bindings read their own address only when they are not given the program.
  const define = { "import.meta.url": "undefined" };
  const worker = () => bundle({ bindings, entryPoints, format: "iife", define, write: false });
  return {
    name: "built",
    setup(plugin) {
      plugin.onResolve({ filter: /^built:compiler$/ }, () => ({ path: resolve(bindings, "worker.js") }));
      plugin.onResolve({ filter: /^built:naga$/ }, () => ({ path: resolve(bindings, "naga.js") }));
      plugin.onResolve({ filter: /^built:/ }, ({ path }) => ({ path, namespace: "built" }));
      plugin.onLoad({ filter: /^built:urls$/, namespace: "built" }, () => ({ contents: urls.join("\n") }));
      plugin.onLoad({ filter: /^built:worker$/, namespace: "built" }, async () => ({
        contents: await worker(),
        loader: "text",
      }));
    },
  };
}
