function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function drawFigure(figure) {
  return make(
    "div", "figure",
    make("h3", "", figure.title),
    make("p", "corrected", "Corrected: ", make("b", "", figure.corrected)),
    make("p", "soft", `Before correction (dashed): ${figure.judged}`),
    drawHistory(figure),
  );
}

function drawHistory({ history, bounds: [bottom, top], judged_value: judged }) {
  const last = Math.max(10, history.at(-1).n);
  const across = (n) => 38 + (256 * (n - 1)) / (last - 1);
  const down = (value) => 8 + (80 * (top - value)) / (top - bottom);
  const edge = (side) => history.map((step) => `${across(step.n)},${down(step[side])}`);
  const rule = (value, kind) => shape("line", { class: kind, x1: 38, x2: 294, y1: down(value), y2: down(value) });
  const tick = (value) => shape("text", { x: 33, y: down(value) + 4, "text-anchor": "end" }, top === 1 ? `${100 * value}%` : String(value));
  return shape(
    "svg", { viewBox: "0 0 300 108", role: "img", "aria-label": "The corrected figure and its 95% interval, label by label" },
    ...[bottom, (bottom + top) / 2, top].flatMap((value) => [rule(value, "grid"), tick(value)]),
    shape("polygon", { points: [...edge("low"), ...edge("high").reverse()].join(" ") }),
    ...(judged === null ? [] : [rule(judged, "judged")]),
    shape("polyline", { points: edge("value").join(" ") }),
    shape("circle", { cx: across(history.at(-1).n), cy: down(history.at(-1).value), r: 3 }),
    shape("text", { x: 38, y: 104 }, "1"),
    shape("text", { x: 294, y: 104, "text-anchor": "end" }, `${last} labels`),
  );
}

function drawFigures({ figures, agreement }) {
  const drawn = [
    ...agreement.map(({ title, value }) => make("div", "figure agreement", make("h3", "", title), make("p", "", value))),
    ...figures.filter((figure) => figure.corrected).map(drawFigure),
  ];
  const note = "Among several raters or models, figures move every five cases, so that they give nothing away. Models are named at the end.";
  return [...drawn, make("p", "soft", !drawn.length && "No figure yet. ", note)];
}
