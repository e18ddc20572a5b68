// Links, the browser's history, and saved work.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { commandShader, eventually, output, pageTest, scratchFile, setting, siteAddress, spirvOf } from "./harness.js";
import { contentOf, fixture, fragmentOf, linkTo, MARKUP, MARKUP_FILES, NAME_MARKUP, scaling } from "./links.js";
import * as user from "./playground.js";

const shaderOf = (text, target = "gfx1030") => commandShader("a.comp", text, `--target=${target}`);
const alerts = (page) => page.locator(".alerts");
const expectText = (page, text) => user.expectValue(() => user.editorText(page), text);
const savedTexts = (page) =>
  page.evaluate(() => {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith("wavescope.work."));
    return keys.map((key) => JSON.parse(localStorage[key]).link.files[0].text).sort();
  });

async function copy(page, form) {
  await user.button(page, "Share").click();
  await page.evaluate(() => navigator.clipboard.writeText(""));
  await user.button(page, `Copy ${form}`).click();
  await eventually(async () => assert.ok(await user.clipboard(page)));
  await page.keyboard.press("Escape");
  return user.clipboard(page);
}

async function newTab(page, fragment = "") {
  const tab = await page.context().newPage();
  await tab.goto(siteAddress() + fragment);
  return tab;
}

pageTest("a copied link opens the same files, options and code, and the command reads it", async (page) => {
  const binary = spirvOf("tonemap.frag");
  const shader = commandShader("tonemap.spv", binary, "--target=gfx1030", "--wave=32");
  const files = [{ name: "tonemap.spv", base64: binary.toString("base64") }];
  await page.goto(siteAddress() + fragmentOf({ files, target: "navi21", options: { wave_size: 32 } }));
  await user.expectShader(page, shader);

  const link = await copy(page, "link");
  assert.equal(page.url(), link);
  const content = JSON.parse(output("link", "--unpack", link));
  assert.deepEqual([content.files, content.compiler.hashes], [files, [shader.statistics.hash]]);
  assert.equal(await copy(page, "Markdown"), `[tonemap.spv on gfx1030 in Wavescope](${link})`);

  const tab = await newTab(page, new URL(link).hash);
  await user.expectShader(tab, shader);
  assert.equal(await alerts(tab).textContent(), "");
});

pageTest("the command's link gives the command's code", async (page) => {
  scratchFile("factor.h", "#define FACTOR BASE * 2.0");
  const text = scaling(0).replace("\n", '\n#include "factor.h"\n').replace("0.5", "FACTOR");
  const options = ["--target=gfx900", "-DBASE=3.0"];
  await page.goto(output("link", scratchFile("a.comp", text), ...options, `--page=${siteAddress()}`).trim());
  await user.expectShader(page, commandShader("a.comp", text, ...options));
  assert.deepEqual([await user.tabNames(page), await alerts(page).textContent()], [["a.comp", "factor.h"], ""]);
});

pageTest("the fixture of a link opens whole, and says that today's code differs", async (page) => {
  await page.goto(siteAddress() + new URL(fixture("pipeline.links").split(/: |\n/)[1]).hash);
  await alerts(page)
    .getByText(/differs.*0\.1\.0 gave code with the hash 0badc0de, 9c1f03aa/)
    .waitFor();
  assert.equal(
    await page.getByRole("navigation", { name: "Views" }).locator("[aria-current]").textContent(),
    "Compare",
  );
  const { compiler, shown_before, ...copied } = contentOf(await copy(page, "link"));
  assert.deepEqual([compiler.hashes.length, shown_before.length], [2, 2]);
  assert.deepEqual({ ...copied, compiler: null }, { ...JSON.parse(fixture("pipeline.json")), compiler: null });
});

pageTest(
  "the fixture of saved work opens whole, beside a damaged piece",
  async (page) => {
    await user.expectValue(() => user.tabNames(page), ["corner.spv", "tint.frag", "shade.h"]);
    await user.button(page, "Restore").click();
    await expectText(page, "// an earlier try\n");
    await user.button(page, "Saved work").click();
    await page.getByRole("button", { name: /^Damaged work/ }).click();
    await alerts(page).getByText("Your saved work cannot be opened").waitFor();
    assert.equal(await page.evaluate(() => localStorage["wavescope.work.v1.old"]), fixture("saved-work.json"));
  },
  {
    prepare: (page) =>
      page.addInitScript((json) => {
        Object.assign(localStorage, { "wavescope.work.v1.old": json, "wavescope.work.v1.cut": json.slice(0, 99) });
      }, fixture("saved-work.json")),
  },
);

pageTest("typed work outlasts a reload, an example, a link and its edits, with back and forward", async (page) => {
  const [own, linked, edited] = [1, 2, 3].map(scaling);
  await user.paste(page, own);
  await page.reload();
  await expectText(page, own);
  await user.openExample(page, "Tone mapping");

  await page.goto(siteAddress() + linkTo(linked));
  await user.expectShader(page, shaderOf(linked));
  assert.deepEqual(await savedTexts(page), [own]);
  await user.paste(page, edited);
  await user.expectValue(() => savedTexts(page), [own, edited]);
  assert.equal(page.url(), siteAddress());

  await page.goBack();
  await user.expectShader(page, shaderOf(linked));
  await page.goBack();
  await user.expectValue(() => user.tabNames(page), ["untitled", "tonemap.frag"]);
  await page.goForward();
  await page.goForward();
  await user.expectShader(page, shaderOf(edited));
});

pageTest("a second tab, new or duplicated, never overwrites the first one's work", async (page) => {
  const [first, second, third] = [1, 2, 3].map(scaling);
  await user.paste(page, first);
  const tab = await newTab(page);
  await expectText(tab, first);
  await user.paste(tab, second);
  await user.expectValue(() => savedTexts(page), [first, second]);

  // A window that a page opens gets a copy of its session storage, as a duplicated tab does.
  const [duplicate] = await Promise.all([page.waitForEvent("popup"), page.evaluate(() => void open(location.href))]);
  await expectText(duplicate, first);
  await user.paste(duplicate, third);
  await user.expectValue(() => savedTexts(page), [first, second, third]);
  await page.reload();
  await expectText(page, first);

  await user.button(page, "Saved work").click();
  page.once("dialog", (dialog) => dialog.accept());
  await page
    .getByRole("button", { name: /^Delete/ })
    .last()
    .click();
  await user.expectValue(() => savedTexts(page), [first, third]);
});

const fillStorage = (page) =>
  page.evaluate(() => {
    for (let size = 1 << 23, index = 0; size >= 1; index++) {
      try {
        localStorage.setItem(`filler${index}`, "x".repeat(size));
      } catch {
        size >>= 1;
      }
    }
  });

pageTest("a changed setting of a link is saved, but not what the page itself fits to the shader", async (page) => {
  const text = scaling(0).replace("0.5", "GAIN").replace("void", "layout(constant_id = 3) const float GAIN = 1.0;\nvoid");
  const link = siteAddress() + fragmentOf({ files: [{ name: "a.comp", text, constants: { GAIN: 2.5 } }], target: "gfx1030" });
  await page.goto(link);
  await user.expectShader(page, shaderOf(scaling(2)));
  assert.deepEqual([await savedTexts(page), page.url()], [[], link]);
  await user.pickTarget(page, "gfx900");
  await user.expectValue(() => savedTexts(page), [text]);
  await page.reload();
  await user.expectShader(page, shaderOf(scaling(2), "gfx900"));
  await page.goBack();
  await user.expectShader(page, shaderOf(scaling(2)));
});

pageTest("a run's settings and counters are saved and shared, and a link's leave the user's own alone", async (page) => {
  const content = JSON.parse(fixture("run.json"));
  const field = (name) => page.getByTestId("run").getByLabel(name, { exact: true });
  await page.evaluate(() => (localStorage["wavescope.counters"] = "name=Own"));
  await page.goto(siteAddress() + fragmentOf(content));
  await field("gain").fill("9");
  await user.expectValue(() => savedTexts(page), [content.files[0].text]);
  await page.reload();
  assert.deepEqual([await field("gain").inputValue(), await field("Workgroups X").inputValue()], ["9", "3"]);
  await user.button(page, "Counters").click();
  assert.equal(await field("Counter definitions").inputValue(), content.run.counters);
  await field("Counter definitions").fill("name=Edited");
  const run = { ...content.run, values: { gain: "9" }, counters: "name=Edited" };
  assert.deepEqual(contentOf(await copy(page, "link")).run, run);
  await page.goto(siteAddress() + linkTo(scaling(1), { view: "run" }));
  await field("Counter definitions").waitFor({ state: "detached" });
  await user.button(page, "Counters").click();
  await user.expectValue(() => field("Counter definitions").inputValue(), "name=Own");
});

pageTest("work that found no room is reported from any entry of the history, until it is saved", async (page) => {
  await fillStorage(page);
  await user.paste(page, scaling(1));
  await page.goto(siteAddress() + linkTo(scaling(2)));
  await expectText(page, scaling(2));
  assert.match(await alerts(page).textContent(), /Back or Forward.*not being saved/);
  await page.evaluate(() => localStorage.clear());
  await user.paste(page, scaling(3));
  await user.expectValue(() => savedTexts(page), [scaling(1), scaling(3)]);
  await user.expectValue(() => alerts(page).textContent(), "");
});

pageTest("a full storage is reported until there is room again", async (page) => {
  await fillStorage(page);
  await user.paste(page, scaling(1));
  await alerts(page)
    .getByText(/not being saved.*full/)
    .waitFor();
  await page.evaluate(() => localStorage.clear());
  await user.paste(page, scaling(2));
  await user.expectValue(() => savedTexts(page), [scaling(2)]);
  await user.expectValue(() => alerts(page).textContent(), "");
});

pageTest(
  "a blocked storage is reported, and the history still holds the work",
  async (page) => {
    await alerts(page).getByText("Your work is not being saved").waitFor();
    await user.paste(page, scaling(1));
    await page.goto(siteAddress() + linkTo(scaling(2)));
    await expectText(page, scaling(2));
    await page.goBack();
    await expectText(page, scaling(1));
  },
  {
    prepare: (page) =>
      page.addInitScript(() => {
        const get = () => {
          throw new DOMException("Access is denied", "SecurityError");
        };
        Object.defineProperties(window, { localStorage: { get }, sessionStorage: { get } });
      }),
  },
);

pageTest("a link that cannot be opened says why, and leaves the user's work in view", async (page) => {
  await user.paste(page, scaling(1));
  const whole = linkTo(scaling(2));
  for (const [fragment, message] of [
    [whole.slice(0, -20), "cut off"],
    [`${whole.slice(0, 30)}*${whole.slice(30)}`, "damaged"],
    [whole.replace("v1", "v2"), "newer Wavescope"],
    [fragmentOf({ files: [{ name: "a" }], target: "gfx1030" }), "either `text` or `base64`"],
  ]) {
    await page.goto(siteAddress() + fragment);
    await alerts(page).getByText(message).waitFor();
    await expectText(page, scaling(1));
  }
  await page.goto(siteAddress() + linkTo(scaling(2), { target: "gfx9999" }));
  await alerts(page).getByText("gfx9999, which this version").waitFor();
  await expectText(page, scaling(2));
});

pageTest("markup in a link stays text on the page, and in the command's HTML report", async (page) => {
  const expectOnlyText = (scope) =>
    eventually(async () => {
      assert.ok((await scope.locator("body").textContent()).includes(NAME_MARKUP));
      assert.ok(await scope.locator("[data-testid=isa] .row, .problems li").count());
      assert.equal(await scope.locator("#injected").count(), 0);
    });
  for (const file of MARKUP_FILES) {
    const more = { [MARKUP]: 1, language: "spirv", compiler: { version: MARKUP, hashes: [MARKUP] } };
    await page.goto(siteAddress() + fragmentOf({ files: [file], target: "gfx1030", ...more }));
    await user.expectValue(() => user.tabNames(page), [file.name]);
    await alerts(page).getByText(`Wavescope ${MARKUP} gave`).waitFor();
    await expectOnlyText(page);
  }
  const paths = MARKUP_FILES.map(({ name, text }) => scratchFile(name, text));
  const report = await page.context().newPage();
  await report.setContent(spawnSync(setting("WAVESCOPE"), [...paths, "--each", "--format=html"]).stdout.toString());
  await expectOnlyText(report);
  assert.equal(await report.locator(`.row[data-file="${NAME_MARKUP}"]`).first().getAttribute("data-line"), "7");
  assert.ok((await report.locator(".problems").textContent()).includes(NAME_MARKUP));
  assert.ok((await report.locator(".source").first().textContent()).includes(MARKUP));
});
