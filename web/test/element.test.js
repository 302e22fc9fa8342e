import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { PNG } from "pngjs";

import { TAG, launch, picture, pixel, spy, until, untilColor } from "./browser.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const site = await launch();
after(() => site.close());

const native = (...words) => execFileSync(join(ROOT, "target/debug/vecmorph"), words, { cwd: site.folder });
const svg = (path) => `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 10 10"><path fill="currentColor" d="${path}"/></svg>`;
const show = (attributes, options) => site.open(`${TAG}<vec-morph id="it" style="width: 100px; height: 100px; display: block" ${attributes}></vec-morph>`, { prepare: spy, ...options });
const untilStill = (page) => until("it to rest", () => page.evaluate(async () => pictures > 0 && (await drawnIn(5)) === 0));

site.write("left.svg", svg("M0 0H4V10H0Z"));
site.write("right.svg", svg("M6 0H10V10H6Z"));
site.write("lamp.toml", `
  view = [0, 0, 1, 1]
  parameters = { Lit = { spring = 0.2 } }
  states = { on = { Lit = 1 } }
  [[group]]
  parameter = "Lit"
  path = "M0 0H1V1H0Z"
  point = [{ at = 0, fill = "red" }, { at = 1, fill = "blue" }]`);

test("its pixels are the program's, at any pixel ratio, from the small module alone", async () => {
  native("render", "mascot", "-o", "mascot.json");
  for (const [file, ratio] of [["shapes/mascot.toml", 1], ["shapes/mascot.toml", 3], ["shapes/gem.toml", 1], ["mascot.json", 2]]) {
    native("render", file.replace("shapes/", `${ROOT}/shapes/`), "--at", "0.3", "--size", `${100 * ratio}`, "--background", "white", "-o", "native.png");
    const page = await show(`src="${file}" t="0.3" paused muted`, { deviceScaleFactor: ratio });
    await untilStill(page);
    const [got, wanted] = [await picture(page, "#it"), PNG.sync.read(readFileSync(join(site.folder, "native.png")))];
    const gaps = Array.from(got.data, (byte, index) => Math.abs(byte - wanted.data[index]));
    assert.equal(got.width, wanted.width);
    assert(gaps.reduce((sum, gap) => sum + gap) / gaps.length < 0.3 && gaps.every((gap) => gap < 24), `${file} at ${ratio}`);
    assert.deepEqual(page.requests.filter((address) => /full|sound|speaker/.test(address)), []);
  }
});

test("parameters and states are attributes and properties", async () => {
  const page = await show(`src="lamp.toml" lit="0.5"`);
  await untilColor(page, "#it", "128,0,128");
  await page.evaluate(() => (it.state = "on"));
  await untilColor(page, "#it", "0,0,255");
  await page.evaluate(() => (it.parameters.Lit = 0));
  await untilColor(page, "#it", "255,0,0");
  assert.deepEqual(await page.evaluate(() => [it.states, Object.keys(it.parameters)]), [["on"], ["t", "Lit"]]);
});

test("an icon takes currentColor, and morphs to a new one even in mid-morph", async () => {
  const page = await show(`src="left.svg" seconds="600"`);
  await page.evaluate(() => (document.body.style.color = "lime"));
  await untilColor(page, "#it", "0,255,0", 20, 50);
  await page.evaluate(() => Object.assign(it, { src: "right.svg" }).ready.then(() => frames(3)));
  assert.equal(pixel(await picture(page, "#it"), 20, 50), "0,255,0");
  await page.evaluate(() => Object.assign(it, { seconds: 0.3, src: "right.svg?again" }).ready);
  await untilStill(page);
  const end = await picture(page, "#it");
  assert.deepEqual([pixel(end, 20, 50), pixel(end, 80, 50)], ["255,255,255", "0,255,0"]);
});

test("it morphs from a shape file to an SVG and back, though the small module reads only one", async () => {
  const page = await show(`src="lamp.toml" lit="1" seconds="600"`);
  await untilColor(page, "#it", "0,0,255");
  for (const src of ["left.svg", "shapes/gem.toml"]) {
    await page.evaluate((src) => Object.assign(it, { src }).ready.then(() => frames(3)), src);
    const [red, green, blue] = pixel(await picture(page, "#it"), 80, 50).split(",").map(Number);
    assert(red < 30 && green < 30 && blue > 225, `${src}: ${[red, green, blue]}`);
  }
  assert.deepEqual(page.errors, []);
});

test("a Lottie file's images are fetched, and a missing one is a warning", async () => {
  const layer = (refId) => ({ ty: 2, refId, ip: 0, op: 10, ks: {} });
  const assets = ["red", "gone"].map((id) => ({ id, w: 10, h: 10, u: "images/", p: `${id}.png` }));
  site.write("photo/it.json", JSON.stringify({ v: "5.7.0", w: 10, h: 10, fr: 10, ip: 0, op: 10, assets, layers: ["red", "gone"].map(layer) }));
  site.write("photo/images/red.png", PNG.sync.write({ width: 1, height: 1, data: Buffer.from([255, 0, 0, 255]) }));
  const page = await show("");
  const warnings = await page.evaluate(() => new Promise((resolve) => Object.assign(it, { src: "photo/it.json", onload: (event) => resolve(event.detail.warnings) })));
  assert.match(warnings.join("|"), /^[^|]*gone\.png[^|]*$/);
  await untilColor(page, "#it", "255,0,0");
});

test("joined files follow the pointer, and a shape's own files are fetched", async () => {
  const page = await show(`src="left.svg right.svg" follow="toggle"`);
  await untilColor(page, "#it", "0,0,0", 20, 50);
  await page.mouse.click(50, 50);
  await untilColor(page, "#it", "0,0,0", 90, 50);
  site.write("art/both.toml", `[[point]]\nsvg = "../left.svg"`);
  await untilColor(await show(`src="art/both.toml"`), "#it", "0,0,0", 20, 50);
});

test("it rests off screen, and with reduced motion", async () => {
  const page = await show(`src="shapes/spinner.toml"`);
  await until("motion", () => page.evaluate(async () => (await drawnIn(5)) > 3));
  await page.evaluate(() => (it.style.marginTop = "900px"));
  await untilStill(page);
  await page.evaluate(() => (it.style.marginTop = 0));
  await until("motion again", () => page.evaluate(async () => (await drawnIn(5)) > 3));
  await page.emulateMedia({ reducedMotion: "reduce" });
  await untilStill(page);
});

test("it has an accessible name", async () => {
  const page = await show(`src="lamp.toml" alt="A <b>lamp</b>"`);
  const { nodes } = await (await page.context().newCDPSession(page)).send("Accessibility.getFullAXTree");
  assert(nodes.some((node) => node.role?.value === "image" && node.name.value === "A <b>lamp</b>"));
});

test("a bad file or a failed fetch gives an error event with the cause", async () => {
  site.write("bad.toml", "[[point]]\npath = 'M0 0H1'\nfill = 'rde'");
  site.write("far.toml", "[[point]]\nsvg = '//elsewhere.invalid/x.svg'");
  const page = await show("");
  const said = (src) => page.evaluate((src) => new Promise((resolve) => Object.assign(it, { src, onerror: (event) => resolve(event.message) })), src);
  assert.match(await said("bad.toml"), /^bad\.toml:3: .*rde/);
  assert.match(await said("missing.toml"), /missing\.toml: 404/);
  assert.match(await said("far.toml"), /404/);
  assert(page.requests.every((address) => address.startsWith(site.address)) && !page.errors.length);
});

test("removed elements give their memory back", async () => {
  const page = await show("");
  const [early, late] = await page.evaluate(async () => {
    const { memory } = await (await import("/vecmorph/src/modules.js")).module("player");
    const after = async (rounds) => {
      while (rounds--) {
        const own = document.body.appendChild(Object.assign(document.createElement("vec-morph"), { src: "shapes/mascot.toml", muted: true }));
        await own.ready.then(() => frames(2));
        own.remove();
      }
      return memory.buffer.byteLength;
    };
    return [await after(10), await after(40)];
  });
  assert(late - early < 1 << 19, `from ${early} bytes to ${late}`);
});

test("sound starts after a gesture", async () => {
  const page = await show(`src="shapes/mascot.toml"`);
  // Asking the page anything would count as a gesture.
  await until("the shape", () => page.requests.some((address) => address.includes("speaker")));
  await page.mouse.move(50, 50);
  await page.mouse.down();
  await page.waitForFunction(() => loudest > 0.05);
});
