// Packs the playground's files into the end of its address, which a browser never sends.

const MOST_BYTES = 4 << 20;

const through = (bytes, stream) => new Blob([bytes]).stream().pipeThrough(stream);

export async function pack(work) {
  const bytes = new Uint8Array(await new Response(through(JSON.stringify(work), new CompressionStream("deflate-raw"))).arrayBuffer());
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")).replaceAll("+", "-").replaceAll("/", "_");
}

export async function unpack(text) {
  const bytes = Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (letter) => letter.charCodeAt(0));
  let length = 0;
  const limit = new TransformStream({
    transform: (chunk, out) => ((length += chunk.length) > MOST_BYTES ? out.error(new Error("too long")) : out.enqueue(chunk)),
  });
  return new Response(through(bytes, new DecompressionStream("deflate-raw")).pipeThrough(limit)).json();
}
