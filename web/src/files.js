// Fetches a file with those that it names, and has a module read it.

import { fetchOrExplain, module } from "./modules.js";

/** As in the library. */
const MOST_BYTES = 16 << 20;
/** The files that one may name. */
const MOST_FILES = 256;
const EXTENSION = /\.(toml|svgz?|json|lottie|tgs)$/i;
const NEEDS_FULL = /\.(svgz?|lottie|tgs)$/i;
/** How the small module says that it lacks something. */
const LACKING = /needs vecmorph's `[\w-]+` feature/;

async function bytesOf(address, signal) {
  const chunks = [];
  const reader = (await fetchOrExplain(address, signal)).body.getReader();
  for (let length = 0, next; !(next = await reader.read()).done; chunks.push(next.value)) {
    length += next.value.length;
    if (length > MOST_BYTES) {
      reader.cancel();
      throw new Error(`${nameOf(address)}: it is larger than the limit of ${MOST_BYTES >> 20} MB`);
    }
  }
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}

function nameOf(address) {
  // These have no path, but may be given a name after a #.
  const last = (["data:", "blob:"].includes(address.protocol) ? address.hash.slice(1) : address.pathname).split("/").pop();
  return last.replace(/(%[0-9a-f]{2})+/gi, (bytes) => new URLSearchParams(`x=${bytes}`).get("x")) || "shape";
}

/** An address such as `data:…` or `/icons/42` has no extension to go by. */
function extensionOf(bytes) {
  const head = new TextDecoder().decode(bytes.subarray(0, 256)).trimStart();
  if (head.startsWith("PK")) return "lottie";
  if (bytes[0] === 0x1f) return "tgs";
  return { "<": "svg", "{": "json" }[head[0]] ?? "toml";
}

/** One file, and as many of its neighbours as it turns out to name. */
export class Folder {
  #address;
  #signal;
  #files = new Map();
  /** Those that a file can do without, and that could not be fetched. */
  #absent = new Set();

  static async open(address, signal) {
    const folder = new Folder();
    const [name, bytes] = [nameOf(address), await bytesOf(address, signal)];
    folder.name = EXTENSION.test(name) ? name : `${name}.${extensionOf(bytes)}`;
    [folder.#address, folder.#signal] = [address, signal];
    folder.#files.set(folder.name, bytes);
    return folder;
  }

  /** Calls `make` until it has every file that it looks for. */
  async read(wasm, make) {
    for (;;) {
      for (const [path, bytes] of this.#files) wasm.preload(path, bytes);
      let made;
      try {
        made = make();
      } catch (error) {
        const missing = this.#missing(wasm);
        if (!missing.length) throw error;
        await Promise.all(missing.map((path) => this.#fetch(path)));
        continue;
      }
      // A Lottie file loads without its images, and only warns of them.
      const missing = made.warnings?.() ? this.#missing(wasm) : [];
      if (!missing.length) return made;
      made.free();
      await Promise.all(missing.map((path) => this.#fetch(path).catch(() => this.#absent.add(path))));
    }
  }

  /** What the last read looked for and has not been tried, unless that is too many. */
  #missing(wasm) {
    const isNew = (path) => path && !this.#files.has(path) && !this.#absent.has(path);
    const missing = [...new Set(wasm.wanted().split("\n"))].filter(isNew);
    return this.#files.size + this.#absent.size + missing.length > MOST_FILES ? [] : missing;
  }

  /** Each name is escaped, so that a file can lead only to others on its own server. */
  async #fetch(path) {
    if (!this.#address.protocol.startsWith("http")) throw new Error(`${this.name}: it has no folder to find ${path} in`);
    const address = new URL(`./${path.split("/").map(encodeURIComponent).join("/")}`, this.#address);
    this.#files.set(path, await bytesOf(address, this.#signal));
  }
}

async function readAll(folders, name) {
  const wasm = await module(name);
  const drawings = [];
  try {
    for (const folder of folders) drawings.push(await folder.read(wasm, () => new wasm.Drawing(folder.name)));
    const warnings = drawings.flatMap((drawing) => drawing.warnings().split("\n")).filter(Boolean);
    const lack = name === "player" && warnings.find((warning) => LACKING.test(warning));
    if (lack) throw new Error(lack);
    return { wasm, name, warnings, folders, player: new wasm.Player(drawings.splice(0)) };
  } finally {
    drawings.forEach((drawing) => drawing.free());
  }
}

/** Another player of the same files, in the module that can read any. */
export function inFull({ folders }) {
  return readAll(folders, "full");
}

/** A player of the files at `addresses`, joined. The small module is used unless it cannot read them, or `isFull`. */
export async function load(addresses, signal, isFull) {
  const likely = isFull || addresses.some((address) => NEEDS_FULL.test(nameOf(address))) ? "full" : "player";
  const [folders] = await Promise.all([Promise.all(addresses.map((own) => Folder.open(own, signal))), module(likely)]);
  if (likely === "full") return readAll(folders, "full");
  return readAll(folders, "player").catch((error) => {
    if (LACKING.test(error.message)) return readAll(folders, "full");
    throw error;
  });
}
