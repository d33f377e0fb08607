// The viewer: pages come from viewer/app.py's callback, and are asked for again while runs change.

const [POLL_MILLISECONDS, PATIENCE_MILLISECONDS] = [1500, 5000];
const tell = (id, properties) => dash_clientside.set_props(id, properties);
const plotlyLoaded = new Promise((resolve) => (window.Plotly ? resolve() : document.getElementById("plotly").addEventListener("load", resolve)));
let [ticket, timer, served, last, ticked] = [0, null, null, {}, false];

host.fetchPart = async (key) => {
  const response = await fetch(`part/${served}?${new URLSearchParams({ key })}`);
  if (!response.ok) throw new Error(await response.text());
  return response.arrayBuffer();
};

host.savePdf = (wanted) => {
  tell("outcome", { children: "Printing the PDF…" });
  tell("wanted-pdf", { data: { ...wanted, ticket: Date.now() } });
};

function ask(version = null) {
  clearTimeout(timer);
  tell("wanted", { data: { slug: linked().slug, version, ticket: ++ticket } });
  // No answer means a slow read or a stopped server. Ask again either way, and say which.
  timer = setTimeout(async () => {
    const asked = ticket;
    const stopped = await fetch("_dash-layout").then(() => false, () => true);
    if (asked !== ticket || last.ticket === ticket) return;
    document.getElementById("stopped").hidden = !stopped;
    ask(version);
  }, PATIENCE_MILLISECONDS);
}

// Blocks that have not changed stay in place, so that an open menu or a zoom survives a live update.
function place(html) {
  const container = document.getElementById("page");
  const fresh = Object.assign(document.createElement("template"), { innerHTML: html }).content.firstElementChild;
  const [old, blocks] = [container.firstElementChild, [...fresh.children]];
  for (const block of blocks) block.source = block.dataset.switch ?? block.outerHTML;
  const alike = old?.dataset.page && old.dataset.page === fresh.dataset.page && old.children.length === blocks.length;
  const leaving = [...(old?.children ?? [])].filter((block, i) => !alike || block.source !== blocks[i].source);
  for (const block of leaving) block.querySelectorAll(".js-plotly-plot").forEach(Plotly.purge);
  if (alike) {
    for (const block of leaving) block.replaceWith(blocks[[...old.children].indexOf(block)]);
    return old;
  }
  if (old?.dataset.page !== fresh.dataset.page) scrollTo(0, 0);
  fresh.removeAttribute("id");
  container.replaceChildren(fresh);
  return fresh;
}

window.showView = async (view) => {
  if (!view) return ask();
  if (view.ticket !== ticket) return;
  clearTimeout(timer);
  document.getElementById("stopped").hidden = true;
  const changed = (name) => JSON.stringify(view[name]) !== JSON.stringify(last[name]);
  for (const id of ["navigation", "alerts"].filter(changed)) document.getElementById(id).innerHTML = view[id];
  if (changed("sources")) tell("chosen", { options: view.sources });
  if (changed("chosen") && !ticked) tell("chosen", { value: view.chosen });
  last = view;
  try {
    if (view.page || view.failure) {
      await drawing;
      parts.clear();
      const article = place(view.page ?? view.failure);
      served = article.dataset.page;
      if (view.page) await openPage(article, plotlyLoaded);
    }
    markNavigation();
  } finally {
    if (view.ticket === ticket) timer = setTimeout(() => ask(view.version), POLL_MILLISECONDS);
  }
};

// The export's runs follow the page on show, until the reader ticks their own.
document.addEventListener("click", ({ target }) => (ticked ||= Boolean(target.closest("#chosen"))), true);

addEventListener("hashchange", () => {
  root.dataset.busy = "";
  shown = null;
  ask();
});
