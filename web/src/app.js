// Runs a Rust program that is built on vecmorph's app runner, in a canvas.

import { fetchOrExplain } from "./modules.js";
import { Speaker, firstGesture } from "./speaker.js";

/** That of the app runner's mixer. */
const RATE = 48000;

export async function runApp({ script, canvas, files = {}, backend, onReload, onEnd }) {
  if (globalThis.vecmorphPage) throw new Error("a page runs one app; put any other in an iframe");
  const bytes = new Map();
  const encoded = (contents) => (typeof contents === "string" ? new TextEncoder().encode(contents) : contents);
  const named = Array.isArray(files) ? files.map((path) => [path, new URL(path, document.baseURI)]) : Object.entries(files);
  const fetched = named.map(async ([path, contents]) => {
    bytes.set(path, contents instanceof URL ? new Uint8Array(await (await fetchOrExplain(contents)).arrayBuffer()) : encoded(contents));
  });
  const adapter = backend === "WebGL2" ? undefined : navigator.gpu?.requestAdapter().catch(() => undefined);
  const [program, hasWebGpu] = await Promise.all([import(/* @vite-ignore */ new URL(script, document.baseURI).href), adapter, ...fetched]);

  const running = Promise.withResolvers();
  let [revision, lastError, context, speaker] = [0];
  firstGesture().then(() => (context = new AudioContext({ sampleRate: RATE })));
  globalThis.vecmorphPage = {
    canvas: () => canvas,
    hasWebGpu: () => Boolean(hasWebGpu),
    file: (path) => bytes.get(path),
    revision: () => revision,
    reloaded: (error) => onReload?.(error),
    log(isError, message) {
      console[isError ? "error" : "warn"](message);
      if (isError) lastError = message;
    },
    started: (backend) => running.resolve(backend),
    ended(message) {
      const error = message && new Error(message);
      running.reject(error ?? new Error("the app quit before it drew anything"));
      onEnd?.(error);
    },
    mayPlay: () => Boolean(context),
    listen: (mixer) => (speaker = new Speaker(context, mixer)),
    wakeSpeaker: () => speaker.mixer.is_busy() && speaker.feed(),
    random: Math.random,
  };
  await program.default().then(
    () => vecmorphPage.ended(lastError ?? "the program ended before it opened its window"),
    // Winit leaves `main` by an exception, since a page's event loop cannot be waited for.
    (error) => /control flow/.test(error.message) || vecmorphPage.ended(lastError ?? error.message),
  );
  return {
    backend: await running.promise,
    setFile(path, contents) {
      bytes.set(path, encoded(contents));
      revision++;
    },
  };
}
