// The package in Node.js. `browser.ts` documents its functions.

import * as urls from "built:urls";
import { Worker } from "node:worker_threads";
import { compileWith, linkWith } from "./api.js";
import { Client } from "./client.js";
import type { Reply } from "./protocol.js";

const client = new Client((onReply) => {
  // The process's own flags, such as `--input-type`, may not suit a file.
  const worker = new Worker(new URL("./node-worker.js", import.meta.url), { execArgv: [] });
  // The worker keeps the process alive only while it owes a reply.
  worker.on("message", (reply: Reply) => {
    worker.unref();
    onReply(reply);
  });
  worker.on("error", (error) => {
    onReply({ kind: "failed", cause: String(error) });
  });
  return {
    urls,
    post(message) {
      worker.ref();
      worker.postMessage(message);
    },
    close: () => void worker.terminate(),
  };
});

export const compile = compileWith(client);
export const link = linkWith(client);
