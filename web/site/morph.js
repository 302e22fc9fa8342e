import "./vecmorph/src/vec-morph.js";
import { Folder } from "./vecmorph/src/files.js";
import { module } from "./vecmorph/src/modules.js";
import { byId, make } from "./dom.js";

const KINDS = { GIF: "gif", "Animated PNG": "apng", "Animated SVG": "svg", Lottie: "json", "Shape file": "toml" };

const [preview, status, zones] = [byId("preview"), byId("status"), [...document.querySelectorAll(".drop")]];
const sources = [];

function choose(side, name, address) {
  if (sources[side]?.address.startsWith("blob:")) URL.revokeObjectURL(sources[side].address);
  sources[side] = { name, address };
  zones[side].querySelector("span").textContent = name;
  zones[side].querySelector("vec-morph").src = address;
  status.textContent = "";
  preview.src = sources.map((source) => source.address).join(" ");
}

/** Two files at once fill both sides. */
function take(side, files) {
  [...files].slice(0, 2).forEach((file, index) => {
    choose(files.length > 1 ? index : side, file.name, `${URL.createObjectURL(file)}#${encodeURIComponent(file.name)}`);
  });
}

async function download(extension) {
  const [seconds, side] = [byId("seconds"), byId("side")];
  if (!seconds.reportValidity() || !side.reportValidity()) return;
  const wasm = await module("full");
  const drawings = [];
  for (const { address } of sources) {
    const folder = await Folder.open(new URL(address, document.baseURI));
    drawings.push(await folder.read(wasm, () => new wasm.Drawing(folder.name)));
  }
  const bytes = wasm.save(drawings, `morph.${extension}`, byId("color").value, seconds.valueAsNumber, side.valueAsNumber, byId("cycle").checked);
  const link = make("a", { href: URL.createObjectURL(new Blob([bytes])), download: `morph.${extension}` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

zones.forEach((zone, side) => (zone.querySelector("input").onchange = ({ target }) => take(side, target.files)));
window.ondragover = (event) => event.preventDefault();
window.ondrop = (event) => {
  event.preventDefault();
  take(Math.max(0, zones.indexOf(event.target.closest?.(".drop"))), event.dataTransfer.files);
};
preview.addEventListener("error", ({ message }) => (status.textContent = message));
preview.addEventListener("load", ({ detail }) => (status.textContent = detail.warnings.join("\n")));
(byId("color").oninput = () => (document.querySelector(".morph").style.color = byId("color").value))();
(byId("seconds").oninput = () => (preview.seconds = Math.max(byId("seconds").valueAsNumber || 0, 0.1)))();
for (const [label, extension] of Object.entries(KINDS)) {
  const onclick = () => download(extension).catch((error) => (status.textContent = error.message));
  byId("downloads").append(make("button", { onclick, className: "main" }, `↓ ${label}`));
}
choose(0, "menu.svg", "icons/menu.svg");
choose(1, "close.svg", "icons/close.svg");
