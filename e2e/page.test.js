// The page itself: its layout, the target picker, the keyboard, and never losing text.

import assert from "node:assert/strict";
import { commandShader, eventually, example, pageTest } from "./harness.js";
import * as user from "./playground.js";

const PANES = ["isa", "statistics", "registers"];
const targetButton = (page) => page.getByRole("button", { name: /^Target/ });
const hasResult = (page) => page.getByTestId("isa").locator(".row").first().waitFor();

pageTest(
  "the page opens on gfx1100 with all three panes in view",
  async (page) => {
    await user.expectShader(page, commandShader("a.frag", example("lighting.frag"), "--target=gfx1100"));
    for (const pane of PANES) {
      const { x, y, width, height } = await page.getByTestId(pane).boundingBox();
      assert.ok(width > 300 && height > 250 && x + width <= 1280 && y + height <= 720, pane);
    }
    assert.ok(await page.getByText("not AMD’s").isVisible());
  },
  { viewport: { width: 1280, height: 720 } },
);

pageTest(
  "a phone gets every pane at full width, and nothing sticks out",
  async (page) => {
    await user.pickTarget(page, "gfx1030");
    await hasResult(page);
    for (const pane of PANES) {
      assert.ok((await page.getByTestId(pane).boundingBox()).width > 340, pane);
    }
    for (const view of ["Playground", "Register decoder"]) {
      await user.button(page, view).click();
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375, view);
    }
  },
  { viewport: { width: 375, height: 700 } },
);

pageTest("the colours follow the system's scheme", async (page) => {
  const brightness = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
  assert.ok((await brightness()) > 200);
  await page.emulateMedia({ colorScheme: "dark" });
  assert.ok((await brightness()) < 50);
});

pageTest("the picker groups by generation, finds products and shows the device", async (page) => {
  await targetButton(page).click();
  const picker = page.getByRole("dialog", { name: "Targets" });
  assert.match(await picker.getByRole("option", { selected: true }).innerText(), /gfx1100/);
  assert.match(await picker.getByRole("group", { name: /RDNA 2/ }).innerText(), /gfx1030.*gfx1036/s);

  await page.keyboard.type("7900");
  assert.match((await picker.getByRole("option").allInnerTexts()).join(), /^gfx1100[^,]*7900/);
  assert.match(await picker.getByRole("complementary").innerText(), /VGPRs per SIMD\s+1536\/768/);

  await picker.getByRole("combobox").fill("900");
  assert.match(await picker.getByRole("option", { selected: true }).innerText(), /gfx900/);

  await picker.getByRole("combobox").fill("no such chip");
  await picker.getByText("No target has that name").waitFor();

  await picker.getByRole("combobox").fill("steam deck");
  await picker.getByRole("option").click();
  await picker.waitFor({ state: "hidden" });
  assert.match(await targetButton(page).innerText(), /gfx1033/);
});

pageTest("the keyboard picks a target, and gets out of the editor", async (page) => {
  await targetButton(page).press("Enter");
  await page.getByRole("combobox", { name: "Search targets" }).waitFor();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await eventually(async () => assert.match(await page.locator(":focus").innerText(), /^gfx1101/));

  await user.editor(page).press("Escape");
  await page.keyboard.press("Tab");
  assert.equal(await page.locator("#editor:focus-within").count(), 0);
  assert.equal(await user.editorText(page), example("lighting.frag"));
});

pageTest("occupancy names the limit that binds", async (page) => {
  await user.pickTarget(page, "gfx900");
  const text = `#version 450
    layout(local_size_x = 256) in;
    layout(binding = 0) buffer Data { uint data[]; };
    shared uint table[8192];
    void main() {
        table[data[gl_LocalInvocationIndex]] = 1;
        barrier();
        data[gl_LocalInvocationIndex] = table[gl_LocalInvocationIndex];
    }`;
  await user.drop(page, "a.comp", text);
  // Two workgroups of 32 KiB fit a CU, and each has one wave on each of its four SIMDs.
  await page.getByTestId("statistics").getByText("2 of 10 waves, limited by LDS").waitFor();
});
