import { runApp } from "./vecmorph/src/app.js";
import { byId, choices, make, names } from "./dom.js";
import { pack, unpack } from "./link.js";

const TABS = {
  Shape: { file: "shape.toml", folders: ["shapes"], extension: "toml" },
  Sound: { file: "sound.toml", folders: ["sounds"], extension: "toml" },
  Shader: { file: "shader.wgsl", folders: ["materials", "effects"], extension: "wgsl" },
};
const SAVED = "vecmorph playground";
const LINK = "#work=";
const TYPING_MS = 200;

const [text, status] = [byId("text"), byId("status")];
const fetchText = async (path) => (await fetch(path)).text();
let [tab, work, app, faults, typing] = [TABS.Shape, {}, undefined, []];

/** Only the three files, and only as text, whatever a link or the storage holds. */
const cleaned = (given) => Object.fromEntries(Object.values(TABS).map(({ file }) => [file, String(given?.[file] ?? "")]));

async function example(shape) {
  const own = await fetchText(`shapes/${shape}.toml`);
  const sound = /^sound = "(\w+)"/m.exec(own)?.[1] ?? "pad";
  return cleaned({ "shape.toml": own, "sound.toml": await fetchText(`sounds/${sound}.toml`) });
}

function saved() {
  try {
    return JSON.parse(localStorage.getItem(SAVED));
  } catch {
    return null;
  }
}

async function opened() {
  const { hash } = location;
  if (hash.startsWith(LINK)) {
    const linked = await unpack(hash.slice(LINK.length)).catch(() => undefined);
    if (linked) return cleaned(linked);
    status.dataset.notice = "That link is damaged, so this is not its work. ";
  }
  if ((await names("shapes")).includes(hash.slice(1))) return example(hash.slice(1));
  return saved() ? cleaned(saved()) : example("bloom");
}

function store() {
  try {
    localStorage.setItem(SAVED, JSON.stringify(work));
  } catch {
    // The address has it too.
  }
}

/** A new entry in the history keeps the work that it replaces within reach of Back. */
async function keep(isNewEntry) {
  store();
  history[isNewEntry ? "pushState" : "replaceState"](null, "", LINK + (await pack(work)));
}

function showGutter() {
  const wrong = new Set(faults.filter((fault) => fault.file === tab.file).map((fault) => fault.line));
  const numbers = text.value.split("\n").map((_, index) => make("span", { className: wrong.has(index + 1) ? "wrong" : "" }, `${index + 1}`));
  byId("gutter").replaceChildren(...numbers);
  byId("gutter").scrollTop = text.scrollTop;
}

function goTo({ file, line }) {
  tabs[Object.values(TABS).findIndex((own) => own.file === file)]?.click();
  const start = text.value.split("\n", line - 1).reduce((sum, own) => sum + own.length + 1, 0);
  text.focus();
  text.setSelectionRange(start, (text.value + "\n").indexOf("\n", start));
  text.scrollTop = (line - 4) * parseFloat(getComputedStyle(text).lineHeight);
}

function showFaults(message = "") {
  faults = message.split(/\n(?=\w+\.\w+:)/).filter(Boolean).map((whole) => {
    const [, file, line] = /^([\w.]+):(\d+)?/.exec(whole) ?? [];
    return { file, line: Number(line ?? 1), whole };
  });
  byId("errors").replaceChildren(...faults.map((fault) => make("li", {}, make("button", { onclick: () => goTo(fault) }, fault.whole))));
  showGutter();
}

function send() {
  for (const [file, contents] of Object.entries(work)) app?.setFile(file, contents);
}

function show() {
  text.value = work[tab.file];
  send();
  showGutter();
}

work = await opened();
const tabs = choices(byId("tabs"), Object.keys(TABS), async (label) => {
  const own = (tab = TABS[label]);
  text.value = work[tab.file];
  showGutter();
  const group = async (folder) => make("optgroup", { label: folder }, ...(await names(folder)).map((name) => new Option(name, `${folder}/${name}`)));
  const groups = await Promise.all(own.folders.map(group));
  if (own === tab) byId("examples").replaceChildren(new Option("Examples", ""), ...groups);
});
tabs[0].click();
show();

text.onscroll = () => (byId("gutter").scrollTop = text.scrollTop);
text.oninput = () => {
  work[tab.file] = text.value;
  // The address is behind until the typing pauses, so a reload meanwhile must go by the storage.
  if (location.hash) history.replaceState(null, "", location.pathname);
  store();
  showGutter();
  clearTimeout(typing);
  typing = setTimeout(() => {
    send();
    keep(false);
  }, TYPING_MS);
};
byId("examples").onchange = async ({ target }) => {
  const { file, extension } = tab;
  await keep(false);
  work[file] = await fetchText(`${target.value}.${extension}`);
  target.value = "";
  show();
  keep(true);
};
byId("share").onclick = async ({ target }) => {
  await keep(false);
  target.textContent = await navigator.clipboard.writeText(location.href).then(() => "Copied", () => "Copy the address above");
  setTimeout(() => (target.textContent = "Copy a link"), 2000);
};
window.onhashchange = async () => {
  work = await opened();
  show();
};

const fail = (error) => (status.textContent = error?.message ?? "Stopped. Reload the page to go on.");
try {
  app = await runApp({ script: "apps/playground.js", canvas: byId("canvas"), files: work, onReload: showFaults, onEnd: fail });
  status.textContent = `${status.dataset.notice ?? ""}Drag the slider to morph and to listen. Drawn with ${app.backend}.`;
  send();
} catch (error) {
  fail(error);
}
