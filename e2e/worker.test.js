// A worker that traps, hangs or fails to load. The real one is served with a fault added in front of it.

import assert from "node:assert/strict";
import { commandShader, example, pageTest } from "./harness.js";
import * as user from "./playground.js";

const FAULTS = `addEventListener("message", (event) => {
  const text = new TextDecoder().decode(event.data);
  if (text.includes("HANG")) for (console.log("hanging"); ; );
  if (!text.includes("TRAP")) return;
  event.stopImmediatePropagation();
  throw new WebAssembly.RuntimeError("unreachable");
});`;

const faulty = {
  errorsExpected: true,
  async prepare(page) {
    await page.clock.install();
    await page.context().route("**/worker_loader.js", async (route) => {
      const response = await route.fetch();
      await route.fulfill({ response, body: FAULTS + (await response.text()) });
    });
  },
};

const shaderOf = (name) => commandShader(name, example(name), "--target=gfx1030");

async function start(page) {
  await user.pickTarget(page, "gfx1030");
  await user.expectShader(page, shaderOf("lighting.frag"));
}

async function hang(page) {
  const hanging = page.waitForEvent("console", (message) => message.text() === "hanging");
  await user.paste(page, "// HANG");
  await hanging;
}

async function expectRecovery(page) {
  await user.paste(page, example("tonemap.frag"));
  await user.expectShader(page, shaderOf("tonemap.frag"));
}

pageTest(
  "a trap is reported, the text stays, and the next edit compiles",
  async (page) => {
    await start(page);
    await user.paste(page, "// TRAP");
    await page.getByText(/The compiler crashed.*unreachable/).waitFor();
    await user.expectShader(page, shaderOf("lighting.frag"), { stale: true });
    assert.equal(await user.editorText(page), "// TRAP");
    await expectRecovery(page);
  },
  faulty,
);

pageTest(
  "a hung worker is stopped and replaced",
  async (page) => {
    await start(page);
    await hang(page);
    await page.clock.fastForward(20_000);
    await page.getByText("The compiler was stopped").waitFor();
    await expectRecovery(page);
  },
  faulty,
);

pageTest(
  "a newer edit does not wait for a compile that never ends",
  async (page) => {
    await start(page);
    await page.clock.pauseAt(Date.now() + 3_600_000);
    await hang(page);
    await page.clock.runFor(1000);
    await expectRecovery(page);
  },
  faulty,
);

for (const file of ["worker_loader.js", "worker_bg.wasm"]) {
  pageTest(
    `a failed download of ${file} is reported, and tried again on the next edit`,
    async (page) => {
      await page.getByText("The compiler could not be loaded").waitFor();
      await page.context().unrouteAll();
      await start(page);
    },
    { errorsExpected: true, prepare: (page) => page.context().route(`**/${file}`, (route) => route.abort()) },
  );
}
