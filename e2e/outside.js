// A step of `cargo xtask check-packages`: prints the code hash that a copy of the site gives for a shader.

import { readFileSync } from "node:fs";
import { linkTo } from "./links.js";
import { launchChromium, serveSite, VIEWPORT } from "./server.js";

const [folder, shader] = process.argv.slice(2);
const site = await serveSite(folder);
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: VIEWPORT });
  await page.goto(site.address + linkTo(readFileSync(shader, "utf8")));
  console.log(await page.locator("[data-statistic=hash]").textContent());
} finally {
  site.close();
  await browser.close();
}
