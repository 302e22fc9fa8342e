// What the tests share: Chromium, and a server for the site and the tests' own files.

import assert from "node:assert/strict";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { chromium } from "playwright-core";
import { PNG } from "pngjs";

import { SITE, serve } from "../serve.js";

const QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
export const WEBGPU = ["--enable-unsafe-webgpu", "--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-angle=swiftshader", "--use-webgpu-adapter=swiftshader"];
/** It only keeps a failure from hanging. */
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 180_000);

export const TAG = `<!doctype html><script type="module" src="/vecmorph/src/vec-morph.js"></script><body style="margin: 0; background: white">`;

export async function launch(flags = [], folders = []) {
  const places = process.env.PATH.split(delimiter).flatMap((folder) => ["chromium", "google-chrome"].map((name) => join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? places.find(existsSync);
  assert(executablePath, "these tests need Chromium on the PATH, or in CHROMIUM");
  const folder = mkdtempSync(join(tmpdir(), "vecmorph-"));
  const [browser, server] = await Promise.all([
    chromium.launch({ executablePath, args: [...QUIET, ...flags], timeout: PATIENCE_MS }),
    serve([folder, ...folders, SITE]),
  ]);
  return {
    browser,
    folder,
    address: server.address,
    write(name, text) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), text);
    },
    /** A page of the site, or one with that HTML. Its `requests` are listed, and its uncaught `errors`. */
    async open(nameOrHtml, { prepare, ...options } = {}) {
      const isHtml = nameOrHtml.startsWith("<");
      if (isHtml) this.write("test.html", nameOrHtml);
      for (const context of browser.contexts()) await context.close();
      const page = Object.assign(await browser.newPage({ viewport: { width: 640, height: 480 }, ...options }), { requests: [], errors: [] });
      page.setDefaultTimeout(PATIENCE_MS);
      page.on("request", (request) => page.requests.push(request.url()));
      page.on("pageerror", (error) => page.errors.push(error.message));
      if (prepare) await page.addInitScript(prepare);
      await page.goto(`${server.address}/${isHtml ? "test.html" : nameOrHtml}`);
      return page;
    },
    async close() {
      await browser.close();
      server.close();
      rmSync(folder, { recursive: true });
    },
  };
}

export async function until(what, found) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await new Promise((resolve) => setTimeout(resolve, 50))) {
    const value = await found();
    if (value) return value;
  }
  assert.fail(`gave up waiting for ${what}`);
}

export async function picture(page, selector) {
  return PNG.sync.read(await page.screenshot({ clip: await page.locator(selector).boundingBox() }));
}

export const pixel = ({ data, width, height }, x = width >> 1, y = height >> 1) => [...data.subarray(4 * (y * width + x), 4 * (y * width + x) + 3)].join();

export const untilColor = (page, selector, color, x, y) => until(`${selector} to be ${color}`, async () => pixel(await picture(page, selector), x, y) === color);

/** Runs in the page: counts the pictures that are drawn, and notes the loudest sample that is played. */
export function spy() {
  Object.assign(window, { pictures: 0, loudest: 0 });
  const { putImageData } = CanvasRenderingContext2D.prototype;
  const { start } = AudioBufferSourceNode.prototype;
  CanvasRenderingContext2D.prototype.putImageData = function (...rest) {
    window.pictures++;
    putImageData.apply(this, rest);
  };
  AudioBufferSourceNode.prototype.start = function (...rest) {
    if (this.context.state === "running") window.loudest = Math.max(window.loudest, ...this.buffer.getChannelData(0));
    start.apply(this, rest);
  };
  window.frames = async (count) => {
    while (count--) await new Promise(requestAnimationFrame);
  };
  window.drawnIn = async (count) => {
    const before = window.pictures;
    await window.frames(count);
    return window.pictures - before;
  };
}
