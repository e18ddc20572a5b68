// The package in a browser. Its types are also those of `node.ts`.

import { compileWith, linkWith } from "./api.js";
import { client } from "./browser-client.js";
import type { Input } from "./input.js";
import type { Report } from "./report.js";

export type * from "./input.js";
export type * from "./report.js";

/**
 * Compiles in a worker, which the first call starts. A fault in a shader is a diagnostic in the report. The promise is
 * rejected if the input has the wrong form, or if the compiler cannot be loaded, crashes or runs for 20 seconds.
 */
export const compile: (input: Input) => Promise<Report> = compileWith(client);

/** The address that opens the input in the playground at `page`. It records today's code hash. */
export const link: (input: Input, page: string | URL) => Promise<string> = linkWith(client);
