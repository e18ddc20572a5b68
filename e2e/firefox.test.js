// The main path in Firefox. Playwright drives only its own builds of it, so Puppeteer does, through WebDriver BiDi.

import assert from "node:assert/strict";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { commandShader, eventually, example, scratchFile, setting, siteAddress } from "./harness.js";

test("in Firefox: type, pick a target, open a file, mend an error, and look into the result", async (t) => {
  const defaultViewport = { width: 1440, height: 900 };
  const browser = await puppeteer.launch({ browser: "firefox", executablePath: setting("FIREFOX"), defaultViewport });
  t.after(() => browser.close());
  const page = await browser.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));

  const texts = (selector) => page.$$eval(selector, (all) => all.map((element) => element.textContent));
  const click = (selector) => page.locator(selector).click();
  const expectCode = (name, text, target) => {
    const { code, statistics, registers } = commandShader(name, text, `--target=${target}`);
    return eventually(async () => {
      assert.deepEqual(await texts('[data-statistic="hash"]'), [statistics.hash]);
      assert.deepEqual(
        (await texts(".listing .row code")).slice(0, 20),
        code.slice(0, 20).map((line) => line.text),
      );
      assert.deepEqual((await texts(".registers .word")).map(Number).sort(), registers.map((it) => it.value).sort());
      assert.deepEqual(await texts(".stale"), []);
    });
  };

  await page.goto(siteAddress());
  await expectCode("a.frag", example("lighting.frag"), "gfx1100");

  await click("#target");
  await page.locator('[aria-label="Search targets"]').fill("gfx1030");
  await page.keyboard.press("Enter");
  await expectCode("a.frag", example("lighting.frag"), "gfx1030");

  const text = example("raymarch.frag");
  await (await page.$("input[type=file]")).uploadFile(scratchFile("raymarch.frag", text));
  await expectCode("a.frag", text, "gfx1030");

  await click("#editor .cm-line::-p-text(MAX_STEPS = 96)");
  await page.keyboard.press("End");
  await page.keyboard.press("Backspace");
  await page.waitForSelector(".isa.stale");
  await page.keyboard.type("0;");
  await expectCode("a.frag", text.replace("= 96;", "= 960;"), "gfx1030");

  await click(".listing .row .mnemonic.valu");
  await page.waitForSelector(".inspector .encoding");
  await page.waitForSelector("#editor .cm-line.linked");
  for (const [view, content] of [
    ["Occupancy", ".chart .own"],
    ["Graph", ".block.divergent"],
    ["Sweep", ".sweep td"],
  ]) {
    await click(`.views button::-p-text(${view})`);
    await page.waitForSelector(content);
  }
  assert.deepEqual(faults, []);
});
