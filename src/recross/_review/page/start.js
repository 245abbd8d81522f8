const currentView = () => ["browse", "disputed"].find((name) => location.hash === `#${name}`) || "sample";

async function showView({ askName = false } = {}) {
  const view = currentView();
  const needsName = askName || (view !== "browse" && !session.rater);
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
  byId("who").textContent = session.rater ? `Rater: ${session.rater}` : "Give your name";
  byId("welcome").hidden = !needsName;
  byId("labelling").hidden = needsName || view === "browse";
  byId("browsing").hidden = needsName || view !== "browse";
  labelling.form = null;
  if (needsName) {
    byId("name").value = "";
    byId("name").focus();
  } else if (view === "browse") {
    await search();
    if (browsing.item) await openTranscript(browsing.item);
  } else {
    labelling.queue = view;
    byId("saved").textContent = "";
    await showNext();
  }
}

// A change of view waits for a save under way, where a key would be dropped.
const switchView = (options) => (isBusy ? setTimeout(switchView, 20, options) : exclusively(() => showView(options)));

function onKey(event) {
  const { target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || !byId("welcome").hidden) return;
  if (target.matches("input:not([type=checkbox]), select")) {
    if (event.key === "Escape" || event.key === "Enter") target.blur();
    return;
  }
  const key = event.key.toLowerCase();
  const isBrowsing = currentView() === "browse";
  const shortcuts = isBrowsing ? { j: () => moveInList(1), k: () => moveInList(-1), "/": () => byId("search").focus() } : { u: undoLabel };
  if (event.repeat && !(isBrowsing && key in shortcuts)) return; // a key held down must not label a run of transcripts
  if (key in shortcuts) shortcuts[key]();
  else if (!(isBrowsing ? browsing : labelling).form?.onKey?.(key)) return;
  event.preventDefault();
}

addEventListener("keydown", onKey);
addEventListener("hashchange", () => switchView());
byId("who").onclick = () => switchView({ askName: true });
byId("undo").onclick = () => (byId("undo").blur(), undoLabel());
byId("more").onclick = () => search({ more: true });
byId("labelled").onchange = () => search();
byId("shared").checked = localStorage.getItem("shared") === "true";
byId("shared").onchange = () => {
  localStorage.setItem("shared", byId("shared").checked);
  byId("shared").blur();
  switchView();
};
byId("search").oninput = () => {
  clearTimeout(browsing.timer);
  browsing.timer = setTimeout(search, 150);
};
byId("naming").onsubmit = (event) => {
  event.preventDefault();
  session.rater = byId("name").value.trim();
  localStorage.setItem("rater", session.rater);
  byId("name").blur();
  switchView();
};

exclusively(async () => {
  const overview = (session.overview = await ask("overview"));
  byId("run").textContent = `· ${overview.name}`;
  byId("raters").replaceChildren(...overview.raters.map((name) => new Option(name)));
  drawFilters(overview.filters);
  await showView();
});
