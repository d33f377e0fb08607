// The exporter's hidden page. report/export/studio.py calls these.

// Plotly names clip paths at random, and the same runs must give the same bytes.
let seed = 1;
Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;

window.studio = {
  async supply(key, packed) {
    parts.set(key, await unpack(fromBase64(packed)));
  },

  // The picture, or the key of a part that must be supplied first.
  async draw(slug, name, state, zoom, width) {
    await fontsLoaded();
    try {
      return { svg: await toSvg(figureAt(part(`page/${slug}`).figures[name], state, zoom), width) };
    } catch (error) {
      if (error instanceof Missing) return { missing: error.key };
      throw error;
    }
  },

  png: pngAddress,
};
