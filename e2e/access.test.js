// Everyone can use the page: themes, pane sizes, phones, the keyboard, and axe-core's checks of every view.

import assert from "node:assert/strict";
import axe from "axe-core";
import { addFaultsTo } from "./faults.js";
import { pageTest } from "./harness.js";
import * as user from "./playground.js";

const POPOVERS = ["Target", "Options", "Defines", "Constants", "Formats", "Download", "Share", "Saved work", "Bug report"];
const CONSTANTS = `layout(constant_id = 0) const int COUNT = 2;
layout(constant_id = 1) const bool IS_ON = true;
layout(binding = 0) buffer Data { int x; };
void main() { x = IS_ON ? COUNT : 0; }`;
const withFaults = { errorsExpected: true, prepare: (page) => addFaultsTo(page, "worker") };

const brightness = (page) => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));

/** Goes through each view with something in it, and each pop-over, and calls `look` there. */
async function tour(page, look) {
  await user.openExample(page, "Primes");
  await page.getByRole("list", { name: "Advice" }).waitFor();
  await user.showView(page, "Compare");
  await look("Nothing to compare");
  await page.getByRole("button", { name: /^Pin this result/ }).click();
  await user.showView(page, "Code");
  await user.pick(page, "Wave", "32");
  await user.sourceLine(page, "n % odd").click();
  await page.locator(".delta").first().waitFor();
  await look("Code");

  await page.getByRole("button", { name: /^Peak/ }).click();
  await page.locator(".inspector .encoding").first().waitFor();
  await look("Instruction");
  await page.locator(".row.selected .vgpr").first().click();
  await page.locator(".row.writes").first().waitFor();
  await look("Register");

  const views = { Occupancy: ".chart", Graph: ".block", IR: "#pass .cm-line", Compare: ".pair", Sweep: ".sweep td" };
  for (const [view, content] of Object.entries(views)) {
    await user.showView(page, view);
    await page.locator(content).first().waitFor();
    await look(view);
  }
  await user.showView(page, "Code");
  await user.drop(page, "gain.comp", CONSTANTS);
  await page.getByRole("button", { name: /^Constants/ }).waitFor();
  await user.editor(page).press("ControlOrMeta+End");
  await page.keyboard.insertText("// TRAP");
  await user.button(page, "Bug report").waitFor();
  await page.keyboard.press("Backspace");
  await page.locator(".isa:not(.stale)").waitFor();
  for (const opener of POPOVERS) {
    await page.getByRole("button", { name: new RegExp(`^${opener}`) }).click();
    if (opener === "Formats") for (const name of ["Add attribute", "Add target"]) await user.button(page, name).click();
    await page.locator(":popover-open :is(button, input, textarea)").first().waitFor();
    await look(opener);
    await page.keyboard.press("Escape");
  }
  assert.equal(await page.locator("[popover]").count(), POPOVERS.length, "every pop-over was visited");
  await user.button(page, "Register decoder").click();
  await look("Decoder");
}

for (const colorScheme of ["light", "dark"]) {
  pageTest(
    `axe-core finds nothing serious in the ${colorScheme} theme`,
    async (page) => {
      const faults = [];
      await page.evaluate(axe.source);
      await tour(page, async (where) => {
        const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
        for (const { id, nodes } of violations.filter(({ impact }) => ["serious", "critical"].includes(impact))) {
          faults.push(
            `${where}: ${id}, ${nodes.length} times, first at ${nodes[0].target}: ${nodes[0].failureSummary}`,
          );
        }
      });
      assert.deepEqual(faults, []);
    },
    { colorScheme, ...withFaults },
  );
}

pageTest(
  "no view sticks out of a phone's screen",
  (page) =>
    tour(page, async (where) => {
      const edges = await page
        .locator(".pane, :popover-open, .strip button")
        .evaluateAll((all) => all.map((it) => it.getBoundingClientRect().right));
      assert.ok(Math.max(...edges, await page.evaluate(() => document.documentElement.scrollWidth)) <= 390, where);
    }),
  { viewport: { width: 390, height: 844 }, ...withFaults },
);

pageTest("the theme can be picked against the system's, and is remembered", async (page) => {
  await user.button(page, "Theme: system").click();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.ok((await brightness(page)) > 200);
  await user.button(page, "Theme: light").click();
  await page.emulateMedia({ colorScheme: "light" });
  await page.reload();
  await user.button(page, "Theme: dark").waitFor();
  assert.ok((await brightness(page)) < 50);
});

pageTest("panes are resized by pointer and keyboard, and keep their sizes", async (page) => {
  const width = async () =>
    Math.round((await page.getByRole("region", { name: "Source" }).boundingBox()).width / 10) * 10;
  const handle = page.getByRole("separator", { name: "Source and results" });
  const usual = await width();
  await handle.hover();
  await page.mouse.down();
  await page.mouse.move(712, 400);
  await page.mouse.up();
  await user.expectValue(width, 700);
  await page.reload();
  await user.expectValue(width, 700);

  await handle.press("ArrowLeft");
  await user.expectValue(width, 670);
  await handle.press("Enter");
  await user.expectValue(width, usual);
});

pageTest("Tab reaches every control, and nothing traps it", async (page) => {
  await user.instructions(page).waitFor();
  const controls = await page
    .locator(":is(a, button, select, input, summary, [tabindex='0']):visible:not(:disabled)")
    .all();
  for (let presses = 0; presses < controls.length + 5; presses++) {
    await page.keyboard.press("Escape");
    await page.keyboard.press("Tab");
    await page.evaluate(() => document.activeElement.setAttribute("data-reached", ""));
  }
  const missed = page.locator(
    ":is(a, button, select, input, summary, [tabindex='0']):visible:not(:disabled, [data-reached])",
  );
  assert.deepEqual(await missed.evaluateAll((all) => all.map((it) => it.outerHTML)), []);
});
