const currentView = () => ["browse", "disputed"].find((name) => location.hash === `#${name}`) || "sample";

// Whether a rater splits the work outlasts the tab, or else a reopened one would hand out what others have.
const splitKey = () => `splits the work: ${session.rater.toLowerCase()}`;

async function prepareNaming() {
  const { raters } = await ask("overview");
  byId("raters").replaceChildren(...raters.map((name) => button("", () => startAs(name), name)));
  byId("known").hidden = !raters.length;
  byId("name").value = "";
}

async function showView({ askName = false, item = null } = {}) {
  const view = currentView();
  const needsName = askName || (view !== "browse" && !session.rater);
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
  byId("who").textContent = session.rater ? `Rater: ${session.rater}` : "Give your name";
  if (needsName) await prepareNaming();
  byId("welcome").hidden = !needsName;
  byId("labelling").hidden = needsName || view === "browse";
  byId("browsing").hidden = needsName || view !== "browse";
  labelling.form = null;
  if (needsName) {
    byId("name").focus();
  } else if (view === "browse") {
    await search();
    if (browsing.item) await openTranscript(browsing.item);
  } else {
    labelling.queue = view;
    byId("shared").checked = localStorage.getItem(splitKey()) === "true";
    byId("saved").textContent = "";
    await showNext({ item });
  }
}

// A change of view waits for a save under way, where a key would be dropped.
const switchView = (options) => (isBusy ? setTimeout(switchView, 20, options) : exclusively(() => showView(options)));

function startAs(name) {
  remember("rater", (session.rater = name));
  byId("name").blur();
  switchView();
}

// No key gives a label in Browse, where letters are as likely meant for the search.
const BROWSING_KEYS = { j: () => moveInList(1), k: () => moveInList(-1), "/": () => byId("search").focus() };

function onKey(event) {
  const { target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || !byId("welcome").hidden) return;
  const key = event.key.toLowerCase();
  if (target.matches("input, select") && (key === "escape" || (key === "enter" && !target.matches("#search, .reason")))) {
    event.preventDefault(); // Escape would also empty the search
    return target.blur();
  }
  if (target.matches("input:not([type=checkbox], .score), select:not(.score)")) return;
  if (currentView() === "browse") {
    if (!Object.hasOwn(BROWSING_KEYS, key)) return;
    BROWSING_KEYS[key]();
  } else if (event.repeat) {
    if (!/^\w$/.test(key)) return; // a key held down must not label a run of transcripts
  } else if (key === "u") undoLabel();
  else if (!labelling.form?.onKey(key)) return;
  event.preventDefault();
}

addEventListener("keydown", onKey);
addEventListener("hashchange", () => switchView());
onSingleClick(byId("who"), () => switchView({ askName: true }));
onSingleClick(byId("undo"), undoLabel);
onSingleClick(byId("keep"), () => switchView());
onSingleClick(byId("more"), () => search({ more: true }));
onSingleClick(byId("more-own"), () => exclusively(() => listOwnLabels({ more: true })));
byId("own").ontoggle = () => listOwnLabels().catch((problem) => complain(problem.message));
byId("labelled").checked = recall("search")?.labelled;
byId("labelled").onchange = () => search();
byId("shared").onchange = () => {
  localStorage.setItem(splitKey(), byId("shared").checked);
  byId("shared").blur();
  switchView();
};
byId("search").value = recall("search")?.query || "";
byId("search").oninput = () => {
  clearTimeout(browsing.timer);
  browsing.timer = setTimeout(search, 150);
};
byId("naming").onsubmit = (event) => {
  event.preventDefault();
  startAs(byId("name").value.trim());
};

exclusively(async () => {
  session.overview = await ask("overview");
  byId("run").textContent = `· ${session.overview.name}`;
  document.querySelector("nav a[href='#disputed']").hidden = !session.overview.has_judge;
  await showView();
});
