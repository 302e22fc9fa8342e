// Races pages of 100 animated Lottie files: `node race.js FOLDER [SIDE_PX]`.
//
// The measure is the CPU time of all the browser's processes, for each frame that the page draws.

import { cpSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { launch } from "./browser.js";

const [folder, side = 64] = process.argv.slice(2);
const [COUNT, ROUNDS, WARM_MS, FRAMES] = [100, 3, 6000, 40];

const PLAYERS = {
  vecmorph: `import "/vecmorph/src/vec-morph.js";
    const add = (box, src) => Object.assign(box.appendChild(document.createElement("vec-morph")), { src, style: "width: 100%; height: 100%" }).ready;`,
  "dotlottie-web": `import { DotLottie } from "/@lottiefiles/dotlottie-web/dist/index.js";
    DotLottie.setWasmUrl("/@lottiefiles/dotlottie-web/dist/dotlottie-player.wasm");
    const add = (box, src) => new Promise((resolve) => {
      const canvas = Object.assign(box.appendChild(document.createElement("canvas")), { style: "width: 100%; height: 100%" });
      new DotLottie({ canvas, src: new URL(src, location).href, autoplay: true, loop: true }).addEventListener("load", resolve);
    });`,
  ...Object.fromEntries(["svg", "canvas"].map((renderer) => [`lottie-web, ${renderer}`, `import "/lottie-web/build/player/lottie.min.js";
    const add = (container, path) => new Promise((resolve) => lottie.loadAnimation({ container, path, renderer: "${renderer}" }).addEventListener("DOMLoaded", resolve));`])),
};

const site = await launch(["--disable-gpu"], [fileURLToPath(new URL("node_modules", import.meta.url))]);
const all = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".json") && statSync(join(folder, name)).isFile()).sort();
const files = Array.from({ length: COUNT }, (_, index) => {
  cpSync(join(folder, all[Math.floor((index * all.length) / COUNT)]), join(site.folder, `${index}.json`));
  return `${index}.json`;
});
const session = await site.browser.newBrowserCDPSession();
const cpuMs = async () => 1000 * (await session.send("SystemInfo.getProcessInfo")).processInfo.reduce((sum, own) => sum + own.cpuTime, 0);
const times = Object.fromEntries(Object.keys(PLAYERS).map((name) => [name, []]));

for (const [name, script] of Object.entries(PLAYERS)) {
  const page = await site.open(`<!doctype html><body style="margin: 0; display: flex; flex-wrap: wrap; align-content: start"><script type="module">${script}
    const box = () => Object.assign(document.body.appendChild(document.createElement("div")), { style: "width: ${side}px; height: ${side}px" });
    window.loaded = Promise.all(${JSON.stringify(files)}.map((file) => add(box(), file)));
    </script>`, { viewport: { width: 10 * side, height: 10 * side } });
  const frames = (count) => page.evaluate(async (count) => { while (count--) await new Promise(requestAnimationFrame); }, count);
  await page.evaluate(() => loaded.then(() => {}));
  await page.waitForTimeout(WARM_MS);
  for (let round = 0; round < ROUNDS; round++) {
    const before = await cpuMs();
    await frames(FRAMES);
    times[name].push(((await cpuMs()) - before) / FRAMES);
  }
  if (process.env.PICTURES) await page.screenshot({ path: join(process.env.PICTURES, `${name}.png`) });
}
await site.close();

const median = (own) => own.toSorted((a, b) => a - b)[own.length >> 1];
for (const [name, own] of Object.entries(times)) {
  console.log(`${name.padEnd(20)} ${median(own).toFixed(1).padStart(7)} ms a frame ${(median(own) / median(times.vecmorph)).toFixed(2).padStart(6)}`);
}
