const PURPOSES = {
  sample: "A random sample, without the model's name or the judge's score. A skipped transcript widens the interval.",
  disputed: "Transcripts on which the judges disagree. These labels are kept, but are no random sample, so they correct nothing.",
};
const labelling = { queue: "sample", form: null };

async function showNext() {
  const { queue } = labelling;
  const next = await ask("next", { rater: session.rater, queue, shared: byId("shared").checked });
  const lines = next.form ? next.form.lines : [];
  byId("purpose").textContent = PURPOSES[queue];
  byId("reading").replaceChildren(...lines.map((line) => make("div", line.kind, make("h3", "", line.speaker), paragraph(line.text))));
  labelling.form = next.form && answerForm(next.form, { save: saveLabel, canPass: true });
  byId("answering").replaceChildren(...(labelling.form ? [labelling.form.element] : []));
  byId("finished").hidden = Boolean(next.form);
  byId("finished").textContent =
    queue === "disputed" && !session.overview.has_panel
      ? "This run has no panel. Run it with several --judge options to see where they disagree."
      : "Nothing is left to label here.";
  const skipped = next.passed ? `, ${next.passed} skipped` : "";
  byId("counts").textContent = `${next.labelled} labelled${skipped}, ${next.left.toLocaleString("en")} left`;
  byId("undo").disabled = !next.labelled && !next.passed;
  byId("warnings").replaceChildren(...next.warnings.map((text) => make("li", "", text)));
  byId("figures").replaceChildren(...(queue === "sample" ? next.figures.map(drawFigure) : []));
  scrollTo(0, 0);
}

function saveLabel(label) {
  exclusively(async () => {
    await ask("label", { ...label, rater: session.rater, queue: labelling.queue });
    byId("saved").textContent = label.answer === null ? "Skipped." : `Saved: ${label.answer}.`;
    await showNext();
  });
}

function undoLabel() {
  exclusively(async () => {
    const { undone } = await ask("undo", { rater: session.rater, queue: labelling.queue });
    byId("saved").textContent = undone ? `Took back: ${undone.answer ?? "skip"}.` : "Nothing to undo.";
    await showNext();
  });
}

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
    make("p", "corrected", "Corrected: ", make("b", "", figure.corrected || "no label yet")),
    make("p", "soft", `Judge (dashed): ${figure.judged}`),
    figure.history.length > 0 && drawHistory(figure),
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
