"use strict";
const PAGE = 25;
const cards = [...document.querySelectorAll(".card")].map((element) => ({
  element,
  facets: JSON.parse(element.dataset.facets),
  text: null,
}));
const search = document.getElementById("search");
const menus = [...document.querySelectorAll("select[data-facet]")];
const more = document.getElementById("more");
let room = PAGE;

function matches(card, words) {
  if (menus.some((menu) => menu.value && !card.facets[menu.dataset.facet]?.includes(menu.value))) return false;
  if (!words) return true;
  card.text ??= card.element.textContent.toLowerCase();
  return card.text.includes(words);
}

function show() {
  const words = search.value.trim().toLowerCase();
  let found = 0;
  for (const card of cards) card.element.hidden = !(matches(card, words) && ++found <= room);
  more.hidden = found <= room;
  document.getElementById("shown").textContent = `${found} of ${cards.length} match.`;
}

// A link to a turn opens its transcript, whatever the filters hide.
function follow() {
  const target = location.hash && document.getElementById(location.hash.slice(1));
  const card = target && target.closest(".card");
  if (!card) return;
  card.hidden = false;
  card.open = true;
  target.scrollIntoView({ block: "center" });
}

if (cards.length) {
  for (const control of [search, ...menus]) control.addEventListener("input", () => { room = PAGE; show(); });
  more.addEventListener("click", () => { room += 4 * PAGE; show(); });
  cards[0].element.open = true;
  show();
  addEventListener("hashchange", follow);
  follow();
}
