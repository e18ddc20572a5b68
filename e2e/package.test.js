// The npm package's functions, in Node.js and in a browser.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { example, newContext, scratchFile, setting, spirvOf, wavescope } from "./harness.js";
import { contentOf, scaling } from "./links.js";
import * as user from "./playground.js";
import { serveSite } from "./server.js";

const PACKAGE = setting("WAVESCOPE_PACKAGE");
const { compile, link } = await import(pathToFileURL(join(PACKAGE, "node.js")));
const INPUT = { files: [{ name: "a.comp", text: scaling(2) }], target: "navi21", options: { wave_size: 32 } };

const code = ({ shaders }) =>
  shaders.map(({ statistics, registers, code }) => [statistics, registers, code.map((line) => line.text)]);
const commandCode = (files, ...options) =>
  code(
    wavescope(
      ...files.map(({ name, text, bytes }) => scratchFile(name, text ?? bytes)),
      "--target=gfx1030",
      ...options,
    ),
  );

test("in Node.js, GLSL, a pipeline of binaries and WGSL compile at once as the command does", async () => {
  const pipelines = [
    INPUT.files,
    ["vert", "tesc", "tese", "frag"].map((ending, index) => ({
      name: `${index}.spv`,
      bytes: spirvOf(`terrain.${ending}`),
    })),
    [{ name: "particles.wgsl", text: example("particles.wgsl") }],
  ];
  const reports = await Promise.all(pipelines.map((files) => compile({ ...INPUT, files })));
  assert.deepEqual(
    reports.map(code),
    pipelines.map((files) => commandCode(files, "--wave=32")),
  );
  assert.deepEqual(contentOf(await link(INPUT, "https://example.org/")).compiler.hashes, [
    reports[0].shaders[0].statistics.hash,
  ]);
});

test("a fault in a shader is a diagnostic, and input of the wrong form is rejected", async () => {
  const { diagnostics, shaders } = await compile({ ...INPUT, files: [{ name: "a.comp", text: "void main() { x; }" }] });
  assert.deepEqual([diagnostics[0].file, diagnostics[0].line, diagnostics[0].column, shaders], ["a.comp", 1, 15, []]);
  await assert.rejects(compile({ ...INPUT, files: [] }), /no `files`/);
  await assert.rejects(compile({ ...INPUT, options: { defines: ["1st"] } }), /`1st` is no define/);
  await assert.rejects(compile({ ...INPUT, files: [{ name: "a.spv", bytes: "03022307" }] }), TypeError);
  assert.equal((await compile(INPUT)).shaders.length, 1);
});

test("in a browser, the function and the element share a worker, which a failed download does not spoil", async (t) => {
  const site = await serveSite(PACKAGE);
  t.after(site.close);
  const page = await (await newContext(t)).newPage();
  const body = `<wavescope-shader stage="compute"><pre>${scaling(2)}</pre></wavescope-shader>`;
  await page.route("**/host", (route) => route.fulfill({ contentType: "text/html", body }));
  await page.goto(`${site.address}host`);
  const compileThere = () => page.evaluate(async (input) => (await import("./browser.js")).compile(input), INPUT);

  site.folder = import.meta.dirname;
  await page.route("**/*.js", (route) =>
    route.fulfill({ path: join(PACKAGE, route.request().url().split("/").at(-1)) }),
  );
  await assert.rejects(compileThere(), /the compiler could not be loaded.*404/);
  site.folder = PACKAGE;
  assert.deepEqual(code(await compileThere()), commandCode(INPUT.files, "--wave=32"));
  await page.evaluate(() => import("./element.js").then(() => {}));
  await page.getByTestId("isa").waitFor();
  await user.expectValue(() => page.workers().length, 1);
});
