// From input to the three panes, always compared with what the command gives for the same input.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { commandShader, eventually, example, EXAMPLES, pageTest, scratchFile, spirvOf, wavescope } from "./harness.js";
import * as user from "./playground.js";

const FRAGMENT = `#version 450
layout(binding = 0) uniform sampler2D image;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
    color = sqrt(texture(image, uv));
}
`;

pageTest("paste, change the target, drop SPIR-V, then make and mend an error", async (page) => {
  await user.pickTarget(page, "gfx1030");
  await user.paste(page, FRAGMENT);
  const onNavi = commandShader("a.frag", FRAGMENT, "--target=gfx1030");
  await user.expectShader(page, onNavi);

  await user.pickTarget(page, "gfx900");
  const onVega = commandShader("a.frag", FRAGMENT, "--target=gfx900");
  assert.notEqual(onVega.statistics.hash, onNavi.statistics.hash);
  await user.expectShader(page, onVega);

  const spirv = spirvOf("histogram.comp");
  await user.drop(page, "histogram.spv", spirv);
  await user.expectShader(page, commandShader("histogram.spv", spirv, "--target=gfx900"));

  await user.button(page, "untitled").click();
  await user.expectShader(page, onVega);

  // One key turns `color` into `xcolor`, so that no state in between can compile.
  await page.locator(".cm-line", { hasText: "sqrt" }).click();
  await page.keyboard.press("Home");
  await page.keyboard.type("x");
  await user.expectShader(page, onVega, { stale: true });
  assert.match(await user.problems(page).first().innerText(), /error\s+6:5\s.*xcolor/s);
  assert.deepEqual(await page.locator(".cm-lintRange-error").allTextContents(), ["xcolor"]);
  assert.equal(await user.editorText(page), FRAGMENT.replace("color = ", "xcolor = "));

  await user.button(page, "6:5").click();
  await page.keyboard.press("Delete");
  await user.expectShader(page, onVega);
  assert.equal(await user.problems(page).count(), 0);
  assert.equal(await page.locator(".cm-lintRange-error").count(), 0);
});

for (const target of ["gfx900", "gfx1030", "gfx1100"]) {
  pageTest(`every example gives the command's code hash on ${target}`, async (page) => {
    await user.pickTarget(page, target);
    const titles = await page.getByRole("combobox", { name: "Examples" }).locator("option").allTextContents();
    const names = [];
    for (const title of titles.slice(1).reverse()) {
      await user.pick(page, "Examples", title);
      const files = await user.tabNames(page);
      const { shaders } = wavescope(...files.map((name) => join(EXAMPLES, name)), `--target=${target}`);
      await user.expectShader(page, shaders[0]);
      names.push(...files);
    }
    assert.deepEqual(names.sort(), readdirSync(EXAMPLES).sort());
  });
}

pageTest("the stage comes from the picker, or else the name, or else the content", async (page) => {
  await user.pickTarget(page, "gfx1030");
  await user.paste(page, example("skinning.vert"));
  await user.expectShader(page, commandShader("a.vert", example("skinning.vert"), "--target=gfx1030"));
  assert.match(await page.getByRole("combobox", { name: "Stage" }).innerText(), /auto \(vertex\)/);

  await user.drop(page, "misnamed.frag", example("matmul.comp"));
  await user.problems(page).first().waitFor();
  await user.pick(page, "Stage", "compute");
  await user.expectShader(page, commandShader("a.comp", example("matmul.comp"), "--target=gfx1030"));
});

pageTest("a file gives the same result however it was saved", async (page) => {
  await user.pickTarget(page, "gfx1030");
  const text = example("skinning.vert");
  const saved = `\ufeff${text.replaceAll("\n", "\r\n")}`;
  for (const bytes of [Buffer.from(saved), Buffer.from(saved, "utf16le"), Buffer.from(saved, "utf16le").swap16()]) {
    await user.button(page, "New tab").click();
    await user.problems(page).first().waitFor();
    await page.locator("input[type=file]").setInputFiles(scratchFile("saved.vert", bytes));
    await user.expectShader(page, commandShader("a.vert", text, "--target=gfx1030"));
    assert.equal(await user.editorText(page), text);
  }
});

pageTest("bad files get a message and leave the last result", async (page) => {
  await user.pickTarget(page, "gfx1030");
  const good = commandShader("a.frag", example("lighting.frag"), "--target=gfx1030");
  await user.expectShader(page, good);

  await user.drop(page, "cut.spv", spirvOf("matmul.comp").subarray(0, 202));
  await user.expectShader(page, good, { stale: true });
  assert.doesNotMatch(await user.problems(page).first().innerText(), /crashed/);

  await page.locator("input[type=file]").setInputFiles(scratchFile("huge.frag", Buffer.alloc(65 << 20)));
  await page.getByText("huge.frag was not opened: it is larger than 64 MiB.").waitFor();
  await user.expectShader(page, good, { stale: true });
});

pageTest("a long listing renders only the rows near the view, and copies whole", async (page) => {
  const text = FRAGMENT.replace("}", `${"color = sin(color.yzwx) + color;\n".repeat(150)}}`);
  const shader = commandShader("a.frag", text, "--target=gfx1030");
  const lines = shader.code.map((line) => line.text);
  await user.pickTarget(page, "gfx1030");
  await user.paste(page, text);
  await user.expectShader(page, shader);
  assert.ok((await user.listing(page)).length < lines.length / 4);

  await page.getByRole("group", { name: "Instructions" }).press("End");
  await eventually(async () => assert.deepEqual((await user.listing(page)).slice(-35), lines.slice(-35)));

  await user.button(page.getByTestId("isa"), "Copy").click();
  await user.button(page, "Copied").waitFor();
  assert.deepEqual((await user.clipboard(page)).trim().split(/\n\s*/), lines);
});

pageTest("the options reach the compiler", async (page) => {
  const text = example("skinning.vert");
  await user.pickTarget(page, "gfx1030");
  await user.drop(page, "a.vert", text);
  await user.pick(page, "Wave", "32");
  await page.getByRole("button", { name: /^Options/ }).click();
  await page.getByRole("spinbutton", { name: "VGPR limit" }).pressSequentially("32");
  await user.pick(page, "FP32 denormals", "keep");
  const options = ["--target=gfx1030", "--wave=32"];
  await user.expectShader(page, commandShader("a.vert", text, ...options, "--vgpr-limit=32", "--denormals=keep"));

  await user.button(page, "Reset").click();
  await user.expectShader(page, commandShader("a.vert", text, ...options));
  assert.equal(await page.getByRole("spinbutton", { name: "VGPR limit" }).inputValue(), "");
});

pageTest("pasted assembly gets the same views", async (page) => {
  const { code } = commandShader("a.frag", example("raymarch.frag"), "--target=gfx1030");
  const text = code.map((line) => line.text).join("\n");
  await user.pickTarget(page, "gfx1030");
  await user.paste(page, text);
  const shader = commandShader("a.frag", text, "--target=gfx1030");
  assert.equal(shader.statistics.copies, null);
  await user.expectShader(page, shader);
});

pageTest("a code object is read for its own target, one kernel at a time", async (page) => {
  const path = `${import.meta.dirname}/fixtures/kernels.elf`;
  const [square, countDown] = wavescope(path).shaders;
  await user.drop(page, "kernels.elf", readFileSync(path));
  await user.expectShader(page, square);
  await page.getByTestId("isa").getByText("gfx900 · cs").waitFor();
  await user.pick(page, "Shader", "count_down");
  await user.expectShader(page, countDown);
});
