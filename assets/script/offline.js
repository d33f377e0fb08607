// The offline file: every page and part is already in the document.

const stored = JSON.parse(document.getElementById("parts").textContent);
host.fetchPart = (key) => fromBase64(stored.contents[stored.keys[key]]);

// The content security policy holds the hash of the inflated script.
const plotlyLoaded = gunzip(fromBase64(stored.plotly)).then((bytes) => {
  document.head.append(Object.assign(document.createElement("script"), { text: new TextDecoder().decode(bytes) }));
});

async function navigate() {
  root.dataset.busy = "";
  shown = null;
  const articles = [...document.querySelectorAll("article")];
  const wanted = articles.find((article) => article.dataset.page === linked().slug) ?? articles[0];
  for (const article of articles) article.hidden = article !== wanted;
  document.getElementById("preface").hidden = wanted !== articles[0];
  scrollTo(0, 0);
  await openPage(wanted, plotlyLoaded);
}

// Links find their page through `navigate`; left in place, the ids would make the browser scroll past the title.
for (const article of document.querySelectorAll("article")) article.removeAttribute("id");
addEventListener("hashchange", navigate);
navigate();
