// The one client that a page's elements and calls share.

import * as urls from "built:urls";
import workerText from "built:worker";
import { Client } from "./client.js";
import type { Reply } from "./protocol.js";
import { trusted } from "./trusted.js";

/** What the next worker is made of. Its parts must come from one build. */
export const release = { workerText, urls };

export const client = new Client((onReply) => {
  // A worker's script must have the page's origin, which a blob has wherever this module came from.
  const url = URL.createObjectURL(new Blob([release.workerText], { type: "text/javascript" }));
  const worker = new Worker(trusted().createScriptURL(url), { name: "wavescope" });
  worker.onmessage = ({ data }: MessageEvent<Reply>) => {
    onReply(data);
  };
  worker.onerror = ({ message }: Partial<ErrorEvent>) => {
    onReply({ kind: "failed", cause: message ?? "the page’s content security policy must allow `worker-src blob:`" });
  };
  return {
    urls: release.urls,
    post: worker.postMessage.bind(worker),
    close() {
      worker.terminate();
      URL.revokeObjectURL(url);
    },
  };
});
