// Data comes in parts, fetched when first needed. report/render/packing.py writes them.

const parts = new Map();

// What each program that shows pages provides: `fetchPart(key)` gives a part's bytes.
const host = {};

class Missing {
  constructor(key) {
    this.key = key;
  }
}

function part(key) {
  if (!parts.has(key)) throw new Missing(key);
  return parts.get(key);
}

// Run `use` until every part that it asks for is there.
async function withParts(use) {
  for (;;) {
    try {
      return use();
    } catch (error) {
      if (!(error instanceof Missing)) throw error;
      parts.set(error.key, await unpack(await host.fetchPart(error.key)));
    }
  }
}

function fromBase64(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

async function gunzip(bytes) {
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

async function unpack(packed) {
  const bytes = await gunzip(packed);
  const end = bytes.indexOf(0);
  const planes = bytes.subarray(end + 1);
  const size = planes.length / 4;
  let at = 0;
  return JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)), (_, node) => {
    if (node?.$ !== "packed") return node;
    const [length, least, step] = node.of;
    const values = [];
    for (const last = at + length; at < last; at++) {
      const low = planes[at] + (planes[at + size] << 8) + (planes[at + 2 * size] << 16);
      values.push((low + planes[at + 3 * size] * 2 ** 24 + least) * step);
    }
    return values;
  });
}
