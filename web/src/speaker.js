// Plays the sounds of a page's shapes, once its visitor has pressed something.

import { module } from "./modules.js";

const BLOCK_FRAMES = 1024;
/** Enough to outlast a slow frame. */
const AHEAD_SECONDS = 0.09;

let context;
let speaker;
let gesture;

/** Settles once the visitor has pressed something, before which a page must be silent. */
export function firstGesture() {
  gesture ??= new Promise((resolve) => {
    const listening = new AbortController();
    const check = () => {
      if (navigator.userActivation?.hasBeenActive === false) return;
      listening.abort();
      resolve();
    };
    for (const type of ["pointerdown", "pointerup", "keydown"]) {
      window.addEventListener(type, check, { capture: true, signal: listening.signal });
    }
    if (navigator.userActivation?.hasBeenActive) check();
  });
  return gesture;
}

export class Speaker {
  #context;
  #end = 0;
  #timer;

  constructor(context, mixer) {
    this.#context = context;
    this.mixer = mixer;
  }

  /** Keeps the sound card fed until the mixer falls silent. */
  feed() {
    const context = this.#context;
    clearTimeout(this.#timer);
    if (context.state === "suspended") context.resume();
    const now = Math.ceil(context.currentTime * context.sampleRate);
    if (this.#end < now) this.#end = now + BLOCK_FRAMES;
    for (; this.#end < now + AHEAD_SECONDS * context.sampleRate; this.#end += BLOCK_FRAMES) {
      const buffer = context.createBuffer(2, BLOCK_FRAMES, context.sampleRate);
      this.mixer.fill(buffer.getChannelData(0), buffer.getChannelData(1));
      const source = new AudioBufferSourceNode(context, { buffer });
      source.connect(context.destination);
      source.start(this.#end / context.sampleRate);
    }
    if (this.mixer.is_busy()) this.#timer = setTimeout(() => this.feed(), 20);
  }
}

/** The sound that a file in `folder` calls `name`. Nothing is fetched before a gesture. */
export async function tone(folder, name) {
  await firstGesture();
  context ??= new AudioContext();
  const wasm = await module("sound");
  speaker ??= new Speaker(context, new wasm.PageMixer(context.sampleRate));
  const own = await folder.read(wasm, () => new wasm.Tone(name));
  return {
    /** Says whether it is still heard. */
    follow(parameter, isHeld, seconds, isSilenced) {
      const isHeard = own.follow(speaker.mixer, parameter, isHeld, seconds, isSilenced);
      if (isHeard) speaker.feed();
      return isHeard;
    },
    free: () => own.free(),
  };
}
