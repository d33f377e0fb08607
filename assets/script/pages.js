// The page on show: its controls, the link that restores them, and redrawing what depends on them.

const root = document.documentElement;
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const PLOT_CONFIG = {
  displaylogo: false,
  showSendToCloud: false,
  showTips: false,
  doubleClick: false, // handled here, so that it returns to the chosen view
  modeBarButtons: [["zoom2d", "pan2d", "zoomIn2d", "zoomOut2d"]],
};

let shown = null; // { article, slug, controls, figures, state, zooms }
let drawing = Promise.resolve();
let waiting = false;
const remembered = new Map(); // each page's link, for when the reader comes back to it

const theme = () => root.dataset.theme ?? (prefersDark.matches ? "dark" : "light");
const surroundings = (page) => ({ theme: theme(), screen: page.article.clientWidth < 720 ? "narrow" : "wide" });

function linked() {
  const [slug, query] = location.hash.slice(1).split("?");
  return { slug, query: new URLSearchParams(query ?? remembered.get(slug)) };
}

async function openPage(article, plotlyLoaded) {
  const slug = article.dataset.page;
  const [{ controls, figures }] = await Promise.all([withParts(() => part(`page/${slug}`)), fontsLoaded(), plotlyLoaded]);
  const { query } = linked();
  const [state, zooms] = [{}, {}];
  for (const [name, control] of Object.entries(controls)) {
    state[name] = control.options.some(([value]) => value === query.get(name)) ? query.get(name) : control.initial;
  }
  for (const [key, text] of query) {
    const [, figure, axis] = key.match(/^(.+)\.([xy]axis\d*)$/) ?? [];
    const range = text.split("~").map(Number);
    if (Object.hasOwn(figures, figure) && range.length === 2 && range.every(Number.isFinite)) (zooms[figure] ??= {})[axis] = range;
  }
  shown = { article, slug, controls, figures, state, zooms };
  markNavigation();
  return redraw();
}

let marked = null;

function markNavigation() {
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${shown?.slug}` ? "page" : null;
  const current = document.querySelector("nav a[aria-current]");
  if (!current || current.hash === marked) return; // a live update must not move the reader
  marked = current.hash;
  current.scrollIntoView({ block: "nearest", inline: "center" });
}

function saveLink() {
  const query = new URLSearchParams(shown.state);
  for (const [figure, zoom] of Object.entries(shown.zooms)) {
    for (const [axis, range] of Object.entries(zoom)) query.set(`${figure}.${axis}`, range.join("~"));
  }
  remembered.set(shown.slug, String(query));
  history.replaceState(null, "", `#${shown.slug}?${query}`);
  showState();
}

function choose(changes) {
  for (const [name, value] of Object.entries(changes)) {
    if (shown.state[name] !== value && !shown.controls[name].keepsZoom) shown.zooms = {};
    shown.state[name] = value;
  }
  saveLink();
  return redraw();
}

function showState() {
  if (!shown) return;
  const { article, controls, state, zooms } = shown;
  for (const input of article.querySelectorAll("[data-control]")) {
    const name = input.dataset.control;
    if (input.type === "radio") input.checked = input.value === state[name];
    else if (input.type !== "range") input.value = state[name];
    else {
      input.value = controls[name].options.findIndex(([value]) => value === state[name]);
      input.ariaValueText = input.nextElementSibling.value = controls[name].options[input.value][1];
    }
  }
  for (const cell of article.querySelectorAll("[data-opens]")) {
    cell.ariaPressed = Object.entries(JSON.parse(cell.dataset.opens)).every(([name, value]) => state[name] === value);
  }
  for (const button of article.querySelectorAll("[data-action=reset]")) {
    button.hidden = !zooms[button.closest("[data-figure]").dataset.figure];
  }
}

// Drawings run one at a time, and changes that arrive meanwhile share the next.
function redraw() {
  if (!shown || waiting) return drawing;
  waiting = true;
  root.dataset.busy = "";
  return (drawing = drawing.then(async () => {
    waiting = false;
    const page = shown;
    if (!page) return;
    showState();
    for (const block of page.article.querySelectorAll("[data-figure], [data-switch]")) {
      const notice = block.querySelector(".failure");
      try {
        await (block.dataset.figure ? drawFigure : drawSwitch)(block, page);
        notice.textContent = "";
      } catch (error) {
        notice.textContent = `This could not be drawn. ${error.message}`;
      }
    }
    applySorting(page.article);
    showState();
    if (!waiting && page === shown) delete root.dataset.busy;
  }));
}

async function drawSwitch(block, page) {
  const values = block.dataset.by.split(" ").map((name) => page.state[name]);
  const html = await withParts(() => part([page.slug, block.dataset.switch, ...values].join("/")));
  if (block.drawn !== html) block.lastElementChild.innerHTML = block.drawn = html;
}

const fullState = (page) => ({ ...page.state, ...surroundings(page) });
const currentPlot = (name, page, read) => withParts(() => figureAt(page.figures[name], fullState(page), page.zooms[name], read));

async function drawFigure(block, page) {
  const [name, element] = [block.dataset.figure, block.querySelector(".plot")];
  const [figure, width, state] = [page.figures[name], element.clientWidth, fullState(page)];
  const frame = JSON.stringify([width, page.zooms[name]]);
  const { drawn } = block;
  const same = drawn?.figure === figure && drawn.frame === frame && Object.entries(drawn.read).every(([key, value]) => state[key] === value);
  if (same || !width) return;
  const read = {};
  const plot = await currentPlot(name, page, read);
  plot.layout.width = width;
  const first = !element.layout;
  Object.assign(plot.layout, { modebar: { ...plot.layout.modebar, uirevision: 1 }, legend: { ...plot.layout.legend, uirevision: 1 } });
  await Plotly.react(element, plot.data, plot.layout, PLOT_CONFIG);
  block.drawn = { figure, frame, read };
  if (!first) return;
  element.on("plotly_doubleclick", () => resetZoom(name));
  element.on("plotly_relayout", (change) => {
    if (!Object.keys(change).some((key) => key.includes(".range"))) return;
    const own = Object.entries(element.layout).filter(([key, axis]) => /^[xy]axis/.test(key) && !axis.matches && axis.range);
    shown.zooms[name] = Object.fromEntries(own.map(([key, axis]) => [key, [...axis.range]]));
    block.drawn = null;
    saveLink();
  });
}

function resetZoom(name) {
  delete shown.zooms[name];
  choose({});
}

function download(address, name) {
  Object.assign(document.createElement("a"), { href: address, download: name }).click();
}

async function savePicture(block, format) {
  const name = block.dataset.figure;
  const width = block.querySelector(".plot").clientWidth;
  if (format === "pdf") {
    return host.savePdf({ page: shown.slug, figure: name, state: fullState(shown), zoom: shown.zooms[name] ?? {}, width });
  }
  const svg = await toSvg(await currentPlot(name, shown), width);
  download(format === "svg" ? svgAddress(svg) : await pngAddress(svg, 2), `${shown.slug}-${name}.${format}`);
}

const ACTIONS = {
  reset: (button) => resetZoom(button.closest("[data-figure]").dataset.figure),
  save: (button) => savePicture(button.closest("[data-figure]"), button.value),
  sort: sortBy,
  async open(button) {
    await choose(JSON.parse(button.dataset.opens));
    shown.article.querySelector("[data-figure]").scrollIntoView({ block: "nearest" });
  },
  async copy(button) {
    await navigator.clipboard.writeText(button.value);
    button.nextElementSibling.textContent = "Copied";
    setTimeout(() => (button.nextElementSibling.textContent = ""), 2000);
  },
  theme() {
    root.dataset.theme = theme() === "dark" ? "light" : "dark";
    redraw();
  },
};

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-action]");
  if (button) ACTIONS[button.dataset.action](button);
});

document.addEventListener("input", ({ target }) => {
  const name = target.dataset.control;
  if (!name || !shown) return;
  const control = shown.controls[name];
  const value = target.type === "range" ? control.options[target.value][0] : target.value;
  choose({ [name]: value, ...control.alsoSets[value] });
});

prefersDark.addEventListener("change", redraw);
new ResizeObserver(redraw).observe(root);
root.classList.add("scripted");
root.dataset.busy = "";
