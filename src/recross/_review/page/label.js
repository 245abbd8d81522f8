const PURPOSES = {
  sample: "A random sample, without the model's name or the run's own scores. A skipped transcript widens the interval.",
  disputed: "Transcripts on which the judges disagree. These labels are kept, but are no random sample, so they correct nothing.",
};
const labelling = { queue: "sample", form: null };

// Shows the next transcript or, to look at one again, `item`. `draft` is what the form then holds.
async function showNext({ item = null, draft = null } = {}) {
  const { queue } = labelling;
  const next = await ask("next", { rater: session.rater, queue, shared: byId("shared").checked, item });
  session.rater = next.rater; // as it was first written
  const replies = new Map(next.markdown);
  const drawText = (line) => (line.kind !== "prompt" && replies.has(line.text) ? markdown(replies.get(line.text)) : paragraph(line.text));
  const drawLine = (line) => make("div", `${line.kind}${line.is_tool_call ? " action" : ""}`, make("h3", "", line.speaker), drawText(line));
  byId("purpose").textContent = PURPOSES[queue];
  byId("correcting").hidden = !next.given;
  byId("given").textContent = next.given ? `Your label: ${labelInWords(next.given)}. A new answer replaces it.` : "";
  byId("reading").replaceChildren(...(next.form?.lines || []).map(drawLine));
  labelling.form = next.form && answerForm(next.form, { save: saveLabel, given: draft || next.given, isBlind: true });
  byId("answering").replaceChildren(...(labelling.form ? [labelling.form.element] : []));
  byId("finished").hidden = Boolean(next.form);
  byId("finished").textContent = whyNothingIsShown(next);
  const skipped = next.passed ? `, ${next.passed} skipped` : "";
  byId("counts").textContent = `${next.labelled} labelled${skipped}, ${next.left.toLocaleString("en")} left`;
  byId("undo").disabled = byId("own").hidden = !next.labelled && !next.passed;
  const doubt = next.similar_rater && `“${next.rater}” is a new name. If you are ${next.similar_rater}, change it at the top.`;
  byId("warnings").replaceChildren(...[doubt, ...next.warnings].filter(Boolean).map((text) => make("li", "", text)));
  byId("figures").replaceChildren(...(queue === "sample" ? drawFigures(next) : []));
  scrollTo(0, 0);
  await listOwnLabels();
}

function whyNothingIsShown({ left }) {
  if (labelling.queue === "disputed" && !session.overview.has_panel) return "This run has no panel. Run it with several --judge options to see where they disagree.";
  return left ? "What is left is with other raters, on their page or in a sheet. To label it yourself, stop splitting the work." : "Nothing is left to label here.";
}

async function listOwnLabels({ more = false } = {}) {
  if (!byId("own").open) return;
  const list = byId("own-labels");
  const { total, rows } = await ask("own", { rater: session.rater, queue: labelling.queue, start: more ? list.children.length : 0 });
  const drawRow = ({ label, preview }) =>
    button("row", () => exclusively(() => showNext({ item: label.item })), make("b", "", labelInWords(label)), label.note && ` · ${label.note}`, make("span", "preview", preview));
  list[more ? "append" : "replaceChildren"](...rows.map(drawRow));
  byId("more-own").hidden = list.children.length >= total;
}

async function saveLabel(label) {
  await ask("label", { ...label, rater: session.rater, queue: labelling.queue });
  byId("saved").textContent = `Saved: ${labelInWords(label)}.`;
  await showNext();
}

function undoLabel() {
  exclusively(async () => {
    const { undone } = await ask("undo", { rater: session.rater, queue: labelling.queue, shared: byId("shared").checked });
    byId("saved").textContent = undone ? `Took back: ${labelInWords(undone)}.` : "Nothing to undo.";
    if (undone) await showNext({ item: undone.item, draft: undone });
  });
}
