// The views beyond the first: occupancy, the graph, the passes, comparisons and sweeps.

import assert from "node:assert/strict";
import { commandShader, eventually, example, pageTest } from "./harness.js";
import * as user from "./playground.js";

const shaderOf = (name, ...args) => commandShader(name, example(name), "--target=gfx1100", ...args);

/** Each statistic that the comparison shows as changed, as its key and its two values. */
const shownChanges = (page) =>
  page
    .locator("[data-change]")
    .evaluateAll((all) =>
      all.map((it) => [it.dataset.change, ...it.lastChild.textContent.match(/\d+/g).slice(0, 2).map(Number)]),
    );

function expectChanges(page, before, after) {
  const changed = Object.keys(after.statistics).filter(
    (key) => key !== "hash" && before.statistics[key] !== after.statistics[key],
  );
  assert.notDeepEqual(changed, []);
  return user.expectValue(
    () => shownChanges(page),
    changed.map((key) => [key, before.statistics[key], after.statistics[key]]),
  );
}

pageTest("the occupancy charts place the shader, and what they ask for gains a wave", async (page) => {
  const withTable = (words) => `#version 450
    layout(local_size_x = 256) in;
    layout(binding = 0) buffer Data { uint data[]; };
    shared uint table[${words}];
    void main() {
        table[data[gl_LocalInvocationIndex]] = 1;
        barrier();
        data[gl_LocalInvocationIndex] = table[gl_LocalInvocationIndex];
    }`;
  await user.pickTarget(page, "gfx900");
  await user.drop(page, "a.comp", withTable(8192));
  await user.showView(page, "Occupancy");
  const view = page.getByTestId("waves");
  await view.getByText("2 of 10 waves, limited by LDS.").waitFor();
  assert.deepEqual(await view.locator(".chart .own").allTextContents(), ["2", "2", "2"]);

  const { statistics } = commandShader("a.comp", withTable(8192), "--target=gfx900");
  const tiles = await view.locator(".headlines dd").allTextContents();
  assert.deepEqual(tiles.map(Number), [2, statistics.latency, statistics.inverse_throughput]);
  const shares = await view.locator(".shares .value").allTextContents();
  assert.equal(
    shares.reduce((sum, share) => sum + Number(share), 0),
    statistics.vgprs_allocated,
  );

  const goal = await view
    .getByRole("img", { name: /^Waves by LDS/ })
    .locator(".goal")
    .getAttribute("title");
  await user.paste(page, withTable(Number(/up to (\d+)/.exec(goal)[1]) / 4));
  await view.getByText("3 of 10 waves").waitFor();
});

pageTest("the graph tells uniform branches from divergent ones, and a block selects its rows", async (page) => {
  const text = example("tonemap.frag");
  const kinds = async () => [...new Set(await page.locator(".block b:not(:empty)").allTextContents())];
  await user.drop(page, "a.frag", text);
  await user.showView(page, "Graph");
  await user.expectValue(kinds, ["uniform"]);

  await page.locator(".block").nth(1).click();
  const count = Number(/(\d+) instr/.exec(await page.locator(".block").nth(1).innerText())[1]);
  await user.expectValue(async () => (await user.rowsWith(page, ".member:not(:has(.label))")).length, count);

  await user.paste(page, text.replace("switch (curve)", "switch (pixel.x & 3)"));
  await user.expectValue(kinds, ["divergent"]);
});

pageTest("each pass has its text, which follows the edits", async (page) => {
  await user.paste(page, "#version 450\nin float x;\nout float y;\nvoid main() { y = sin(x); }");
  await user.showView(page, "IR");
  const [passes, text] = [page.getByRole("navigation", { name: "Passes" }).getByRole("button"), page.locator("#pass")];
  await text.getByText(/sin/i).first().waitFor();
  assert.doesNotMatch(await text.innerText(), /v_sin_f32/);
  await passes.last().click();
  await text
    .getByText(/v_sin_f32/)
    .first()
    .waitFor();

  await user.paste(page, "#version 450\nin float x;\nout float y;\nvoid main() { y = sqrt(x); }");
  await text
    .getByText(/v_sqrt_f32/)
    .first()
    .waitFor();
});

pageTest("a pinned result shows what an edit changes, in the statistics and as a diff", async (page) => {
  const text = example("lighting.frag").replace("0.2 * albedo.rgb", "0.2 * sin(albedo.rgb)");
  const [before, after] = [shaderOf("lighting.frag"), commandShader("a.frag", text, "--target=gfx1100")];
  await user.expectShader(page, before);
  await user.button(page, "Pin").click();
  await user.paste(page, text);
  const added = after.statistics.instructions - before.statistics.instructions;
  await user.expectValue(() => page.locator(".headlines .delta.hurt").first().textContent(), `+${added}`);

  await user.button(page, "the pinned result").click();
  await expectChanges(page, before, after);
  await eventually(async () => {
    await user.button(page, "Next change").click();
    assert.match((await page.locator(".pair.added").allTextContents()).join(), /v_sin_f32/);
  });
  assert.match(await page.getByTestId("compare").locator("footer").innerText(), /^\d{1,2} removed/);

  await user.button(page, "Pin again").click();
  await page.getByText("No statistic has changed.").waitFor();
  await page.getByText("0 removed, 0 added.").waitFor();
});

pageTest("another target or wave size stands beside the result", async (page) => {
  await user.showView(page, "Compare");
  await page.getByRole("button", { name: /^The other wave size/ }).click();
  await expectChanges(page, shaderOf("lighting.frag", "--wave=32"), shaderOf("lighting.frag"));

  await user.pick(page, "Other target", "gfx900");
  const onVega = commandShader("a.frag", example("lighting.frag"), "--target=gfx900");
  await expectChanges(page, onVega, shaderOf("lighting.frag"));
  const left = await page.locator(".pair > :first-child code").allTextContents();
  assert.deepEqual(
    left,
    onVega.code.slice(0, left.length).map((line) => line.text),
  );

  await user.button(page, "Stop comparing").click();
  await page.getByRole("button", { name: /^Pin this result/ }).waitFor();
});

pageTest("a sweep gives the command's figures for every combination, sorts, and shows what fails", async (page) => {
  const table = () =>
    page
      .locator(".sweep tbody tr")
      .evaluateAll((rows) => rows.map((row) => [...row.cells].slice(0, 4).map((it) => it.textContent)));
  await user.openExample(page, "Matrix product");
  await user.showView(page, "Sweep");
  await user.pick(page, "Kind of axis 1", "Wave size");
  await user.button(page, "Add an axis").click();
  await page.getByRole("textbox", { name: "Name of axis 2" }).fill("TILE");
  await page.getByRole("textbox", { name: "Values of axis 2" }).fill("8, 4");
  const rows = ["32", "64"].flatMap((wave) =>
    ["8", "4"].map((tile) => [
      wave,
      tile,
      "cs",
      String(shaderOf("matmul.comp", `--wave=${wave}`, `-DTILE=${tile}`).statistics.instructions),
    ]),
  );
  await user.expectValue(table, rows);

  await user.button(page, "Instructions").click();
  await user.expectValue(
    table,
    rows.toSorted((a, b) => a[3] - b[3]),
  );
  await user.button(page, "Instructions").click();
  await user.expectValue(
    table,
    rows.toSorted((a, b) => b[3] - a[3]),
  );
  await user.button(page.getByTestId("sweep"), "Copy").click();
  await eventually(async () =>
    assert.match(await user.clipboard(page), /^wave\tTILE\tstage\tinstructions\t.*(\n.+){4}\n$/),
  );

  await page.getByRole("textbox", { name: "Values of axis 2" }).fill("oops");
  await page.getByRole("cell", { name: /oops/ }).first().waitFor();
  await page.getByRole("textbox", { name: "Values of axis 2" }).fill("1..9999");
  await page.getByRole("alert").getByText("at most 1024 combinations").waitFor();
});
