// Whole pipelines: linked tabs, pipeline files, the form for formats, and the code object.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { commandShader, example, EXAMPLES, pageTest, scratchFile, spirvOf, wavescope } from "./harness.js";
import * as user from "./playground.js";

const TERRAIN = ["vert", "tesc", "tese", "frag"].map((ending) => join(EXAMPLES, `terrain.${ending}`));
const stages = (page) => page.getByRole("group", { name: "Hardware stages" }).getByRole("button");

for (const [target, names] of [
  ["gfx803", ["LS", "HS", "VS", "PS"]],
  ["gfx1100", ["HS", "GS", "PS"]],
]) {
  pageTest(`each hardware stage of a pipeline has its own results on ${target}`, async (page) => {
    await user.pickTarget(page, target);
    await user.openExample(page, "Terrain");
    await user.expectValue(() => stages(page).allTextContents(), names);
    for (const [index, shader] of wavescope(...TERRAIN, `--target=${target}`).shaders.entries()) {
      await stages(page).nth(index).click();
      await user.expectShader(page, shader);
    }
    assert.equal(await user.shownName(page), "terrain.frag");
  });
}

pageTest("the listing follows the tab, and a stage compiles alone once it is unlinked", async (page) => {
  const linked = wavescope(...TERRAIN, "--target=gfx1100").shaders[1];
  const alone = wavescope(TERRAIN[2], "--target=gfx1100").shaders[0];
  assert.ok(alone.statistics.valu > linked.statistics.valu);
  await user.openExample(page, "Terrain");
  await user.button(page, "terrain.tese").click();
  await user.expectShader(page, linked);
  await page.getByRole("checkbox", { name: "Link stages" }).uncheck();
  await user.expectShader(page, alone);
});

pageTest("binaries are linked whatever their names, and a mismatch is an error", async (page) => {
  const [first, second] = [spirvOf("fullscreen.vert"), spirvOf("halves.frag")];
  await user.drop(page, "one.spv", first, "two.spv", second);
  const { shaders } = wavescope(scratchFile("one.spv", first), scratchFile("two.spv", second), "--target=gfx1100");
  await user.expectValue(() => stages(page).allTextContents(), ["GS", "PS"]);
  await user.expectShader(page, shaders[0]);

  await user.drop(
    page,
    "a.vert",
    example("fullscreen.vert"),
    "a.frag",
    example("halves.frag").replace("in vec2", "flat in ivec2"),
  );
  await user
    .problems(page)
    .filter({ hasText: /a\.vert/ })
    .first()
    .waitFor();
});

pageTest("a pipeline file finds the files that it names, and lists the keys without effect", async (page) => {
  const pipe = "[CsSpvFile]\nfileName = kernel.spv\n[CsInfo]\nentryPoint = main\noptions.trapPresent = 0\n";
  await user.drop(page, "kernel.spv", spirvOf("primes.comp"), "a.pipe", pipe);
  scratchFile("kernel.spv", spirvOf("primes.comp"));
  await user.expectShader(page, commandShader("a.pipe", pipe, "--target=gfx1100"));
  assert.equal(await user.shownName(page), "a.pipe");
  await page.getByText(/These keys have no effect: .*trapPresent/).waitFor();
});

pageTest("the form for formats gives the code that a pipeline file does", async (page) => {
  const pipe = example("formats.pipe");
  const [vertex, fragment] = pipe.match(/#version[^]*?\n}/g);
  const { shaders } = wavescope(join(EXAMPLES, "formats.pipe"), "--target=gfx1100");
  await user.drop(page, "a.vert", vertex, "a.frag", fragment);
  await page.getByRole("button", { name: /^Formats/ }).click();
  for (const name of ["Add attribute", "Add attribute", "Add target"]) await user.button(page, name).click();
  await user.pick(page, "Format of attribute 1", "R16G16_SNORM");
  await user.pick(page, "Format of attribute 2", "B8G8R8A8_UNORM");
  await page.getByRole("spinbutton", { name: "Binding of attribute 2" }).fill("0");
  await page.getByRole("spinbutton", { name: "Offset of attribute 2" }).fill("4");
  await page.keyboard.press("Escape");
  await user.expectShader(page, shaders[0]);
  await stages(page).last().click();
  await user.expectShader(page, shaders[1]);
  assert.match((await user.listing(page)).join(), /v_cvt_pk/);
});

pageTest("the code object is the command's, and can be opened again", async (page) => {
  const path = scratchFile("terrain.elf");
  const { shaders } = wavescope(...TERRAIN, "--target=gfx1100", `-o=${path}`);
  await user.openExample(page, "Terrain");
  await user.expectShader(page, shaders[0]);
  const [name, bytes] = await user.download(page, /^Code object/);
  assert.equal(name, "terrain.vert.gfx1100.elf");
  assert.ok(bytes.equals(readFileSync(path)));

  await user.drop(page, name, bytes);
  await user.expectShader(page, wavescope(path).shaders[0]);
});
