// The modules that `site/build/bundles.ts` supplies when it bundles these sources.

/** wasm-bindgen's bindings to `web-ui/src/bin/worker.rs`. */
declare module "built:compiler" {
  export default function load(options: { module_or_path: BufferSource }): Promise<unknown>;
  export function answer(question: string, naga?: (job: Uint8Array) => Uint8Array): string | undefined;
  export function first_answer(): Uint8Array;
}

/** The same for `web-ui/src/bin/naga.rs`. */
declare module "built:naga" {
  export default function load(options: { module_or_path: BufferSource }): Promise<unknown>;
  export function translate(job: Uint8Array): Uint8Array;
}

/** Where the WebAssembly programs are. */
declare module "built:urls" {
  export const compiler: URL, naga: URL;
}

/** The text of `worker/browser.ts`, bundled. */
declare module "built:worker" {
  const text: string;
  export default text;
}

declare module "*.css" {
  const text: string;
  export default text;
}
