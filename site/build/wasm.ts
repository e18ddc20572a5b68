// The two things that the build does with the WebAssembly programs.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type * as Compiler from "built:compiler";
import { bundle, WASM } from "./bundles.js";

const HEADER_BYTES = 8;
const CUSTOM_SECTION = 0;

/** Custom sections hold the names of functions, which are a twentieth of the download. */
export function removeCustomSections(path: string): void {
  const module = readFileSync(path);
  const kept = [module.subarray(0, HEADER_BYTES)];
  for (let start = HEADER_BYTES, end; start < module.length; start = end) {
    const [size, next] = readLeb128(module, start + 1);
    end = next + size;
    if (module[start] !== CUSTOM_SECTION) kept.push(module.subarray(start, end));
  }
  writeFileSync(path, Buffer.concat(kept));
}

/** The number, and where it ends. */
function readLeb128(bytes: Buffer, at: number): [number, number] {
  const byte = bytes.readUInt8(at);
  const [rest, end] = byte < 0x80 ? [0, at + 1] : readLeb128(bytes, at + 1);
  return [rest * 0x80 + (byte & 0x7f), end];
}

/** Has the compiler that was just built compile the example with which the page opens. */
export async function writeFirstAnswer(assets: string): Promise<void> {
  const bindings = await bundle({ bindings: assets, entryPoints: ["built:compiler"], write: false });
  const compiler = (await import(`data:text/javascript,${encodeURIComponent(bindings)}`)) as typeof Compiler;
  Object.assign(globalThis, { isWavescopePackage: true });
  await compiler.default({ module_or_path: readFileSync(join(assets, WASM.compiler)) });
  writeFileSync(join(assets, "first-answer.bin"), compiler.first_answer());
}
