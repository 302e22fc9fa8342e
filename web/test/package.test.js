import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { build } from "vite";

import { launch, untilColor } from "./browser.js";

const site = await launch();
after(() => site.close());

const BODY = `<vec-morph id="shape" src="red.toml" style="width: 50px"></vec-morph><vec-morph id="icon" src="icons/plus.svg" style="width: 96px; color: blue"></vec-morph>`;
const project = join(site.folder, "project");
const npm = (...words) => execFileSync("npm", [...words, "--silent"], { cwd: project, encoding: "utf8" }).trim();

site.write("red.toml", "[[point]]\npath = 'M0 0H1V1H0Z'\nfill = 'red'");
site.write("project/package.json", `{ "private": true, "type": "module" }`);
npm("install", "--offline", "--no-audit", `./${npm("pack", fileURLToPath(new URL("..", import.meta.url)))}`);

async function assertDraws(page) {
  await untilColor(page, "#shape", "255,0,0");
  await untilColor(page, "#icon", "0,0,255");
}

test("the packed package works from a plain script tag", async () => {
  await assertDraws(await site.open(`<!doctype html><script type="module" src="project/node_modules/vecmorph/src/vec-morph.js"></script>${BODY}`));
});

test("it works in a fresh Vite project", async () => {
  site.write("project/vite.html", `<!doctype html><script type="module">import "vecmorph";</script>${BODY}`);
  await build({ root: project, logLevel: "error", build: { rollupOptions: { input: join(project, "vite.html") } } });
  cpSync(join(project, "dist"), site.folder, { recursive: true });
  await assertDraws(await site.open("vite.html"));
});
