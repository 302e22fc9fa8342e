// The <vec-morph> element.

import { followPointer, pointer, wake } from "./clock.js";
import { inFull, load } from "./files.js";

const MORPH_SECONDS = 0.4;
const LONGEST_SIDE_PX = 8192;
/** A parameter with one of these names can be set only as `data-NAME`. */
const RESERVED = new Set(["src", "alt", "state", "play", "follow", "seconds", "paused", "muted", "id", "class", "style", "title", "slot", "part", "hidden", "role"]);

// The transition is how a change of `currentColor` is noticed while nothing else moves.
const STYLE = `
  :host { display: inline-block; position: relative; width: 1em; aspect-ratio: var(--vec-morph-aspect, 1); vertical-align: -0.125em }
  :host([hidden]) { display: none }
  canvas { position: absolute; inset: 0; width: 100%; height: 100%; transition: color 1ms }`;

let sheet;
let swatch;

/** Any CSS colour, as sRGB bytes with red in the highest. */
function rgba(color) {
  swatch ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  swatch.clearRect(0, 0, 1, 1);
  swatch.fillStyle = color;
  swatch.fillRect(0, 0, 1, 1);
  return new DataView(swatch.getImageData(0, 0, 1, 1).data.buffer).getUint32(0);
}

function numberIn(text, what) {
  if (text === "" || text === "true" || text === "false") return Number(text !== "false");
  if (Number.isFinite(Number(text))) return Number(text);
  throw new Error(`\`${what}\` is ${JSON.stringify(text)}, but must be a number`);
}

export class VecMorphElement extends (globalThis.HTMLElement ?? class {}) {
  #internals = this.attachInternals();
  #canvas = document.createElement("canvas");
  #context = this.#canvas.getContext("2d");
  #calm = matchMedia("(prefers-reduced-motion: reduce)");
  /** Ends when the element leaves the page. */
  #connection;
  #loading;
  /** The player, its module and its folders. */
  #shown;
  #tone;
  /** What was set through `parameters`, which outlives the player. */
  #values = new Map();
  #size = { width: 0, height: 0, scale: 1 };
  #isOnScreen = false;
  #attributes = new MutationObserver((changes) => this.#changed(changes));
  #ready = Promise.resolve();

  #parameters = new Proxy({}, {
    get: (_, name) => (this.#has(name) ? this.#shown.player.get(name) : this.#values.get(name)),
    set: (_, name, value) => {
      this.#flush();
      if (!this.#loading) this.#shown?.player.set(name, Number(value));
      this.#values.set(name, Number(value));
      this.#wake();
      return true;
    },
    has: (_, name) => this.#has(name),
    ownKeys: () => this.#shown?.player.parameters() ?? [],
    getOwnPropertyDescriptor: (_, name) => (this.#has(name) ? { enumerable: true, configurable: true } : undefined),
  });

  constructor() {
    super();
    if (!sheet) (sheet = new CSSStyleSheet()).replaceSync(STYLE);
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [sheet];
    root.append(this.#canvas);
  }

  get parameters() {
    return this.#parameters;
  }

  set parameters(values) {
    Object.assign(this.#parameters, values);
  }

  get t() {
    return this.#parameters.t ?? 0;
  }

  set t(value) {
    this.#parameters.t = value;
  }

  get states() {
    return this.#shown?.player.states() ?? [];
  }

  get ready() {
    this.#flush();
    return this.#ready;
  }

  recolor(group, color) {
    if (!this.#shown) throw new Error("the shape has not loaded yet; wait for `ready`");
    this.#shown.player.recolor(group, color);
    this.#wake();
  }

  connectedCallback() {
    // Properties that were set before the element was defined hide its own.
    for (const [name, value] of Object.entries(this).filter(([name]) => name in VecMorphElement.prototype)) {
      delete this[name];
      this[name] = value;
    }
    if (this.#connection) return;
    const { signal } = (this.#connection = new AbortController());
    const sizes = new ResizeObserver(([entry]) => this.#resized(entry));
    const sight = new IntersectionObserver((entries) => {
      this.#isOnScreen = entries.at(-1).isIntersecting;
      this.#wake();
    });
    // Safari has no box in device pixels.
    const isExact = "devicePixelContentBoxSize" in ResizeObserverEntry.prototype;
    sizes.observe(this.#canvas, { box: isExact ? "device-pixel-content-box" : "content-box" });
    sight.observe(this);
    this.#attributes.observe(this, { attributes: true });
    signal.addEventListener("abort", () => [sizes, sight, this.#attributes].forEach((own) => own.disconnect()));
    this.#calm.addEventListener("change", () => this.#wake(), { signal });
    this.#canvas.addEventListener("transitionend", () => this.#takeColor(), { signal });
    this.#name();
    this.#load();
  }

  disconnectedCallback() {
    // An element that is only being moved is back by then.
    queueMicrotask(() => {
      if (this.isConnected) return;
      this.#connection?.abort();
      this.#loading?.abort();
      this.#connection = this.#loading = undefined;
      this.#show(undefined);
    });
  }

  #has(name) {
    return this.#shown?.player.parameters().includes(name) ?? false;
  }

  #flush() {
    this.#changed(this.#attributes.takeRecords());
  }

  #changed(changes) {
    const names = new Set(changes.map((change) => change.attributeName));
    if (names.has("alt") || names.has("src")) this.#name();
    if (names.has("src")) this.#load();
    else if (!this.#loading && this.#shown) this.#reporting(() => this.#apply(names));
  }

  #name() {
    const file = /([^/\s]+?)(\.\w+)?([?#]\S*)?(\s|$)/.exec(this.src.startsWith("data:") ? "" : this.src)?.[1];
    const alt = this.getAttribute("alt");
    Object.assign(this.#internals, { role: "img", ariaLabel: alt ?? file ?? "animation", ariaHidden: alt === "" ? "true" : null });
  }

  #reporting(work) {
    try {
      return work();
    } catch (error) {
      this.dispatchEvent(new ErrorEvent("error", { message: error.message, error }));
    }
  }

  #load() {
    this.#loading?.abort();
    const { signal } = (this.#loading = new AbortController());
    const source = this.src.trim();
    const loaded = async () => {
      const addresses = source.startsWith("data:") ? [source] : source.split(/\s+/);
      // Two shapes can morph into each other only within one module.
      const old = this.#shown;
      const shown = source ? await load(addresses.map((address) => new URL(address, this.baseURI)), signal, old?.name === "full") : undefined;
      const twin = old && shown && old.name !== shown.name ? await inFull(old) : undefined;
      if (signal.aborted) {
        for (const own of [shown, twin]) own?.player.free();
        return this.#successor();
      }
      if (twin) this.#swap(twin);
      this.#loading = undefined;
      this.#show(shown);
      if (shown) this.dispatchEvent(new CustomEvent("load", { detail: { warnings: shown.warnings } }));
    };
    this.#ready = loaded().catch((error) => {
      if (signal.aborted) return this.#successor();
      this.#loading = undefined;
      this.dispatchEvent(new ErrorEvent("error", { message: error.message, error }));
      throw error;
    });
    // The event has said it, so nobody has to wait for this.
    this.#ready.catch(() => {});
  }

  /** What a load that was overtaken waits for instead. */
  async #successor() {
    await null;
    if (this.#connection) await this.#ready;
  }

  #show(shown) {
    const old = this.#shown;
    this.#tone?.free();
    [this.#shown, this.#tone] = [shown, undefined];
    if (shown) {
      const { player } = shown;
      this.#takeColor();
      this.#reporting(() => this.#apply(new Set(this.getAttributeNames()), this.#values));
      player.settle();
      const isSeen = this.#isOnScreen && !this.#calm.matches;
      if (old && isSeen) player.morph_from(old.player, this.seconds ?? MORPH_SECONDS);
      this.shadowRoot.adoptedStyleSheets = [sheet, this.#aspect(player.aspect())];
    } else {
      this.#canvas.width = this.#canvas.height = 0;
      followPointer(this.#follow, false);
    }
    old?.player.free();
  }

  /** Puts another player of the same files in place of the one that is shown, in its pose. */
  #swap(twin) {
    const { player } = this.#shown;
    this.#shown = twin;
    this.#takeColor();
    for (const name of player.parameters()) twin.player.set(name, player.get(name));
    twin.player.settle();
    player.free();
  }

  #aspect(ratio) {
    const own = new CSSStyleSheet();
    own.replaceSync(`:host { --vec-morph-aspect: ${ratio} }`);
    return own;
  }

  /** Passes on the attributes that are `named`, and then some `values`. */
  #apply(named, values = []) {
    const { player, folders } = this.#shown;
    this.#wake();
    if (["play", "follow", "seconds"].some((name) => named.has(name))) {
      const seconds = this.hasAttribute("seconds") ? numberIn(this.getAttribute("seconds"), "seconds") : undefined;
      player.drive(this.getAttribute("play"), this.getAttribute("follow"), seconds);
    }
    followPointer(this.#follow, player.follows_pointer());
    if (named.has("state") && this.state) player.go_to(this.state);
    for (const parameter of player.parameters()) {
      const own = parameter.toLowerCase();
      const name = [`data-${own}`, ...(RESERVED.has(own) ? [] : [own])].find((name) => named.has(name));
      if (name) player.set(parameter, numberIn(this.getAttribute(name) ?? "false", name));
    }
    for (const [name, value] of values) if (this.#has(name)) player.set(name, value);
    if (player.sound() && !this.muted && !this.#shown.wantsSound) this.#listen(this.#shown, folders[0]);
  }

  async #listen(shown, folder) {
    const name = shown.player.sound();
    shown.wantsSound = true;
    try {
      const tone = await (await import("./speaker.js")).tone(folder, name);
      if (shown === this.#shown) this.#tone = tone;
      else tone.free();
      this.#wake();
    } catch (error) {
      if (shown === this.#shown) this.dispatchEvent(new ErrorEvent("error", { message: error.message, error }));
    }
  }

  #takeColor() {
    if (this.#shown?.player.set_color(rgba(getComputedStyle(this).color))) this.#wake();
  }

  #resized({ contentRect, devicePixelContentBoxSize: exact }) {
    const wanted = [contentRect.width, contentRect.height].map((side) => side * devicePixelRatio);
    const snapped = [exact?.[0].inlineSize, exact?.[0].blockSize];
    // Where the pixel ratio is only emulated, the box in device pixels ignores it.
    const sides = wanted.map((side, axis) => (Math.abs(snapped[axis] - side) <= 1 ? snapped[axis] : side));
    const shrink = Math.min(1, LONGEST_SIDE_PX / Math.max(...sides));
    const [width, height] = sides.map((side) => Math.round(side * shrink));
    this.#size = { width, height, scale: devicePixelRatio * shrink };
    this.#wake();
  }

  #follow = () => {
    if (!this.#isOnScreen) return;
    const box = this.#canvas.getBoundingClientRect();
    this.#shown.player.point(pointer.x - box.left, pointer.y - box.top, box.width, box.height, pointer.isDown);
    this.#wake();
  };

  #wake() {
    if (this.#shown) wake(this.#step);
  }

  #step = (seconds) => this.#reporting(() => {
    const { width, height, scale } = this.#size;
    if (!this.#shown) return false;
    const { player, wasm } = this.#shown;
    const isSeen = this.#isOnScreen && width > 0 && height > 0;
    const isCalm = this.#calm.matches || !isSeen;
    if (isCalm) player.settle();
    const moves = !isCalm && !this.paused && player.advance(seconds);
    let isHeard = false;
    if (this.#tone) {
      const [parameter, isHeld] = player.heard();
      const isSilenced = this.muted || !isSeen;
      isHeard = this.#tone.follow(parameter, isHeld > 0, seconds, isSilenced);
    }
    if (isSeen) {
      const canvas = this.#canvas;
      if (canvas.width !== width || canvas.height !== height) [canvas.width, canvas.height] = [width, height];
      const address = player.draw(width, height, scale);
      this.#context.putImageData(new ImageData(new Uint8ClampedArray(wasm.memory.buffer, address, 4 * width * height), width), 0, 0);
    }
    return moves || isHeard;
  });
}

const REFLECTED = { src: String, alt: String, state: String, play: String, follow: String, seconds: Number, paused: Boolean, muted: Boolean };

for (const [name, type] of Object.entries(REFLECTED)) {
  Object.defineProperty(VecMorphElement.prototype, name, {
    get() {
      const text = this.getAttribute(name);
      return type === Boolean ? text !== null : type === String ? (text ?? "") : text === null ? undefined : Number(text);
    },
    set(value) {
      if (type === Boolean || value == null) this.toggleAttribute(name, Boolean(value));
      else this.setAttribute(name, value);
    },
  });
}

if (globalThis.customElements && !customElements.get("vec-morph")) customElements.define("vec-morph", VecMorphElement);
