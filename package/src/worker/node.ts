// The worker in Node.js.

import { readFile } from "node:fs/promises";
import { parentPort } from "node:worker_threads";
import type { Message } from "../protocol.js";
import { reply } from "./engine.js";

parentPort?.on("message", (message: Message) => {
  void reply(message, readFile).then((answer) => parentPort?.postMessage(answer));
});
