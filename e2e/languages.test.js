// WGSL and SPIR-V text as input, the choices that a shader offers, and the views in other languages.

import assert from "node:assert/strict";
import { commandShader, commandView, eventually, example, pageTest, spirvOf } from "./harness.js";
import * as user from "./playground.js";

const TARGET = "--target=gfx1100";
const SCALED = `#version 450
layout(constant_id = 3) const float gain = 1.5;
layout(location = 0) in vec4 tint;
layout(location = 0) out vec4 color;
void main() { color = gain * tint; }
`;
const shaderOf = (name, ...options) => commandShader(name, example(name), TARGET, ...options);
const views = (page) => page.getByRole("region", { name: "Other languages" });
const assumptions = (page) => page.getByRole("list", { name: "Assumptions" });
const openMenu = (page, name) => page.getByRole("button", { name: new RegExp(`^${name}`) }).click();

function expectView(page, text) {
  return eventually(async () => {
    await views(page).getByRole("button", { name: /^Cop/ }).click();
    assert.equal((await user.clipboard(page)).trimEnd(), text.trimEnd());
    const shown = await page.getByRole("textbox", { name: "Translated shader" }).innerText();
    assert.ok(shown.includes(text.trim().split("\n")[0]));
  });
}

pageTest("naga is downloaded only when it is first needed", async (page) => {
  const downloads = [];
  page.context().on("request", (request) => request.url().includes("naga_bg.wasm") && downloads.push(request));
  await page.reload();
  await user.button(page, "SPIR-V").click();
  await page.getByText("OpCapability").first().waitFor();
  assert.equal(downloads.length, 0);

  await user.paste(page, example("particles.wgsl"));
  await user.expectShader(page, shaderOf("particles.wgsl"));
  await user.button(page, "MSL").click();
  await expectView(page, commandView("a.wgsl", example("particles.wgsl"), "msl"));
  assert.equal(downloads.length, 1);
});

pageTest("WGSL offers its entry points and overrides", async (page) => {
  await user.pick(page, "Examples", "Particles: WGSL");
  await assumptions(page).getByText("Of 3 entry points").waitFor();
  await openMenu(page, "Constants");
  await user.pick(page, "bounce", "false");
  await page.getByRole("textbox", { name: "gravity" }).fill("1.62");
  await user.expectShader(page, shaderOf("particles.wgsl", "--constant=bounce=false", "--constant=gravity=1.62"));

  await page.keyboard.press("Escape");
  await user.pick(page, "Entry point", "glow (fragment)");
  await user.expectShader(page, shaderOf("particles.wgsl", "--entry-point=glow"));

  await user.paste(page, SCALED);
  await user.expectShader(page, commandShader("a.frag", SCALED, TARGET));
});

pageTest(
  "an error in WGSL is marked, and a crash of naga is survived",
  async (page) => {
    const text = "@fragment fn shade(@location(0) x: f32) -> @location(0) f32 {\n    return sqrt(x);\n}";
    await user.paste(page, text.replace("(x)", "(y)"));
    await user.button(page, "2:17").waitFor();
    assert.deepEqual(await page.locator(".cm-lintRange-error").allTextContents(), ["y"]);

    await user.drop(page, "sum.wgsl", text.replace("(x)", `(x${"\n+x".repeat(20_000)})`));
    await page.getByText("naga crashed on this shader").waitFor();
    await user.paste(page, text);
    await user.expectShader(page, commandShader("a.wgsl", text, TARGET));
  },
  { errorsExpected: true },
);

pageTest("the constants of GLSL are listed with their own values", async (page) => {
  await user.paste(page, SCALED);
  await openMenu(page, "Constants");
  const field = page.getByRole("textbox", { name: "gain" });
  assert.equal(await field.getAttribute("placeholder"), "1.5");
  await field.pressSequentially("-2.5");
  await user.expectShader(page, commandShader("a.frag", SCALED.replace("1.5", "-2.5"), TARGET));
  await field.clear();
  await user.expectShader(page, commandShader("a.frag", SCALED, TARGET));
});

pageTest("defines reach a Shadertoy shader, whose assumptions are in view", async (page) => {
  await user.pick(page, "Examples", "Ripples: Shadertoy style");
  await assumptions(page).getByText("This is a Shadertoy shader").waitFor();
  await openMenu(page, "Defines");
  await page.getByRole("textbox", { name: "Defines" }).fill("DROPS=1\n4x");
  await page.getByRole("alert").getByText("A line is left out").waitFor();
  await user.expectShader(page, shaderOf("ripples.glsl", "-DDROPS=1"));
});

pageTest("SPIR-V can be pasted as text and as hexadecimal words", async (page) => {
  await user.paste(page, commandView("a.comp", example("matmul.comp"), "spirv"));
  await user.expectShader(page, shaderOf("matmul.comp"));

  const words = new Uint32Array(Uint8Array.from(spirvOf("fullscreen.vert")).buffer);
  await user.paste(page, Array.from(words, user.hexadecimal).join(", "));
  await user.expectShader(page, shaderOf("fullscreen.vert"));
});

pageTest("each view is what the command prints, beside the three result panes", async (page) => {
  const spirv = spirvOf("lighting.frag");
  await user.drop(page, "a.spv", spirv);
  for (const language of ["SPIR-V", "WGSL", "HLSL", "MSL"]) {
    await user.button(page, language).click();
    await expectView(page, commandView("a.spv", spirv, language.toLowerCase().replace("-", "")));
  }
  for (const pane of ["isa", "statistics", "registers"]) {
    const { y, height } = await page.getByTestId(pane).boundingBox();
    assert.ok(height > 250 && y + height <= 900, pane);
  }
});

pageTest("a view follows the edits, or says why it cannot", async (page) => {
  await user.button(page, "HLSL").click();
  await user.paste(page, SCALED);
  await expectView(page, commandView("a.frag", SCALED, "hlsl"));
  await user.paste(page, SCALED.replace("* tint", "* missing"));
  await views(page).getByText("stale", { exact: true }).waitFor();

  const unwritable = SCALED.replace("* tint", "* tint * gl_PointCoord.x * gl_SamplePosition.x");
  await user.paste(page, unwritable);
  await views(page).getByText("naga cannot write this shader as HLSL").waitFor();
  await user.expectShader(page, commandShader("a.frag", unwritable, TARGET));
});

pageTest(
  "a failed download of naga is reported, and GLSL still compiles",
  async (page) => {
    await user.button(page, "WGSL").click();
    await views(page).getByText("naga could not be loaded").waitFor();
    await user.expectShader(page, shaderOf("lighting.frag"));
  },
  { errorsExpected: true, prepare: (page) => page.context().route("**/naga_bg.wasm", (route) => route.abort()) },
);
