// What a user does on the page, and what they see there.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { eventually } from "./harness.js";

export const editor = (page) => page.getByRole("textbox", { name: /Shader source/ });
export const problems = (page) => page.getByRole("list", { name: "Problems" }).getByRole("listitem");
export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const pick = (page, name, label) => page.getByRole("combobox", { name, exact: true }).selectOption({ label });

export const tabNames = (page) => page.locator(".tabs .name").allTextContents();
export const shownName = (page) => page.locator(".tabs [aria-current]").textContent();

export const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());

/** Replaces the editor's text through the clipboard. */
export async function paste(page, text) {
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await editor(page).press("ControlOrMeta+a");
  await editor(page).press("ControlOrMeta+v");
}

/** The editor's whole text, which it renders only in part. */
export async function editorText(page) {
  await editor(page).press("ControlOrMeta+a");
  await editor(page).press("ControlOrMeta+c");
  return clipboard(page);
}

/** Drops files, each a name and then contents, on the middle of the source pane, where the editor would take them. */
export async function drop(page, ...files) {
  await page.getByRole("region", { name: "Source" }).evaluate(
    (pane, files) => {
      const dataTransfer = new DataTransfer();
      for (let at = 0; at < files.length; at += 2) {
        dataTransfer.items.add(new File([new Uint8Array(files[at + 1])], files[at]));
      }
      pane.scrollIntoView({ block: "nearest" });
      const { x, y, width, height } = pane.getBoundingClientRect();
      const target = document.elementFromPoint(x + width / 2, y + height / 2);
      target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    },
    files.map((item, at) => (at % 2 ? [...Buffer.from(item)] : item)),
  );
}

export async function pickTarget(page, query) {
  await page.getByRole("button", { name: /^Target/ }).click();
  const search = page.getByRole("combobox", { name: "Search targets" });
  await search.fill(query);
  await search.press("Enter");
}

export const hexadecimal = (word) => `0x${word.toString(16).padStart(8, "0")}`;

/** The registers in an element, in the form of the command's JSON, with the word that each bit diagram spells. */
export function readRegisters(scope) {
  return scope.locator(".register").evaluateAll((registers) =>
    registers.map((register) => ({
      name: register.querySelector("strong").textContent,
      value: Number(register.querySelector(".word").textContent),
      diagram: parseInt(register.querySelector(".bits").textContent, 2),
      fields: [...register.querySelectorAll("tbody tr")].map(({ cells: [name, , value] }) => [
        name.textContent,
        Number(value.querySelector("input")?.value ?? value.textContent),
      ]),
    })),
  );
}

export async function assertRegisters(scope, registers) {
  const byName = (a, b) => a.name.localeCompare(b.name);
  const expected = registers.map(({ name, value, fields }) => {
    return { name, value, diagram: value, fields: fields.map((field) => [field.name, field.value]) };
  });
  assert.deepEqual((await readRegisters(scope)).sort(byName), expected.sort(byName));
}

export const listing = (page) => page.getByTestId("isa").locator(".row code").allTextContents();

/** Waits until the three panes show the shader that the command reported. */
export function expectShader(page, shader, { stale = false } = {}) {
  return eventually(async () => {
    const shown = await page
      .getByTestId("statistics")
      .locator("[data-statistic]")
      .evaluateAll((cells) => cells.map((cell) => [cell.dataset.statistic, cell.textContent]));
    const statistics = Object.entries(shader.statistics).map(([key, value]) => [key, String(value ?? "–")]);
    assert.deepEqual(Object.fromEntries(shown), Object.fromEntries(statistics));

    const rows = await listing(page);
    assert.ok(rows.length >= Math.min(shader.code.length, 35), "the listing fills its pane");
    assert.deepEqual(rows, shader.code.slice(0, rows.length).map((line) => line.text));

    await assertRegisters(page.getByTestId("registers"), shader.registers);

    for (const pane of ["isa", "statistics", "registers"]) {
      assert.equal(await page.getByTestId(pane).getByText("stale", { exact: true }).isVisible(), stale, pane);
    }
  });
}

export const showView = (page, name) => button(page.getByRole("navigation", { name: "Views" }), name).click();

export const instructions = (page) => page.getByRole("group", { name: "Instructions" });
export const inspector = (page) => page.getByRole("region", { name: "Selection" });
export const sourceLine = (page, text) => page.locator("#editor .cm-line", { hasText: text });

/** The indices of the listing's rows that match a selector. */
export const rowsWith = (page, selector) =>
  page.locator(`.listing .row${selector}`).evaluateAll((rows) => rows.map((row) => Number(row.dataset.row)));

/** Waits until reading gives what is expected. */
export const expectValue = (read, expected) => eventually(async () => assert.deepEqual(await read(), expected));

/** Opens the example whose title starts like this. */
export async function openExample(page, start) {
  const titles = await page.getByRole("combobox", { name: "Examples" }).locator("option").allTextContents();
  await pick(page, "Examples", titles.find((title) => title.startsWith(start)));
}

/** The name and bytes of the file that one of the listing's downloads gives. */
export async function download(page, choice) {
  await button(page.getByTestId("isa"), "Download").click();
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name: choice }).click()]);
  return [file.suggestedFilename(), readFileSync(await file.path())];
}
