// The package's functions, over the client of either platform.

import type { Client } from "./client.js";
import type { File, Input } from "./input.js";
import type { Link, StoredFile } from "./protocol.js";

export const compileWith = (client: Client) => async (input: Input) => client.ask("compile", stored(input));

export const linkWith = (client: Client) => async (input: Input, page: string | URL) =>
  new URL(`#${await client.ask("pack", stored(input))}`, page).href;

const stored = (input: Input): Link => ({ ...input, files: input.files.map(storedFile) });

function storedFile(file: File): StoredFile {
  if (!("bytes" in file)) return file;
  const { bytes, ...choices } = file;
  if (!ArrayBuffer.isView(bytes)) throw new TypeError(`the bytes of ${file.name} must be a Uint8Array`);
  const octets = new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  return { ...choices, base64: base64(octets) };
}

/** Each byte is an argument of one call, and a call may have only so many. */
const BYTES_PER_CALL = 8192;

function base64(octets: Uint8Array): string {
  let text = "";
  for (let start = 0; start < octets.length; start += BYTES_PER_CALL) {
    text += Reflect.apply(String.fromCharCode, undefined, octets.subarray(start, start + BYTES_PER_CALL)) as string;
  }
  return btoa(text);
}
