// The register decoder.

import assert from "node:assert/strict";
import { eventually, pageTest, wavescope } from "./harness.js";
import * as user from "./playground.js";

const lines = (page) => page.getByRole("textbox", { name: "Lines to decode" });
const decoded = (page) => page.getByRole("region", { name: "Decoded words" });

async function openDecoder(page, target) {
  await user.button(page, "Register decoder").click();
  await user.pickTarget(page, target);
}

pageTest("pasted lines decode as the command decodes them, for the picked target", async (page) => {
  const words = ["COMPUTE_PGM_RSRC1=0x00af0045", "SPI_SHADER_PGM_RSRC2_PS=24"];
  for (const target of ["gfx1100", "gfx900"]) {
    await openDecoder(page, target);
    await lines(page).fill("mmCOMPUTE_PGM_RSRC1 <- 0x00af0045\nspi_shader_pgm_rsrc2_ps: 24");
    const { registers } = wavescope("decode", `--target=${target}`, ...words);
    await eventually(() => user.assertRegisters(decoded(page), registers));
  }
  assert.match(await decoded(page).getByRole("row", { name: /^VGPRS/ }).innerText(), /24 registers/);
});

pageTest("typing into fields gives the word and leaves the pasted text alone", async (page) => {
  await openDecoder(page, "gfx900");
  await lines(page).fill("");
  await user.pick(page, "Add a register", "COMPUTE_PGM_RSRC1");
  const field = (name) => page.getByRole("spinbutton", { name, exact: true });
  const word = () => decoded(page).locator(".word").textContent();
  await field("VGPRS").fill("5");
  await field("SGPRS").fill("2");
  await field("FLOAT_MODE").fill("");
  await field("FLOAT_MODE").pressSequentially("192");
  assert.equal(await word(), user.hexadecimal(5 | (2 << 6) | (192 << 12)));

  await field("VGPRS").fill("64");
  assert.equal(await page.locator("input:invalid").count(), 1);
  assert.equal(await word(), "0x000c0085");

  await user.button(page, "Back to 0x00000000").click();
  assert.equal(await field("VGPRS").inputValue(), "0");
  assert.equal(await lines(page).inputValue(), "COMPUTE_PGM_RSRC1=0x00000000\n");
});

pageTest("reserved bits and unreadable lines are flagged", async (page) => {
  await openDecoder(page, "gfx900");
  await lines(page).fill("COMPUTE_PGM_RSRC1=0x80000001\nCOMPUTE_PGM_RSCR2=1");
  await decoded(page).getByText("Reserved bits are set: 0x80000000").waitFor();
  assert.match(await user.problems(page).innerText(), /line 2.*COMPUTE_PGM_RSRC2/s);
});
