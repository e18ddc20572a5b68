// Lists and hashes the files of a folder.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, sep } from "node:path";

/** Paths from the folder, with `/` between their parts. */
export function filesIn(folder: string): string[] {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return paths
    .filter((path) => statSync(join(folder, path)).isFile())
    .map((path) => path.replaceAll(sep, "/"))
    .sort();
}

/** In the form of Subresource Integrity. */
export const digest = (path: string) => `sha256-${createHash("sha256").update(readFileSync(path)).digest("base64")}`;

export function folderHash(folder: string): string {
  const listing = filesIn(folder).map((path) => `${path} ${digest(join(folder, path))}\n`);
  return createHash("sha256").update(listing.join("")).digest("hex").slice(0, 12);
}
