// The WebAssembly modules. Each is fetched once, when it is first needed.

// Bundlers follow only imports and addresses that are written out.
const SOURCES = {
  player: () => [import("../wasm/player.js"), new URL("../wasm/player_bg.wasm", import.meta.url)],
  full: () => [import("../wasm/full.js"), new URL("../wasm/full_bg.wasm", import.meta.url)],
  sound: () => [import("../wasm/sound.js"), new URL("../wasm/sound_bg.wasm", import.meta.url)],
};

const started = new Map();

async function start(name) {
  const [script, address] = SOURCES[name]();
  const [classes, response] = await Promise.all([script, fetchOrExplain(address)]);
  const { memory } = await classes.default({ module_or_path: response });
  return { ...classes, memory };
}

/** A module's classes, and its memory. One that failed to load is tried again. */
export function module(name) {
  if (!started.has(name)) {
    started.set(name, start(name));
    started.get(name).catch(() => started.delete(name));
  }
  return started.get(name);
}

export async function fetchOrExplain(address, signal) {
  const name = address.protocol.startsWith("http") ? address.href : "the file";
  const response = await fetch(address, { signal }).catch((cause) => {
    throw signal?.aborted ? cause : new Error(`cannot fetch ${name}: ${cause.message}`, { cause });
  });
  if (!response.ok) throw new Error(`cannot fetch ${name}: ${response.status} ${response.statusText}`.trim());
  return response;
}
