// The site as a whole: its size, its manual, and use offline and across an update.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { appendFileSync, cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { downloads, isCompiler, MAX_GZIPPED_BYTES, total } from "./first-view.js";
import { commandShader, example, newContext, pageTest, scratchFile, setting, siteAddress } from "./harness.js";
import { linkTo, scaling } from "./links.js";
import * as user from "./playground.js";
import { serveSite } from "./server.js";

const SITE = setting("WAVESCOPE_SITE");
const DOCS = readdirSync(join(import.meta.dirname, "../docs")).filter(
  (name) => name.endsWith(".md") && name !== "SUMMARY.md",
);
const assetsOf = (site) => readdirSync(site).find((name) => name.startsWith("assets-"));
const expectExample = (page, name) => user.expectShader(page, commandShader(name, example(name), "--target=gfx1100"));

test("the first view fits its budget", { skip: setting("WAVESCOPE_PROFILE") === "dev" }, async (t) => {
  const files = await downloads(await newContext(t), SITE, "", isCompiler);
  assert.ok(total(files) <= MAX_GZIPPED_BYTES, JSON.stringify(files));
});

pageTest(
  "the first view, which the build compiled, is the command's result",
  async (page) => {
    await expectExample(page, "lighting.frag");
    await page.getByText("compiled in advance").waitFor({ state: "attached" });
  },
  { prepare: (page) => page.context().route("**/worker_loader.js", () => {}) },
);

test("the manual has every page of docs/, and none of its links is dead", () => {
  const read = (path) => readFileSync(join(SITE, "manual", path), "utf8");
  const pages = DOCS.map((name) => name.replace(/md$/, "html"));
  assert.deepEqual(
    pages.filter((page) => !existsSync(join(SITE, "manual", page))),
    [],
    "not in docs/SUMMARY.md",
  );
  const dead = pages.flatMap((page) => {
    const targets = [...read(page).matchAll(/<(?:a|img) [^>]*?(?:href|src)="(?!https:)([^"#]*)#?([^"]*)"/g)];
    const isAlive = ([, path, id]) =>
      existsSync(join(SITE, "manual", path || page)) && (!id || read(path || page).includes(`id="${id}"`));
    return targets.filter((target) => !isAlive(target)).map(([, path, id]) => `${page}: ${path}#${id}`);
  });
  assert.deepEqual(dead, []);
});

pageTest("the manual's embeds compile", async (page) => {
  for (const [name, listings] of [
    ["index.html", 5],
    ["embedding.html", 1],
  ]) {
    await page.goto(`${siteAddress()}manual/${name}`);
    await user.expectValue(() => page.getByTestId("isa").count(), listings);
    assert.equal(await user.problems(page).count(), 0);
  }
});

/** A copy of the site that differs as a later release would: in an asset, in the assets' folder, and in its id. */
function laterRelease() {
  const folder = mkdtempSync(scratchFile("release"));
  const assets = assetsOf(SITE);
  cpSync(SITE, folder, { recursive: true });
  renameSync(join(folder, assets), join(folder, "assets-later"));
  const styles = join(folder, "assets-later/theme.css");
  const digest = () => createHash("sha256").update(readFileSync(styles)).digest("base64");
  const earlier = digest();
  appendFileSync(styles, "/* later */");
  for (const path of ["index.html", "embed.js", "service-worker.js"].map((name) => join(folder, name))) {
    const text = readFileSync(path, "utf8").replaceAll(assets, "assets-later").replace(earlier, digest());
    writeFileSync(path, path.endsWith("worker.js") ? text.replace(/\bid:"/, "$&later") : text);
  }
  return folder;
}

test("an embed.js that a cache has kept works with a later release's programs", async (t) => {
  const site = await serveSite(laterRelease());
  t.after(site.close);
  const page = await (await newContext(t)).newPage();
  await page.route("**/embed.js", (route) => route.fulfill({ path: join(SITE, "embed.js") }));
  const headers = { "Content-Security-Policy": "require-trusted-types-for 'script'; trusted-types wavescope" };
  await page.route("**/embed.html", (route) => route.fulfill({ path: join(SITE, "embed.html"), headers }));
  await page.goto(`${site.address}embed.html${linkTo(scaling(2), { comparison: { target: "gfx900" } })}`);
  await user.expectValue(() => page.getByTestId("isa").count(), 2);
  assert.deepEqual(
    site.requests.filter((path) => path.endsWith(".wasm")),
    [`${assetsOf(SITE)}/worker_bg.wasm`, "assets-later/worker_bg.wasm"],
  );
});

test("after one visit the site works offline, and an update never mixes two releases", async (t) => {
  const site = await serveSite(SITE, { headers: { "Cache-Control": "no-store" } });
  t.after(site.close);
  const context = await newContext(t, { serviceWorkers: "allow" });
  const visit = async (path = "") => {
    const page = await context.newPage();
    const folders = new Set();
    page.on("request", (request) => /assets-\w+/.exec(request.url())?.forEach((folder) => folders.add(folder)));
    await page.goto(site.address + path);
    return { page, folders };
  };
  /** How the installation of the served release ends. */
  const install = (page) =>
    page.evaluate(async () => {
      const { installing, waiting } = await (await navigator.serviceWorker.ready).update();
      if (installing) await new Promise((done) => installing.addEventListener("statechange", done));
      return (installing ?? waiting).state;
    });

  const old = await visit();
  await old.page.waitForFunction(() => navigator.serviceWorker.controller);

  // An upload that is half done is refused.
  const later = laterRelease();
  site.folder = later;
  const pageText = readFileSync(join(later, "index.html"));
  cpSync(join(SITE, "index.html"), join(later, "index.html"));
  assert.equal(await install(old.page), "redundant");
  writeFileSync(join(later, "index.html"), pageText);
  assert.equal(await install(old.page), "installed");

  // The open tab loads naga, which the server no longer has, while a new tab gets the new release.
  const fresh = await visit();
  await expectExample(fresh.page, "lighting.frag");
  await user.openExample(old.page, "Particles");
  await expectExample(old.page, "particles.wgsl");
  assert.deepEqual([[...old.folders], [...fresh.folders]], [[assetsOf(SITE)], ["assets-later"]]);

  const [worker] = context.serviceWorkers().slice(-1);
  await Promise.all([old.page.close(), fresh.page.close()]);
  await user.expectValue(() => worker.evaluate(async () => (await caches.keys()).length), 1);
  site.close();
  const offline = await visit();
  await expectExample(offline.page, "particles.wgsl");
  assert.deepEqual([...offline.folders], ["assets-later"]);
  const manual = await visit("manual/");
  await user.expectValue(() => manual.page.getByTestId("isa").count(), 5);
});
