// `embed.js`: defines <wavescope-shader>, and fits the iframes that show `embed.html` to their content.

import { client, release } from "../package/src/browser-client.js";
import { defineElement } from "../package/src/embed/element.js";

export { release };

// A cache may keep this script after the site has been updated and its programs are gone. The newest script then
// supplies the worker, so every release must export `release` and answer the questions of the ones before it.
client.renew = async () => {
  const uncached = new URL(`?${String(Date.now())}`, import.meta.url);
  Object.assign(release, ((await import(uncached.href)) as { release: typeof release }).release);
};

defineElement(new URL("./", import.meta.url).href);

addEventListener("message", ({ source, origin, data }: MessageEvent<{ wavescopeHeight?: unknown } | null>) => {
  const height = data?.wavescopeHeight;
  if (origin !== new URL(import.meta.url).origin || typeof height !== "number") return;
  for (const frame of document.querySelectorAll("iframe")) {
    if (frame.contentWindow === source) frame.style.height = `${String(height)}px`;
  }
});
