// `embed.js`: defines <wavescope-shader>, and fits the iframes that show `embed.html` to their content.

import { defineElement } from "../package/src/embed/element.js";

defineElement(new URL("./", import.meta.url).href);

addEventListener("message", ({ source, origin, data }: MessageEvent<{ wavescopeHeight?: unknown } | null>) => {
  const height = data?.wavescopeHeight;
  if (origin !== new URL(import.meta.url).origin || typeof height !== "number") return;
  for (const frame of document.querySelectorAll("iframe")) {
    if (frame.contentWindow === source) frame.style.height = `${String(height)}px`;
  }
});
