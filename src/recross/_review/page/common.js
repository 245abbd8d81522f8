"use strict";
// Text from a run reaches the page only as text nodes. The content policy forbids every way of parsing it as markup.

const token = new URLSearchParams(location.search).get("token");
const byId = (id) => document.getElementById(id);
const session = { rater: localStorage.getItem("rater") || "", overview: null };

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

function button(className, onClick, ...children) {
  const element = make("button", className, ...children);
  element.type = "button";
  element.addEventListener("click", (event) => {
    if (event.detail) element.blur(); // or else the space bar, meant to scroll, would press it again
    onClick();
  });
  return element;
}

function paragraph(text) {
  const element = make("p", "", text);
  element.dir = "auto";
  return element;
}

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
