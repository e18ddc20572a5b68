// The worker's side: loads the WebAssembly programs and puts questions to them.

import loadCompiler, { answer } from "built:compiler";
import loadNaga, { translate } from "built:naga";
import type { Message, Reply } from "../protocol.js";

// The playground runs the same programs. This tells them that it is not the one who loads them.
Object.assign(globalThis, { isWavescopePackage: true });

let hasNaga = false;

export async function reply(message: Message, read: (url: URL) => Promise<BufferSource>): Promise<Reply> {
  try {
    if ("load" in message) {
      const load = message.load === "naga" ? loadNaga : loadCompiler;
      await load({ module_or_path: await read(new URL(message.url)) });
      hasNaga ||= message.load === "naga";
      return { kind: "loaded" };
    }
    const json = answer(message.question, hasNaga ? translate : undefined);
    return json === undefined ? { kind: "needs naga" } : { kind: "answer", json };
  } catch (error) {
    return { kind: "failed", cause: causeOf(error) };
  }
}

/** A panic throws its own message. The only other way to the trap `unreachable` is a failed allocation. */
function causeOf(error: unknown): string {
  if (error instanceof WebAssembly.RuntimeError && /unreachable/i.test(error.message)) return "it ran out of memory";
  return error instanceof Error ? error.message : String(error);
}
