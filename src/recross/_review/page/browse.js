const QUEUE_NAMES = { sample: "random sample", disputed: "judges disagree", browsed: "chosen by browsing" };
const browsing = { searches: 0, item: null, form: null, timer: 0 };

function drawFilters(filters) {
  byId("filters").replaceChildren(
    ...Object.entries(filters).map(([facet, values]) => {
      const select = Object.assign(make("select", ""), { name: facet, onchange: () => search() });
      select.append(new Option("all", ""), ...values.map((value) => new Option(value, value)));
      return make("label", "", facet, select);
    }),
  );
}

async function search({ more = false } = {}) {
  const turn = ++browsing.searches;
  const chosen = [...byId("filters").querySelectorAll("select")].filter((select) => select.value);
  const results = byId("results");
  try {
    const found = await ask("search", {
      query: byId("search").value,
      facets: Object.fromEntries(chosen.map((select) => [select.name, select.value])),
      labelled: byId("labelled").checked,
      start: more ? results.children.length : 0,
    });
    if (turn !== browsing.searches) return;
    results[more ? "append" : "replaceChildren"](...found.rows.map(drawRow));
    byId("total").textContent = `${found.total.toLocaleString("en")} of ${session.overview.transcripts.toLocaleString("en")} transcripts`;
    byId("more").hidden = results.children.length >= found.total;
  } catch (problem) {
    complain(problem.message);
  }
}

function heading(tag, card) {
  const facets = Object.values(card.facets).filter((value) => value !== card.verdict);
  return [make("span", `badge ${card.tone}`, card.verdict), " ", make(tag, "", card.title), " ", make("small", "", facets.join(" · "))];
}

function drawRow(row) {
  const element = button("row", () => exclusively(() => openTranscript(row.item)), ...heading("b", row), make("span", "preview", row.preview));
  element.dataset.item = row.item;
  element.ariaCurrent = String(row.item === browsing.item);
  return element;
}

function drawBubble(bubble) {
  const remarks = bubble.remarks.map((remark) => make("div", `remark ${remark.tone}`, make("h4", "", remark.heading), remark.text && paragraph(remark.text)));
  if (bubble.kind === "aside") return make("details", "context", make("summary", "", bubble.speaker), paragraph(bubble.text));
  return make("div", `${bubble.kind} ${bubble.tone}`, make("h3", "", bubble.speaker), paragraph(bubble.text), ...remarks);
}

function describeLabel(label) {
  const scores = Object.entries(label.scores || {}).map(([name, score]) => `${name} ${score}`);
  const said = [label.answer ?? "skipped", ...scores].join(", ");
  return make("li", "", make("b", "", label.rater), `: ${said} (${QUEUE_NAMES[label.queue]})`, label.note && `. ${label.note}`);
}

async function openTranscript(item) {
  const { card, form, labels } = await ask("transcript", { item });
  const change = (route, body) => exclusively(async () => {
    await ask(route, { ...body, rater: session.rater, queue: "browsed" });
    await openTranscript(item);
  });
  const isNew = item !== browsing.item;
  browsing.item = item;
  browsing.form = form && session.rater && answerForm(form, { save: (label) => change("label", label), canPass: false });
  const rated = form && form.lines.filter((line) => line.kind === "rated");
  const hasOwn = labels.some((label) => label.queue === "browsed" && label.rater.toLowerCase() === session.rater.toLowerCase());
  byId("opened").replaceChildren(
    make("div", "title", ...heading("h2", card)),
    ...card.threads.map((thread) => make("div", "thread", ...thread.map(drawBubble))),
    make(
      "div", "",
      labels.length > 0 && make("ul", "labels", ...labels.map(describeLabel)),
      hasOwn && button("", () => change("undo", { item }), "Take back my label"),
      browsing.form && session.overview.study === "debate" && make("div", "thread", make("div", "rated", make("h3", "", rated[0].speaker), paragraph(rated[0].text))),
      form && make("p", "soft", session.rater ? "A label given here is kept, but corrects nothing: you chose the transcript." : "Give your name, at the top, to label."),
    ),
    ...(browsing.form ? [browsing.form.element] : []),
  );
  for (const row of byId("results").children) row.ariaCurrent = String(row.dataset.item === item);
  if (isNew) byId("opened").scrollIntoView();
}

function moveInList(step) {
  const rows = [...byId("results").children];
  const row = rows[rows.findIndex((each) => each.dataset.item === browsing.item) + step];
  row?.scrollIntoView({ block: "nearest" });
  row?.click();
}
