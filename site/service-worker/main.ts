// Keeps one whole release of the site for use offline.
//
// The files that depend on each other are in a folder named by their hash, so those of two releases never meet, and
// they come from the cache. All others come from the network while there is one, so a visit shows the newest release.
// A new worker waits until the old one's pages are closed, since they may yet load something from its cache.

import type { Release } from "./release.js";

declare const RELEASE: Release;
declare const self: ServiceWorkerGlobalScope;

const { scope } = self.registration;
/** Several copies of the site may share an origin, and so its caches. */
const CACHE_PREFIX = `wavescope ${scope} `;
const CACHE = CACHE_PREFIX + RELEASE.id;

/** Fails if the server is halfway through an update. The browser then tries again on the next visit. */
async function download({ path, integrity }: Release["files"][number]): Promise<[string, Response]> {
  const response = await fetch(path, { integrity, cache: integrity ? "default" : "no-cache" });
  const body = await response.blob();
  if (!response.ok || (RELEASE.entries.includes(path) && !(await body.text()).includes(RELEASE.assets))) {
    throw new Error(`${path} is not this release's`);
  }
  // A new response, because one that was redirected, as `index.html` often is, cannot answer a navigation.
  return [path, new Response(body)];
}

async function install(): Promise<void> {
  const downloads = await Promise.all(RELEASE.files.map(download));
  const cache = await caches.open(CACHE);
  await Promise.all(downloads.map(([path, response]) => cache.put(path, response)));
}

async function activate(): Promise<void> {
  const outdated = (await caches.keys()).filter((name) => name.startsWith(CACHE_PREFIX) && name !== CACHE);
  await Promise.all(outdated.map((name) => caches.delete(name)));
  await self.clients.claim();
}

/** From any release's cache, since a page may be newer than the worker that serves it. */
async function storedFirst(request: Request, path: string): Promise<Response> {
  return (await caches.match(path)) ?? fetch(request);
}

/** The browser's own cache may hold an earlier release's page, whose files are gone, so the server is always asked. */
async function networkFirst(request: Request, path: string): Promise<Response> {
  const fresh = await fetch(request, { cache: "no-cache" }).catch(() => undefined);
  if (fresh && fresh.status < 500) return fresh;
  return (await caches.match(path, { cacheName: CACHE })) ?? fresh ?? Response.error();
}

self.addEventListener("install", (event) => {
  event.waitUntil(install());
});

self.addEventListener("activate", (event) => {
  event.waitUntil(activate());
});

self.addEventListener("fetch", (event) => {
  const { method, url } = event.request;
  if (method !== "GET" || !url.startsWith(scope)) return;
  const path = url
    .slice(scope.length)
    .replace(/[?#].*/, "")
    .replace(/(^|\/)$/, "$1index.html");
  if (path.startsWith("assets-")) event.respondWith(storedFirst(event.request, path));
  else if (RELEASE.files.some((file) => file.path === path)) event.respondWith(networkFirst(event.request, path));
});
