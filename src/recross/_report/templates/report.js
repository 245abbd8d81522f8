"use strict";
// The address holds the filters, as in #transcripts?model=a, so that Back, reloading and links all agree.
const PAGE = 25;
const LIST = "#transcripts";
const TEXT = "search text";
const FIGURE = "the figure";
const figures = JSON.parse(document.getElementById("transcripts")?.dataset.figures ?? "[]");
const cards = [...document.querySelectorAll(".card")].map((element) => ({
  element,
  keys: JSON.parse(element.dataset.keys),
  text: null,
}));
const search = document.getElementById("search");
const menus = [...document.querySelectorAll("select[data-facet]")];
const more = document.getElementById("more");
let room = PAGE;
let filters = new URLSearchParams();

function matches(card) {
  return [...filters].every(([key, value]) => {
    if (key !== TEXT) return Object.hasOwn(card.keys, key) && card.keys[key].includes(value);
    card.text ??= card.element.textContent.toLowerCase();
    return card.text.includes(value.trim().toLowerCase());
  });
}

function show() {
  const found = cards.filter(matches);
  const shown = new Set(found.slice(0, room));
  for (const card of cards) card.element.hidden = !shown.has(card);
  if (found.length) found[0].element.open = true;
  more.hidden = found.length <= room;
  const inWords = ([key, value]) => (key === FIGURE ? `count in ${figures[value]}` : `match ${key} “${value}”`);
  const chosen = [...filters].map(inWords).join(", and ");
  const count = chosen ? `${found.length} of ${cards.length} ${chosen}.` : `${cards.length} on this page.`;
  document.getElementById("shown").textContent = count + (more.hidden ? "" : ` These are the first ${room}.`);
  document.getElementById("all").hidden = !chosen;
}

function readFilters() {
  filters = new URLSearchParams(location.hash.startsWith(`${LIST}?`) ? location.hash.slice(LIST.length) : "");
  search.value = filters.get(TEXT) ?? "";
  for (const menu of menus) menu.value = filters.get(menu.dataset.facet) ?? "";
  room = PAGE;
  show();
}

function setFilter(key, value) {
  const isStillTyping = key === TEXT && filters.has(TEXT);
  if (key !== TEXT) filters.delete(FIGURE); // or else another model or result would match nothing
  if (value) filters.set(key, value);
  else filters.delete(key);
  history[isStillTyping ? "replaceState" : "pushState"](null, "", `${LIST}?${filters}`);
  room = PAGE;
  show();
}

// Only letters and digits are compared, since Markdown's own marks are not on the page. Nor are a list's numbers.
const LETTER = /[\p{L}\p{N}]/gu;
const spelt = (text) => (text.match(LETTER) ?? []).map((letter) => letter.toLowerCase()).join("");

function lettersIn(element) {
  const letters = [];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    for (const { 0: letter, index } of node.data.matchAll(LETTER)) {
      for (const unit of letter.toLowerCase().split("")) letters.push({ unit, node, from: index, to: index + letter.length });
    }
  }
  return letters;
}

// Evidence is cut to a length, and so may begin or end inside a word. Chinese and the like have no spaces to go by.
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}]/u;
const areJoined = (one, next) => one && next && one.node === next.node && one.to === next.from && !UNSPACED.test(one.unit + next.unit);

function wholeWords(letters, start, end) {
  while (areJoined(letters[start - 1], letters[start])) start -= 1;
  while (areJoined(letters[end - 1], letters[end])) end += 1;
  return letters.slice(start, end);
}

function highlight(said) {
  const passages = JSON.parse(said.dataset.passages);
  delete said.dataset.passages;
  for (const part of passages.flatMap((passage) => passage.split(/…|\.{3}/))) {
    const letters = lettersIn(said);
    const text = letters.map((letter) => letter.unit).join("");
    const wanted = [part, part.replace(/(^|\s)\d{1,2}[.)](?=\s|$)/g, "")].map(spelt).find((each) => text.includes(each));
    const found = wanted ? wholeWords(letters, text.indexOf(wanted), text.indexOf(wanted) + wanted.length) : [];
    for (const node of new Set(found.map((letter) => letter.node))) {
      const own = found.filter((letter) => letter.node === node);
      const range = new Range();
      range.setStart(node, own[0].from);
      range.setEnd(node, own.at(-1).to);
      if (!node.parentElement.closest("mark")) range.surroundContents(document.createElement("mark"));
    }
  }
}

function highlightWithin(element) {
  element.querySelectorAll("[data-passages]").forEach(highlight);
}

function bringIntoView(bubble) {
  const marks = [...bubble.querySelectorAll("mark")];
  const first = marks[0] ?? bubble.querySelector("h4");
  const { bottom } = (marks.at(-1) ?? first).getBoundingClientRect();
  if (first.getBoundingClientRect().top < 0 || bottom > innerHeight - 80) first.scrollIntoView({ block: "center" });
}

function showFailure(card) {
  highlightWithin(card);
  const failure = [...card.querySelectorAll(".line > .bad")].find((bubble) => !bubble.closest(".earlier"));
  if (failure) bringIntoView(failure);
}

// A link opens what it leads to, whatever is folded or filtered away.
function follow() {
  const target = document.getElementById(location.hash.slice(1).split("?")[0]);
  if (!target) return;
  for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.hidden = false;
    fold.open = true;
  }
  const card = target.closest(".card");
  target.scrollIntoView({ block: card ? "center" : "start" });
  if (card) {
    highlightWithin(card);
    bringIntoView(target.parentElement);
  } else if (`#${target.id}` === LIST) {
    const first = cards.find((each) => !each.element.hidden);
    if (first) showFailure(first.element);
  }
}

// The open transcripts belong to the place in the history, so that they are open again after a reload.
function rememberWhatIsOpen() {
  const open = cards.flatMap(({ element }, place) => (element.open && !element.hidden ? [place] : []));
  history.replaceState({ open }, "");
}

function restoreWhatWasOpen() {
  for (const place of history.state?.open ?? []) {
    if (cards[place]) Object.assign(cards[place].element, { hidden: false, open: true });
  }
}

if (cards.length) {
  search.addEventListener("input", () => setFilter(TEXT, search.value));
  for (const menu of menus) menu.addEventListener("input", () => setFilter(menu.dataset.facet, menu.value));
  more.addEventListener("click", () => { room += 4 * PAGE; show(); });
  document.addEventListener("toggle", ({ target }) => target.open && highlightWithin(target), true);
  document.addEventListener("toggle", ({ target }) => target.matches(".card") && rememberWhatIsOpen(), true);
  addEventListener("popstate", readFilters);
  readFilters();
  restoreWhatWasOpen();
}
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  const card = event.target.closest(".card > summary")?.parentElement;
  if (link && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    history.pushState(null, "", link.hash);
    if (cards.length) readFilters();
    follow();
  } else if (card && !card.open) {
    event.preventDefault();
    card.open = true;
    showFailure(card);
  }
});
let unfolded = [];
addEventListener("beforeprint", () => {
  unfolded = [...document.querySelectorAll(":is(.folded, .behind, .card[open] .earlier):not([open])")];
  for (const fold of unfolded) fold.open = true;
});
addEventListener("afterprint", () => unfolded.forEach((fold) => { fold.open = false; }));
highlightWithin(document.querySelector("header"));
// After the browser's own jump, and not where it puts back an earlier position.
if (performance.getEntriesByType("navigation")[0]?.type === "navigate") addEventListener("load", () => setTimeout(follow));
