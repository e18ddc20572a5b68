// The Run view: results, inputs, stepping, the profile and counters, held to what the command gives.

import assert from "node:assert/strict";
import axe from "axe-core";
import { eventually, example, pageTest, scratchFile, wavescope } from "./harness.js";
import * as user from "./playground.js";

const pane = (page) => page.getByTestId("run");
const click = (page, name) => user.button(pane(page), name).click();
const text = (page, id) => () => page.getByTestId(id).textContent();
const counter = (page, name) => () => page.locator(`[data-counter="${name}"] summary > :last-child`).textContent();
const cells = (scope) => () => scope.locator("td").allTextContents();
const pixel = (page, x, y) => () =>
  pane(page)
    .locator("canvas")
    .evaluate((canvas, [x, y]) => [...canvas.getContext("2d").getImageData(x, y, 1, 1).data], [x, y]);

async function run(page) {
  await click(page, "Run");
  await page.getByTestId("run-status").getByText("instructions in").waitFor();
}

async function openToRun(page, name, source) {
  await user.drop(page, name, source);
  await user.expectValue(() => user.shownName(page), name);
  await page.locator(".isa:not(.stale)").waitFor();
  await user.showView(page, "Run");
}

const SUMS = `#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint trips; uint sums[]; };
shared uint latest[64];
void main() {
    uint own = gl_LocalInvocationIndex;
    for (uint trip = 0; trip < trips; trip++) {
        latest[own] = 100 * trip + own;
        barrier();
        if (own < 16) sums[own] += latest[63 - own];
        barrier();
    }
}
`;

pageTest("a shader is run, stepped back and forth, and given a counter", async (page) => {
  await openToRun(page, "sums.comp", SUMS);
  await pane(page).getByRole("spinbutton", { name: "Workgroups X" }).fill("1");
  await pane(page).getByRole("combobox", { name: "trips" }).fill("3");
  await pane(page).getByRole("combobox", { name: "sums[]" }).fill("index");
  await run(page);
  const sums = pane(page).getByRole("group", { name: "Data: sums" });
  await user.expectValue(cells(sums), Array.from({ length: 16 }, (_, own) => String(own + 300 + 3 * (63 - own))));
  await click(page, "Next page of Data: sums");
  await user.expectValue(async () => (await cells(sums)())[0], "16");

  const read = page.getByTestId("isa").locator(".row", { hasText: /ds_(read|load)/ });
  await user.pick(page, "Profile", "Active lanes");
  await eventually(async () => assert.match(await read.locator(".figure").evaluate((it) => it.outerHTML), /"25%"|>25%/));

  await click(page, "Step");
  await page.getByTestId("position").getByText(/^1 of/).waitFor();
  const registers = cells(pane(page).getByRole("table", { name: "Vector registers" }));
  const firstDword = async () => (await cells(pane(page).getByRole("table", { name: "LDS" }))())[1];
  const start = await registers();
  assert.deepEqual([start.slice(0, 4), await firstDword()], [["0", "1", "2", "3"], "–"]);
  await read.locator(".breakpoint").click();
  for (const [button, value] of [["Continue to a breakpoint", "1"], ["Continue to a breakpoint", "101"], ["Continue backwards", "1"]]) {
    await click(page, button);
    await user.expectValue(firstDword, value);
    assert.match(await text(page, "active-lanes")(), /^16 of/);
    assert.equal(await page.locator(".row.current code").textContent(), await text(page, "next-instruction")());
  }
  const [position, before] = [await text(page, "position")(), await registers()];
  await click(page, "Step forwards");
  await eventually(async () => assert.notDeepEqual(await registers(), before));
  await click(page, "Step back");
  await user.expectValue(async () => [await text(page, "position")(), await registers()], [position, before]);
  await click(page, "Continue backwards");
  await user.expectValue(registers, start);

  await click(page, "Counters");
  await click(page, "Add a counter");
  const definitions = pane(page).getByRole("textbox", { name: "Counter definitions" });
  const own = scratchFile("own.txt", await definitions.inputValue());
  const options = ["--target=gfx1100", "--set=trips=3", `--counters=${own}`];
  const { counters } = wavescope("run", scratchFile("sums.comp", SUMS), ...options);
  for (const name of ["CSVALUInsts", "CSLDSInsts", "MyCounter1"]) {
    await user.expectValue(counter(page, name), String(Number(counters[name].toFixed(4))));
  }
  await pane(page).getByText("SQ_PERF_SEL_INSTS_VALU / SQ_PERF_SEL_INSTS_SALU").waitFor();
  await definitions.fill("name=Misses\nGL2C*_PERF_SEL_MISS[0..1]\neqn=0,1,+\nname=Bad\neqn=(1),max3");
  await user.expectValue(counter(page, "Misses"), "unavailable");
  await pane(page).getByText("Line 5, column 9: `max3` takes 3 values").waitFor();
});

pageTest("a run and its worker outlast a visit to every other view", async (page) => {
  await openToRun(page, "sums.comp", SUMS);
  await pane(page).getByRole("combobox", { name: "trips" }).fill("1");
  await run(page);
  const status = await text(page, "run-status")();
  for (const view of ["Code", "IR", "Graph", "Compare", "Occupancy", "Sweep", "Run"]) await user.showView(page, view);
  await user.expectValue(text(page, "run-status"), status);
  assert.equal(page.workers().filter((worker) => worker.url().includes("runner")).length, 1);
});

const TINTED = `#version 450
layout(binding = 0) uniform sampler2D image;
layout(push_constant) uniform Look { vec3 tint; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() { color = vec4(tint * texture(image, uv).rgb, 1.0); }
`;

pageTest("a picture follows its uniforms and a dropped image, and a pixel steps its wave", async (page) => {
  await openToRun(page, "tinted.frag", TINTED);
  await user.pick(page, "image", "white");
  await run(page);
  await pane(page).getByRole("combobox", { name: "tint" }).fill("1, 0.2, 0");
  await user.expectValue(pixel(page, 9, 9), [255, 51, 0, 255]);

  await pane(page).getByRole("region", { name: /^image/ }).evaluate(async (zone) => {
    const canvas = new OffscreenCanvas(2, 2);
    Object.assign(canvas.getContext("2d"), { fillStyle: "#64ffff" }).fillRect(0, 0, 2, 2);
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([await canvas.convertToBlob()], "cyan.png"));
    zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  });
  await user.expectValue(pixel(page, 9, 9), [100, 51, 0, 255]);
  assert.ok(!(await user.tabNames(page)).includes("cyan.png"));

  const frame = user.button(pane(page), "Picture of color");
  const { width } = await frame.boundingBox();
  await frame.click({ position: { x: (width * 20) / 256, y: (width * 12) / 256 } });
  await user.expectValue(() => pane(page).getByRole("spinbutton", { name: "Wave number" }).inputValue(), "34");
});

const ENDLESS = `#version 450
layout(binding = 0) buffer Data { float value; uint step; };
void main() {
    for (uint turn = 0; turn < 9; turn += step) {
        value = sin(value);
    }
}
`;

pageTest("an endless loop is pointed at, and a long run can be stopped while the page goes on", async (page) => {
  await openToRun(page, "endless.comp", ENDLESS);
  const budget = pane(page).getByRole("spinbutton", { name: "Instructions per workgroup" });
  await pane(page).getByRole("combobox", { name: "step" }).fill("0");
  await budget.fill("100000000");
  await click(page, "Run");
  await page.getByTestId("run-status").getByText("instructions so far").waitFor();
  await user.showView(page, "Code");
  await page.getByTestId("statistics").waitFor();
  await user.showView(page, "Run");
  await click(page, "Stop");
  await budget.fill("20000");
  await run(page);
  assert.match(await pane(page).getByRole("alert").textContent(), /^Line 4.*this loop does not end/);
  await click(page, "Step this wave");
  await user.expectValue(text(page, "position"), "20000 of 20000");
});

pageTest("every example runs with one click, and only then is the emulator loaded", async (page) => {
  await page.locator(".listing .row").first().waitFor();
  assert.ok(!page.workers().some((worker) => worker.url().includes("runner")));
  await user.showView(page, "Run");
  const titles = await page.getByRole("combobox", { name: "Examples" }).locator("option:not([hidden])").allTextContents();
  for (const title of titles) {
    await user.openExample(page, title);
    await eventually(async () => assert.equal(await text(page, "run-status")(), "Not run yet", title));
    await run(page);
    assert.equal(await pane(page).getByRole("alert").count(), 0, title);
    assert.ok((await pane(page).locator("canvas, td").count()) > 0, title);
  }
});

for (const colorScheme of ["light", "dark"]) {
  pageTest(
    `axe-core finds nothing serious in the Run view in the ${colorScheme} theme`,
    async (page) => {
      await openToRun(page, "own.comp", example("histogram.comp"));
      await pane(page).getByRole("spinbutton", { name: "Workgroups X" }).waitFor();
      await run(page);
      await page.evaluate(axe.source);
      const tabs = { Results: "td", Step: ".scalars", Counters: ".counter" };
      for (const [tab, content] of Object.entries(tabs)) {
        await click(page, tab);
        await pane(page).locator(content).first().waitFor();
        const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
        const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
        assert.deepEqual(serious.map(({ id, nodes }) => `${tab}: ${id} at ${nodes[0].target}`), []);
      }
    },
    { colorScheme },
  );
}
