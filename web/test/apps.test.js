import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";

import { WEBGPU, launch, picture, spy, until, untilColor } from "./browser.js";

const SQUARE = "[[point]]\npath = 'M0 0H1V1H0Z'\nfill = 'red'\n";
const site = await launch();
after(() => site.close());

const started = (page) => page.locator("#status").filter({ hasNotText: "Loading" }).textContent();

for (const [backend, flags] of [["WebGPU", WEBGPU], ["WebGL2", []]]) {
  test(`the playground draws shapes, materials and effects on ${backend}`, async (context) => {
    const own = await launch(flags);
    context.after(() => own.close());
    const page = await own.open("playground.html", { viewport: { width: 760, height: 500 } });
    assert.match(await started(page), new RegExp(backend));
    await page.fill("#text", `${SQUARE}[[group]]\nid = 'a'\npath = 'M0 0H.2V1H0Z'\n[[group]]\nclip = 'a'\npath = 'M0 0H1V1H0Z'\nfill = 'lime'`);
    await untilColor(page, "#canvas", "255,0,0");
    await page.click("text=Shader");
    await page.fill("#text", "fn material(surface: Surface) -> vec4f { return vec4f(0.0, 0.0, 1.0, 1.0); }");
    await untilColor(page, "#canvas", "0,0,255");
    await page.fill("#text", "fn effect(uv: vec2f) -> vec4f { return picture(uv).grba; }");
    await untilColor(page, "#canvas", "0,255,0");
    assert.deepEqual(page.errors, []);
  });
}

test("the playground gives errors by line, as text, and keeps its work", async () => {
  let page = await site.open("playground.html");
  await started(page);
  const text = `${SQUARE}border = '<img src=x>'`;
  await page.fill("#text", text);
  assert.match(await page.textContent("#errors button"), /^shape\.toml:4: .*<img src=x>/);
  assert.deepEqual([await page.textContent("#gutter .wrong"), await page.locator("img").count()], ["4", 0]);
  const link = await until("a link", () => page.url().split("/").pop().includes("#work=") && page.url().split("/").pop());
  await page.goto(`${site.address}/playground.html`);
  await until("the saved work", async () => (await page.inputValue("#text")) === text);
  page = await site.open(link);
  await until("the linked work", async () => (await page.inputValue("#text")) === text);
});

test("the synth and the game draw and sound, from buttons on a touch screen", async () => {
  for (const [name, tapped, held] of [["synth.html", "ArrowUp", "KeyH"], ["game.html", "Enter", "Space"]]) {
    const page = await site.open(name, { prepare: spy, viewport: { width: 390, height: 700 }, hasTouch: true });
    assert.match(await started(page), /^Drawn with/);
    await until("a picture", async () => new Set((await picture(page, "#canvas")).data).size > 100);
    await page.tap(`[data-key=${tapped}]`);
    await page.hover(`[data-key=${held}]`);
    await page.mouse.down();
    await until("a sound", () => page.evaluate(() => loudest > 0.01));
    assert.deepEqual(page.errors, []);
  }
});

test("two SVGs become a morph to download, and nothing leaves the site", async () => {
  const page = await site.open("morph.html");
  const buffer = Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><path d="M0 0H9V9H0Z" fill="blue"/></svg>`);
  await page.setInputFiles(".drop input", { name: "<b>a b.svg", mimeType: "image/svg+xml", buffer });
  await untilColor(page, ".drop:first-child vec-morph", "0,0,255");
  await page.fill("#side", "32");
  for (const [kind, start] of [["GIF", /^GIF89a/], ["Animated SVG", /<animate/], ["Lottie", /"layers"/], ["Shape file", /^format/]]) {
    const [download] = await Promise.all([page.waitForEvent("download"), page.click(`button:has-text("${kind}")`)]);
    assert.match(readFileSync(await download.path(), "latin1"), start);
  }
  assert(page.requests.every((address) => address.replace("blob:", "").startsWith(site.address)));
});
