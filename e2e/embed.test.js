// <wavescope-shader> and the iframe, in a page of another origin that has the documented content security policy.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { commandShader, example, newContext, setting } from "./harness.js";
import { contentOf, fragmentOf, linkTo, MARKUP, MARKUP_FILES, NAME_MARKUP, scaling } from "./links.js";
import * as user from "./playground.js";
import { listen, serveSite } from "./server.js";

const POLICY = /^default-src .*/m.exec(readFileSync(join(import.meta.dirname, "../docs/embedding.md"), "utf8"))[0];

const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");
const script = (text) => `<script type="text/plain">\n${text.replace(/^/gm, "    ")}\n  </script>`;
const element = (attributes, content) => `<wavescope-shader ${attributes}>${content}</wavescope-shader>`;
const compute = (factor, attributes = "") =>
  element(`stage="compute" target="gfx1030" ${attributes}`, script(scaling(factor)));
const codeOf = (text, ...options) =>
  commandShader("a.comp", text, "--target=gfx1030", ...options).code.map((line) => line.text);
const expectCode = (scope, code) => user.expectValue(() => user.listing(scope), code);

/** `body` gets the site's address. The test fails if the page asks a third origin for anything or breaks its policy. */
function embedTest(name, body, check, { allows = () => "", ...options } = {}) {
  test(name, async (t) => {
    const site = await serveSite(setting("WAVESCOPE_SITE"), { headers: { "Access-Control-Allow-Origin": "*" } });
    const policy = `${POLICY.replaceAll("https://example.org", site.origin)}; ${allows(site.origin)}`;
    const html = `<!doctype html><script type="module" src="${site.address}embed.js"></script>${body(site.address)}`;
    const host = await listen((_, response) => {
      response
        .writeHead(200, { "Content-Type": "text/html; charset=utf-8", "Content-Security-Policy": policy })
        .end(html);
    });
    t.after(() => [site, host].forEach((server) => server.close()));
    const context = await newContext(t, options);
    const faults = [];
    const expected = [site.address, `blob:${site.origin}`, `blob:${host.origin}`, `${host.origin}/host`];
    context.on(
      "request",
      (request) => expected.some((it) => request.url().startsWith(it)) || faults.push(request.url()),
    );
    const page = await context.newPage();
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => /Security Policy|Trusted/.test(message.text()) && faults.push(message.text()));
    await page.goto(`${host.origin}/host`);
    await check(page, site);
    assert.deepEqual(faults, []);
  });
}

embedTest(
  "twenty elements start one worker and fetch the compiler once, when the first scrolls into view",
  () => "<br>".repeat(100) + Array.from({ length: 20 }, (_, index) => compute(index)).join(""),
  async (page, site) => {
    let workers = 0;
    page.on("worker", () => (workers += 1));
    const shaders = page.locator("wavescope-shader");
    await user.expectValue(() => shaders.last().locator(".source pre").textContent(), scaling(19));
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
    assert.deepEqual([page.workers().length, site.requests], [0, ["embed.js"]]);

    await shaders.first().scrollIntoViewIfNeeded();
    await user.expectValue(() => page.getByTestId("isa").count(), 20);
    for (const index of [0, 19]) await expectCode(shaders.nth(index), codeOf(scaling(index)));
    assert.deepEqual(
      [workers, site.requests.map((path) => path.split("/").at(-1))],
      [1, ["embed.js", "worker_bg.wasm"]],
    );
  },
);

embedTest(
  "variants stand side by side, with their options, highlighted lines and chosen statistics, and follow typing",
  () =>
    element(
      `stage="compute" target="gfx1030" defines="GAIN=1.5" highlight="5"
       panes="source isa statistics" statistics="vgprs hash" editable`,
      `${script(scaling(0).replace("0.5", "GAIN"))}
       <wavescope-variant label="Narrow" wave-size="32" robust-buffer-access></wavescope-variant>
       <wavescope-variant label="Old" target="gfx900" options='{"defines": ["GAIN=2.5"]}'></wavescope-variant>`,
    ),
  async (page, site) => {
    const [narrow, old] = ["Narrow", "Old"].map((label) => page.locator(".column", { hasText: label }));
    await expectCode(narrow, codeOf(scaling(1), "--wave=32", "--robust-buffer-access"));
    await expectCode(old, codeOf(scaling(2), "--target=gfx900"));
    const [left, right] = [await narrow.boundingBox(), await old.boundingBox()];
    assert.ok(left.y === right.y && left.x < right.x);
    assert.deepEqual(await old.locator("dt").allTextContents(), ["VGPRs", "Hash"]);
    assert.equal(await page.getByTestId("registers").count(), 0);
    assert.match(await page.locator(".line.marked").textContent(), /GAIN/);
    assert.ok((await old.locator(".row.marked").allTextContents()).some((text) => text.startsWith("v_mul_f32")));

    await user.editor(page).fill("void main() { missing; }");
    await user.expectValue(() => user.problems(page).count(), 2);
    await user.editor(page).fill(scaling(7));
    await expectCode(old, codeOf(scaling(7), "--target=gfx900"));
    const [playground] = await Promise.all([page.context().waitForEvent("page"), old.getByRole("link").click()]);
    await user.expectShader(playground, commandShader("a.comp", scaling(7), "--target=gfx900"));
    assert.ok(playground.url().startsWith(site.address));

    await page
      .locator("wavescope-variant")
      .last()
      .evaluate((variant) => variant.setAttribute("target", "gfx1201"));
    await expectCode(old, codeOf(scaling(2), "--target=gfx1201"));
  },
);

embedTest(
  "WGSL, includes and links work, and an author's mistakes are explained",
  () =>
    [
      element(`target="gfx1030"`, `<pre>${escaped(example("particles.wgsl"))}</pre>`),
      element(
        `stage="compute" target="gfx1030"`,
        `<pre>#include "all.h"</pre><pre data-name="all.h">${scaling(3).slice(13)}</pre>`,
      ),
      element(`link="${linkTo(scaling(4), { comparison: { target: "gfx900" } })}"`, ""),
      element(`link="${linkTo(scaling(4)).slice(0, 40)}"`, "<pre>still shown</pre>"),
      compute(1, "options='{'"),
      compute(1, `options='{"wave": 32}'`),
      element(`target="gfx9999"`, script(scaling(1))),
    ].join(""),
  async (page) => {
    const shader = (index) => page.locator("wavescope-shader").nth(index);
    const particles = commandShader("particles.wgsl", example("particles.wgsl"), "--target=gfx1030");
    await expectCode(
      shader(0),
      particles.code.map((line) => line.text),
    );
    await expectCode(shader(1), codeOf(scaling(3)));
    await expectCode(shader(2), [...codeOf(scaling(4), "--target=gfx900"), ...codeOf(scaling(4))]);
    for (const [index, message] of ["cut off", "is not JSON", "options.wave", "gfx9999"].entries()) {
      await user
        .problems(shader(3 + index))
        .getByText(message)
        .waitFor();
    }
    assert.equal(await shader(3).locator(".source pre").textContent(), "still shown");
    assert.equal(page.workers().length, 1);
  },
);

embedTest(
  "the element follows the page's theme, but not its styles",
  () => `<style>* { font: italic 40px serif !important; text-transform: uppercase } pre, span { display: none }
    .dark { background: #111; color: #eee }</style>${compute(1)}`,
  async (page) => {
    const style = (selector, name) =>
      page
        .locator(selector)
        .first()
        .evaluate((node, name) => getComputedStyle(node)[name], name);
    await page.locator(".row").first().waitFor();
    const inherited = await Promise.all(["fontSize", "fontStyle", "textTransform"].map((name) => style("dt", name)));
    assert.deepEqual(inherited, ["11px", "normal", "none"]);
    assert.equal(await style(".wavescope", "backgroundColor"), "rgb(255, 255, 255)");
    await page.evaluate(() => document.body.classList.add("dark"));
    await user.expectValue(() => style(".wavescope", "backgroundColor"), "rgb(20, 25, 34)");
    assert.ok(await page.getByTestId("isa").evaluate((node) => node.scrollHeight === node.clientHeight));
  },
  { allows: () => "style-src 'unsafe-inline'" },
);

embedTest(
  "without scripts, the source shows",
  (site) => `<link rel="stylesheet" href="${site}embed.css">${compute(1)}${element("", `<pre>${scaling(2)}</pre>`)}`,
  async (page) => {
    for (const holder of ["wavescope-shader script", "pre"])
      assert.ok((await page.locator(holder).boundingBox()).height > 50);
  },
  { allows: (origin) => `style-src ${origin}`, javaScriptEnabled: false },
);

embedTest(
  "an iframe shows a link's variants, and is sized to them",
  (site) =>
    `<iframe width="900" height="10" frameborder="0" src="${site}embed.html${linkTo(scaling(1))}` +
    `&panes=isa&playground=//elsewhere.invalid&variant=A&variant=B%20b&wave-size=32&target=gfx1100"></iframe>`,
  async (page, site) => {
    const frame = page.frameLocator("iframe");
    await expectCode(frame, [...codeOf(scaling(1)), ...codeOf(scaling(1), "--target=gfx1100", "--wave=32")]);
    assert.deepEqual(await frame.locator(".heading").allTextContents(), ["A", "B b"]);
    const link = await frame.getByRole("link").last().getAttribute("href");
    assert.deepEqual([link.split("#")[0], contentOf(link).options], [site.address, { wave_size: 32 }]);
    const height = async (box) => Math.ceil((await box.boundingBox()).height);
    await user.expectValue(() => height(page.locator("iframe")), await height(frame.locator("wavescope-shader")));
  },
  { allows: (origin) => `frame-src ${origin}` },
);

embedTest(
  "markup in source, names, SPIR-V strings, errors, labels and links stays text",
  () =>
    MARKUP_FILES.flatMap((file) => [
      element(
        `statistics="${escaped(MARKUP)}"`,
        `<pre data-name="${escaped(file.name)}">${escaped(file.text)}</pre>
        <wavescope-variant label="${escaped(MARKUP)}"></wavescope-variant>`,
      ),
      element(
        `link="${fragmentOf({ files: [file], target: "gfx1030", compiler: { version: MARKUP, hashes: [MARKUP] } })}"`,
        "",
      ),
    ]).join(""),
  async (page) => {
    await user.expectValue(() => page.getByRole("link").count(), 6);
    assert.equal(await page.getByText(`Wavescope ${MARKUP} gave`).count(), 3);
    assert.equal(await page.locator(".problems .error", { hasText: NAME_MARKUP }).count(), 2);
    assert.ok(await page.locator(`.row[data-file="${NAME_MARKUP}"]`).count());
    assert.equal(await page.locator("img").count(), 0);
  },
);

test("what the playground copies as an embed and as an iframe shows its shader", async (t) => {
  const site = await serveSite(setting("WAVESCOPE_SITE"));
  t.after(site.close);
  const page = await (await newContext(t)).newPage();
  const text = `${scaling(5)}\n\n// ${MARKUP}`;
  await page.goto(site.address + fragmentOf({ files: [{ name: `${MARKUP}.comp`, text }], target: "gfx1030" }));
  await user.button(page, "Share").click();
  let html = "";
  for (const form of ["embed", "iframe"]) {
    await user.button(page, `Copy ${form}`).click();
    await user.expectValue(
      async () => (await user.clipboard(page)).includes(form === "embed" ? "<pre" : "<iframe"),
      true,
    );
    html += await user.clipboard(page);
  }
  assert.ok(!html.includes("\n\n"), "a blank line would end the HTML in Markdown");
  await page.route("**/host", (route) => route.fulfill({ contentType: "text/html", body: html }));
  await page.goto(`${site.address}host`);
  await page.locator("iframe").scrollIntoViewIfNeeded();
  for (const scope of [page, page.frameLocator("iframe")]) await expectCode(scope, codeOf(text));
  assert.equal(await page.locator("wavescope-shader > pre").first().textContent(), text);
  assert.equal(await page.locator("img").count(), 0);
});
