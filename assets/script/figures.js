// A figure at one setting of the controls: as Plotly's JSON, and as a picture.

// Plotly measures text as it draws, so the font must be there first.
const fontsLoaded = () => Promise.all([400, 600].map((weight) => document.fonts.load(`${weight} 12px Inter`)));

// `zoom` holds the ranges that the reader chose, by axis.
function figureAt(figure, state, zoom = {}, read = {}) {
  const plot = evaluate(figure.plot, state, figure.values, read);
  for (const [axis, range] of Object.entries(zoom)) {
    if (plot.layout[axis]) Object.assign(plot.layout[axis], { range: [...range], autorange: false });
  }
  return plot;
}

async function toSvg(plot, width) {
  const address = await Plotly.toImage(plot, { format: "svg", width, height: plot.layout.height });
  const svg = decodeURIComponent(address.slice(address.indexOf(",") + 1));
  // What the style sheet does for `dots` on a page. PDF draws no square on a line of no length.
  const square = (path) => path.replace('fill-rule="nonzero"', 'stroke-linecap="square"').replaceAll(/(?<=\d)Z/g, "h.01");
  return svg.replace("<svg ", '<svg stroke-linecap="round" ').replaceAll(/<path [^>]*fill-rule="nonzero"[^>]*>/g, square);
}

// An SVG file sees none of the page's fonts.
const withFonts = (svg) => svg.replace(/<svg[^>]*>/, (tag) => `${tag}<style>${document.getElementById("fonts").textContent}</style>`);

const svgAddress = (svg) => `data:image/svg+xml,${encodeURIComponent(withFonts(svg))}`;

async function pngAddress(svg, scale) {
  const image = Object.assign(new Image(), { src: svgAddress(svg) });
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: image.width * scale, height: image.height * scale });
  const context = canvas.getContext("2d");
  context.fillStyle = "white";
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL("image/png");
}
