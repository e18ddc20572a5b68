// The listing as a way to learn: its links with the source, what a selection shows, and its tools.

import assert from "node:assert/strict";
import { commandShader, eventually, example, pageTest } from "./harness.js";
import * as user from "./playground.js";

const HEADER = "float shaped(float x) {\n    return sqrt(x);\n}\n";
const SHADER = `#version 450
#include "shape.glsl"
layout(binding = 0) uniform sampler2D image;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
    vec4 texel = textureLod(image, uv, 0.0);
    float wave = sin(texel.x);
    float root = shaped(texel.y);
    color = vec4(wave, root, texel.zw);
}
`;

/** Opens the two files, and gives their code and a way to find an instruction's row in it. */
async function start(page) {
  await user.pickTarget(page, "gfx1030");
  await user.drop(page, "shape.glsl", HEADER, "main.frag", SHADER);
  const shader = commandShader(
    "main.frag",
    SHADER.replace(/#include.*/, HEADER.replaceAll("\n", " ")),
    "--target=gfx1030",
  );
  await user.expectShader(page, shader);
  const rowOf = (mnemonic) => shader.code.findIndex((line) => line.text.startsWith(mnemonic));
  return { code: shader.code, rowOf };
}

const row = (page, index) => page.locator(`.listing [data-row="${index}"]`);
const rowsOfLine = (code, line) => code.flatMap((it, index) => (it.line === line ? [index] : []));
const editorLines = (page, kind) => page.locator(`#editor .cm-line.${kind}`).allTextContents();

pageTest("a line and its instructions find each other by colour, pointer and click", async (page) => {
  const { code, rowOf } = await start(page);
  const sine = rowsOfLine(code, 8);
  assert.ok(sine.includes(rowOf("v_sin_f32")));

  await user.sourceLine(page, "sin(").hover();
  await user.expectValue(() => user.rowsWith(page, ".pointed"), sine);
  await user.sourceLine(page, "sin(").click();
  await user.expectValue(() => user.rowsWith(page, ".linked"), sine);
  const colour = (element) => getComputedStyle(element).getPropertyValue("--hue");
  const margin = (index) => row(page, index).locator(".source-line");
  assert.equal(await margin(sine[0]).evaluate(colour), await user.sourceLine(page, "sin(").evaluate(colour));
  assert.notEqual(await margin(sine[0]).evaluate(colour), await margin(rowOf("image_sample")).evaluate(colour));

  await row(page, rowOf("image_sample")).hover();
  await user.expectValue(() => editorLines(page, "pointed"), [SHADER.split("\n")[6]]);
  await row(page, rowOf("image_sample")).locator(".mnemonic").click();
  await user.expectValue(() => editorLines(page, "linked"), [SHADER.split("\n")[6]]);
});

pageTest("an inlined instruction leads to the call and into the included file", async (page) => {
  const { rowOf } = await start(page);
  await user.sourceLine(page, "shaped(").click();
  await user.expectValue(() => user.rowsWith(page, ".linked"), [rowOf("v_sqrt_f32")]);

  await row(page, rowOf("v_sqrt_f32")).locator(".mnemonic").click();
  await user.inspector(page).getByText("shape.glsl:2, from line 9").waitFor();
  await user.button(user.inspector(page), "shape.glsl:2").click();
  await user.expectValue(() => editorLines(page, "linked"), ["    return sqrt(x);"]);
  assert.equal(await user.shownName(page), "shape.glsl");
  assert.equal(await row(page, rowOf("v_sqrt_f32")).locator(".source-line").getAttribute("data-text"), "2");
});

pageTest(
  "the gutter counts each line's instructions, and gives the wait for a texture the most cycles",
  async (page) => {
    const { code } = await start(page);
    const cells = await page
      .locator(".cm-costs .cm-gutterElement > div")
      .evaluateAll((cells) => cells.map((cell) => [...cell.children].map((figure) => Number(figure.textContent))));
    const [texture, sine, root, output] = cells.slice(-4);
    assert.deepEqual(
      [texture[0], sine[0], root[0], output[0]],
      [7, 8, 2, 10].map((line) => rowsOfLine(code, line).length),
    );
    assert.ok(Math.max(texture[1], sine[1], root[1]) > 200 && output[1] < 100, String(cells));
  },
);

pageTest("an instruction tells what it does, and its fields spell its words", async (page) => {
  const { code, rowOf } = await start(page);
  await row(page, rowOf("v_sin_f32")).locator(".mnemonic").click();
  await user.inspector(page).getByText("VOP1").waitFor();
  assert.match(await user.inspector(page).innerText(), /v_sin_f32.*sine/i);
  const fields = await user.inspector(page).locator(".encoding code").allTextContents();
  assert.deepEqual([parseInt(fields.reverse().join(""), 2).toString(16)], code[rowOf("v_sin_f32")].words);

  await page.getByRole("checkbox", { name: "Words" }).check();
  assert.equal(await row(page, rowOf("v_sin_f32")).locator(".words").textContent(), code[rowOf("v_sin_f32")].words[0]);
});

pageTest("a wait shows its loads, and a register its writers and readers", async (page) => {
  const { code, rowOf } = await start(page);
  const sample = rowOf("image_sample");
  await row(page, rowOf("s_waitcnt vmcnt(0)")).locator(".mnemonic").click();
  await user.expectValue(() => user.rowsWith(page, ".awaited"), [sample]);
  assert.match(await user.inspector(page).innerText(), /Waits for\s+\w+\s+image_sample/);

  const descriptor = /s\[\d+:\d+\]/.exec(code[sample].text)[0];
  await row(page, sample).getByText(descriptor, { exact: true }).click();
  await eventually(async () => {
    assert.ok((await user.rowsWith(page, ".writes")).includes(rowOf(`s_load_dwordx8 ${descriptor}`)));
    assert.ok((await user.rowsWith(page, ".reads")).includes(sample));
  });
  assert.match(await user.inspector(page).innerText(), /Written by.*s_load_dwordx8.*Read by.*image_sample/s);
});

pageTest("pressure stands beside each row, and its peak names the live values", async (page) => {
  await start(page);
  const pressure = await page.locator(".row .pressure").evaluateAll((all) => all.map((it) => Number(it.dataset.text)));
  const peak = Math.max(...pressure);
  assert.ok(peak >= 4 && pressure.at(-1) === 0, String(pressure));
  assert.deepEqual(await user.rowsWith(page, ":has(.peak)"), [pressure.indexOf(peak)]);

  await user.button(page, `Peak: ${peak} VGPRs`).click();
  await user.expectValue(() => user.rowsWith(page, ".selected"), [pressure.indexOf(peak)]);
  await user
    .inspector(page)
    .getByRole("row", { name: /VGPRs.*line 7.*texel/ })
    .first()
    .waitFor();
});

pageTest("the keyboard walks instructions and registers, and follows a branch's arrow", async (page) => {
  await user.openExample(page, "Ray marching");
  const shader = commandShader("a.frag", example("raymarch.frag"), "--target=gfx1100");
  await user.expectShader(page, shader);
  const back = shader.code.findIndex((line, index) => line.target !== null && line.target < index);

  await page.getByRole("searchbox", { name: "Find in the listing" }).fill(shader.code[back].text);
  await page.keyboard.press("Enter");
  await user.expectValue(() => user.rowsWith(page, ".selected"), [back]);
  assert.equal(await page.locator(".arrows .back.selected").count(), 1);
  await user.instructions(page).press("Enter");
  await user.expectValue(() => user.rowsWith(page, ".selected"), [shader.code[back].target]);

  // In one task, so that the page renders nothing between them.
  await user.instructions(page).evaluate((list) => {
    for (const key of ["Home", "ArrowDown", "ArrowRight"]) {
      list.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    }
  });
  await user.expectValue(
    () => row(page, 1).locator(".chosen").first().textContent(),
    shader.code[1].text.split(/,? /)[1],
  );
  await page.keyboard.press("Escape");
  await user.inspector(page).waitFor({ state: "hidden" });
});

pageTest("search counts and marks its rows, and goes round them", async (page) => {
  const { code } = await start(page);
  const found = code.flatMap((line, index) => (line.text.includes("v_interp") ? [index] : []));
  await page.getByRole("searchbox", { name: "Find in the listing" }).fill("V_INTERP");
  await user.expectValue(() => user.rowsWith(page, ".found"), found);
  await page.keyboard.press("Shift+Enter");
  await user.expectValue(() => user.rowsWith(page, ".selected"), found.slice(-1));
  await page.keyboard.press("Enter");
  await user.expectValue(() => page.getByRole("status", { name: "Rows found" }).textContent(), `1 of ${found.length}`);
});

pageTest("the listing is downloaded whole", async (page) => {
  const { code } = await start(page);
  const [name, bytes] = await user.download(page, /^Listing/);
  assert.equal(name, "main.frag.gfx1030.ps.s");
  assert.deepEqual(
    bytes.toString().trim().split(/\n\s*/),
    code.map((line) => line.text),
  );
});

pageTest("advice points at a line and its instructions, and goes once the cause has", async (page) => {
  const advice = page.getByRole("list", { name: "Advice" }).getByRole("listitem");
  await user.openExample(page, "Primes");
  await advice
    .filter({ hasText: /division/i })
    .getByRole("button")
    .first()
    .click();
  await user.expectValue(() => editorLines(page, "linked"), ["        if (n % odd == 0u) return odd;"]);
  assert.ok((await user.rowsWith(page, ".member")).length > 0);

  await user.paste(page, example("materials.frag").replace("nonuniformEXT(index)", "index"));
  await advice.filter({ hasText: /^wrong.*nonuniformEXT/ }).waitFor();
  await user.paste(page, example("lighting.frag"));
  await advice.waitFor({ state: "hidden" });
});
