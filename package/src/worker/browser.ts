// The worker in a browser.

import type { Message } from "../protocol.js";
import { reply } from "./engine.js";

async function download(url: URL): Promise<ArrayBuffer> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url.href} gave status ${String(response.status)}`);
  return response.arrayBuffer();
}

addEventListener("message", ({ data }: MessageEvent<Message>) => void reply(data, download).then(postMessage));
