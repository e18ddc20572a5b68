// Workers that trap, hang, run out of memory or fail to load: on the page, in the embed and behind the package.

import assert from "node:assert/strict";
import { addFaultsTo, addFaultsToBlobs, FAILURES, skipHangs } from "./faults.js";
import { commandShader, example, output, pageTest, setting, siteAddress } from "./harness.js";
import { contentOf, fragmentOf, linkTo, scaling } from "./links.js";
import * as user from "./playground.js";

/** Without a program, it is the worker of the package and the embed. */
const faulty = (program, onHang = skipHangs) => ({
  errorsExpected: true,
  async prepare(page) {
    await page.clock.install();
    await (program ? addFaultsTo(page, program) : addFaultsToBlobs(page));
    onHang(page);
  },
});

const shaderOf = (name) => commandShader(name, example(name), "--target=gfx1030");
const healthy = () => commandShader("a.comp", scaling(2), "--target=gfx1030");

async function start(page) {
  await user.pickTarget(page, "gfx1030");
  await user.expectShader(page, shaderOf("lighting.frag"));
}

async function expectRecovery(page) {
  await user.paste(page, scaling(2));
  await user.expectShader(page, healthy());
}

/** Copies the bug report, checks its version and message, and gives its link. */
async function reportedLink(page, message) {
  await user.button(page, "Bug report").click();
  await user.button(page, "Copy report").click();
  await user.button(page, "Copied").waitFor();
  await page.keyboard.press("Escape");
  const report = await user.clipboard(page);
  assert.ok(report.startsWith(`Wavescope ${/\d\S+/.exec(output("--version"))} (assets-`), report.slice(0, 80));
  assert.match(/^Failure: .*/m.exec(report)[0], message);
  return /^Link: (.*)/m.exec(report)[1];
}

const INTERNAL_ERROR = { "an internal error": ["void main() { BLUNDER; }", /internal error/] };

for (const [failure, [text, message]] of Object.entries({ ...FAILURES, ...INTERNAL_ERROR })) {
  pageTest(
    `after ${failure} the next edit compiles, and the bug report's link fails again and stays editable`,
    async (page) => {
      await page.goto(siteAddress() + linkTo(scaling(2)));
      await user.expectShader(page, healthy());
      await user.paste(page, text);
      await user.problems(page).getByText(message).waitFor();
      await user.expectShader(page, healthy(), { stale: true });
      assert.ok((await user.editorText(page)) === text, "the text is kept");
      await expectRecovery(page);

      await page.goto(await reportedLink(page, message));
      await user.problems(page).getByText(message).waitFor();
      await expectRecovery(page);
      await user.button(page, "Dismiss").click();
      await user.expectValue(() => page.locator(".alerts").textContent(), "");
    },
    faulty("worker"),
  );
}

pageTest(
  "a newer edit does not wait for a compile that never ends, and no bug report is offered for it",
  async (page) => {
    await start(page);
    await page.clock.pauseAt(Date.now() + 3_600_000);
    const hanging = page.waitForEvent("console", (message) => message.text() === "hanging");
    await user.paste(page, "// HANG");
    await hanging;
    await page.clock.runFor(1000);
    await expectRecovery(page);
    assert.equal(await user.button(page, "Bug report").count(), 0);
  },
  faulty("worker", () => {}),
);

const [TRAP, HANG] = [FAILURES["a trap"], FAILURES["a hang"]];
const sweep = (values) => ({ view: "sweep", sweep: [{ setting: "define", name: "N", values }] });
const wgsl = (word) => ({ files: [{ name: "a.wgsl", text: `@compute @workgroup_size(1) fn main() {} // ${word}` }] });
const run = (word) => ({ view: "run", run: { values: { "x[]": word } } });

for (const [name, program, message, content, result] of [
  ["the worker for views", "worker", TRAP[1], [sweep("TRAP"), sweep("1")], ".sweep td:not(.refused, :empty)"],
  ["naga", "naga", HANG[1], [wgsl("HANG"), wgsl("")], ".listing .row"],
  ["the emulator", "runner", HANG[1], [run("HANG"), run("1")], ".run .entry"],
]) {
  pageTest(
    `${name} is replaced, and a bug report holds what it failed on`,
    async (page) => {
      const [bad, good] = content.map((it) => ({ files: [{ name: "a.comp", text: scaling(2) }], target: "gfx1030", ...it }));
      await page.goto(siteAddress() + fragmentOf(bad));
      assert.deepEqual(contentOf(await reportedLink(page, message)), bad);
      await page.goto(siteAddress() + fragmentOf(good));
      await page.locator(result).first().waitFor();
    },
    faulty(program),
  );
}

pageTest(
  "the embed recovers from each failure, and meanwhile leads to the playground",
  async (page) => {
    await page.goto(`${siteAddress()}embed.html${linkTo(scaling(2))}&editable&panes=source,isa`);
    for (const [text, message] of Object.values(FAILURES)) {
      await user.editor(page).fill(scaling(2));
      await user.expectValue(() => user.listing(page), healthy().code.map((line) => line.text));
      // Colouring and laying out a long text would take longer than the rest of the test.
      await user.editor(page).evaluate((area, value) => {
        Object.defineProperty(area, "value", { configurable: true, get: () => (delete area.value, value) });
        area.dispatchEvent(new Event("input"));
      }, text);
      await user.problems(page).getByText(message).waitFor();
      assert.ok(contentOf(await page.getByRole("link").getAttribute("href")).files[0].text === text);
    }
    await user.editor(page).fill(scaling(2));
    await page.getByTestId("isa").waitFor();
  },
  faulty(),
);

pageTest(
  "the package rejects the call that fails, and answers the one that waits behind it",
  async (page) => {
    await page.context().route("**/package/*", (route) => {
      const name = route.request().url().split("/").at(-1);
      return route.fulfill(name ? { path: `${setting("WAVESCOPE_PACKAGE")}/${name}` } : { contentType: "text/html" });
    });
    await page.goto(`${siteAddress()}package/`);
    for (const [text, message] of Object.values(FAILURES)) {
      const [failure, hash] = await page.evaluate(async (texts) => {
        const { compile } = await import("./browser.js");
        const hashOf = async (text) =>
          (await compile({ files: [{ name: "a.comp", text }], target: "gfx1030" })).shaders[0].statistics.hash;
        return Promise.all(texts.map((text) => hashOf(text).catch(String)));
      }, [text, scaling(2)]);
      assert.match(failure, message);
      assert.equal(hash, healthy().statistics.hash);
    }
  },
  faulty(),
);

for (const file of ["worker_loader.js", "worker_bg.wasm"]) {
  pageTest(
    `a failed download of ${file} is reported, and tried again on the next edit`,
    async (page) => {
      await page.getByText("The compiler could not be loaded").waitFor();
      assert.equal(await user.button(page, "Bug report").count(), 0);
      await page.context().unrouteAll();
      await start(page);
    },
    { errorsExpected: true, prepare: (page) => page.context().route(`**/${file}`, (route) => route.abort()) },
  );
}
