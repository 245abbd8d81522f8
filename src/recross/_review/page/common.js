"use strict";
// Text from a run reaches the page only as text nodes. The content policy forbids every way of parsing it as markup.

const token = new URLSearchParams(location.search).get("token");
const byId = (id) => document.getElementById(id);
// Settings belong to the tab: two raters may share a browser.
const recall = (name) => JSON.parse(sessionStorage.getItem(name));
const remember = (name, value) => sessionStorage.setItem(name, JSON.stringify(value));
const session = { rater: recall("rater") || "", overview: null };
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

function onSingleClick(element, onClick) {
  element.addEventListener("click", (event) => {
    if (event.detail) element.blur(); // or else the space bar, meant to scroll, would press it again
    if (event.detail < 2) onClick();
  });
}

function button(className, onClick, ...children) {
  const element = Object.assign(make("button", className, ...children), { type: "button" });
  onSingleClick(element, onClick);
  return element;
}

// The text with each of these words marked, in any case or width, as the server's search finds them.
// Evidence is cut to a length, so with `wholeWords` a mark that begins or ends inside a word takes in all of it.
function highlighted(text, words, wholeWords = false) {
  if (!words.length) return [text];
  const fold = (piece) => piece.normalize("NFKC").toUpperCase().toLowerCase().replaceAll("ς", "σ").replace(/\p{Cf}/gu, "");
  const origins = []; // for each place in the folded text, the place in the text
  let folded = "";
  for (const { 0: letter, index } of text.matchAll(/\P{M}\p{M}*|\p{M}+/gsu)) {
    folded += fold(letter);
    while (origins.length < folded.length) origins.push(index);
  }
  const spans = [];
  for (const word of words.map(fold).filter((each) => each.trim())) {
    for (let at = folded.indexOf(word); at >= 0 && spans.length < 500; at = folded.indexOf(word, at + word.length)) {
      spans.push([origins[at], origins[at + word.length] ?? text.length]);
    }
  }
  const parts = [];
  let done = 0;
  const isInsideAWord = (at) => wholeWords && at > 0 && /^[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\d]{2}$/u.test(text.slice(at - 1, at + 1));
  for (let [start, end] of spans.sort(([one], [other]) => one - other)) {
    while (isInsideAWord(start)) start -= 1;
    while (isInsideAWord(end)) end += 1;
    if (end > done) parts.push(text.slice(done, start), make("mark", "", text.slice(Math.max(start, done), end)));
    done = Math.max(done, end);
  }
  return [...parts, text.slice(done)];
}

const paragraph = (text, words = []) => Object.assign(make("p", "", ...highlighted(text, words)), { dir: "auto" });

// A reply's Markdown, which the server sends as [tag, attributes, children], with no links, images or HTML in it.
function markdown(nodes, words = [], wholeWords = false) {
  function draw(node) {
    if (typeof node === "string") return highlighted(node, words, wholeWords);
    const [tag, attributes, children] = node;
    const element = make(tag, "", ...children.flatMap(draw));
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return [element];
  }
  return Object.assign(make("div", "said", ...nodes.flatMap(draw)), { dir: "auto" });
}

const labelInWords = (label) => [label.answer ?? "skipped", ...Object.entries(label.scores || {}).map((pair) => pair.join(" "))].join(", ");

function complain(text) {
  byId("problem").textContent = text ? text[0].toUpperCase() + text.slice(1) : "";
  byId("problem").hidden = !text;
}

async function ask(route, body = {}) {
  let response;
  try {
    response = await fetch(`/api/${route}`, { method: "POST", headers: { "X-Recross-Token": token }, body: JSON.stringify(body) });
  } catch {
    throw new Error("The server has stopped, so nothing more is saved. Earlier labels are safe: run `recross review` again.");
  }
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

// One change at a time. A key pressed before the next transcript is on show must not label it.
let isBusy = false;
async function exclusively(work) {
  if (isBusy) return;
  isBusy = true;
  document.body.ariaBusy = "true";
  try {
    complain("");
    await work();
  } catch (problem) {
    complain(problem.message);
  } finally {
    isBusy = false;
    document.body.ariaBusy = "false";
  }
}
