// Several files in tabs, and `#include` between them.

import assert from "node:assert/strict";
import { commandShader, eventually, example, pageTest, scratchFile } from "./harness.js";
import * as user from "./playground.js";

const HEADER = "vec4 graded(vec4 color) {\n    return sqrt(color);\n}\n";
const SHADER = `#version 450
#include "lib/grade.glsl"
layout(location = 0) in vec4 tint;
layout(location = 0) out vec4 color;
void main() { color = graded(tint); }
`;
const shaderWith = (header) => commandShader("a.frag", SHADER.replace(/#include.*/, header), "--target=gfx1100");
const expectTabs = (page, names) => eventually(async () => assert.deepEqual(await user.tabNames(page), names));

async function rename(page, from, to, key = "Enter") {
  await user.button(page, `Rename ${from}`).click();
  await page.getByRole("textbox", { name: "File name" }).fill(to);
  await page.keyboard.press(key);
}

pageTest("dropped files include each other, and editing the header compiles the shader", async (page) => {
  await user.drop(page, "grade.glsl", HEADER, "main.frag", SHADER);
  await user.expectShader(page, shaderWith(HEADER));
  await expectTabs(page, ["grade.glsl", "main.frag"]);
  assert.equal(await user.shownName(page), "main.frag");

  await user.button(page, "grade.glsl").click();
  await page.getByText("Compiled as part of main.frag").waitFor();
  await user.paste(page, HEADER.replace("sqrt", "exp2"));
  await user.expectShader(page, shaderWith(HEADER.replace("sqrt", "exp2")));
});

pageTest("an error is marked in its own tab, and a click goes there", async (page) => {
  const files = [scratchFile("main.frag", SHADER), scratchFile("grade.glsl", HEADER.replace("sqrt", "xsqrt"))];
  await page.locator("input[type=file]").setInputFiles(files);
  const place = user.button(page, "grade.glsl:2:12");
  await place.waitFor();
  assert.equal(await page.locator(".cm-lintRange-error").count(), 0);
  assert.equal(await page.locator(".tabs li", { hasText: "grade.glsl" }).locator(".badge").innerText(), "1");

  await place.click();
  assert.deepEqual(await page.locator(".cm-lintRange-error").allTextContents(), ["xsqrt"]);
  await page.keyboard.press("Delete");
  await user.expectShader(page, shaderWith(HEADER));
});

pageTest("tabs are added, renamed, closed and brought back", async (page) => {
  await user.paste(page, SHADER);
  await rename(page, "untitled", "main.frag");
  await user.button(page, "New tab").click();
  await user.paste(page, HEADER);
  await rename(page, "untitled", "main.frag");
  await page.getByText("Another tab is already called main.frag.").waitFor();
  await rename(page, "untitled", "regret", "Escape");
  await rename(page, "untitled", "grade.glsl");
  await expectTabs(page, ["main.frag", "grade.glsl"]);
  await user.expectShader(page, shaderWith(HEADER));

  await user.button(page, "Close grade.glsl").click();
  await user.problems(page).filter({ hasText: "lib/grade.glsl" }).waitFor();
  await user.button(page, "Restore").click();
  await user.expectShader(page, shaderWith(HEADER));
  assert.equal(await user.editorText(page), HEADER);
});

pageTest("each tab keeps its own history, and the shown one is compiled", async (page) => {
  await user.editor(page).press("x");
  await user.pick(page, "Examples", "Full-screen triangle");
  await expectTabs(page, ["lighting.frag", "fullscreen.vert"]);
  await user.expectShader(page, commandShader("a.vert", example("fullscreen.vert"), "--target=gfx1100"));

  await user.button(page, "lighting.frag").click();
  await user.editor(page).press("ControlOrMeta+z");
  await user.expectShader(page, commandShader("a.frag", example("lighting.frag"), "--target=gfx1100"));
});

pageTest("typed text has a way back after a file of the same name, and the decoder", async (page) => {
  await user.paste(page, "// <b>first</b> draft");
  await user.drop(page, "untitled", example("matmul.comp"));
  await user.button(page, "Restore").waitFor();
  assert.equal(await user.editorText(page), example("matmul.comp"));

  await user.button(page, "Restore").click();
  await user.button(page, "Register decoder").click();
  await user.button(page, "Playground").click();
  assert.equal(await user.editorText(page), "// <b>first</b> draft");
});
