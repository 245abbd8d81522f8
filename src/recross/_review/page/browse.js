const QUEUE_NAMES = { sample: "random sample", disputed: "judges disagree", browsed: "chosen by browsing" };
const browsing = { searches: 0, timer: 0, filters: "", words: [], facets: recall("search")?.facets || {}, item: recall("item") };

// The choices can change while the page is open, when a run ends.
function drawFilters(filters) {
  if (browsing.filters === JSON.stringify(filters)) return;
  browsing.filters = JSON.stringify(filters);
  byId("filters").replaceChildren(
    ...Object.entries(filters).map(([facet, values]) => {
      const select = Object.assign(make("select", ""), { name: facet });
      select.append(new Option("all", ""), ...values.map((value) => new Option(value, value, false, value === browsing.facets[facet])));
      select.onchange = () => {
        if (select.value) browsing.facets[facet] = select.value;
        else delete browsing.facets[facet];
        search();
      };
      return make("label", "", facet, select);
    }),
  );
}

async function search({ more = false } = {}) {
  const turn = ++browsing.searches;
  const results = byId("results");
  const asked = { query: byId("search").value, facets: browsing.facets, labelled: byId("labelled").checked };
  remember("search", asked);
  try {
    const found = await ask("search", { ...asked, start: more ? results.children.length : 0 });
    if (turn !== browsing.searches) return;
    const offered = Object.entries(asked.facets).filter(([facet, value]) => found.filters[facet]?.includes(value));
    if (offered.length < Object.keys(asked.facets).length) {
      browsing.facets = Object.fromEntries(offered); // or else a filter that cannot be seen would hide everything
      return await search();
    }
    browsing.words = found.words;
    drawFilters(found.filters);
    results[more ? "append" : "replaceChildren"](...found.rows.map(drawRow));
    byId("total").textContent = `${found.total.toLocaleString("en")} of ${counted(found.of, "transcript")}`;
    byId("more").hidden = results.children.length >= found.total;
  } catch (problem) {
    complain(problem.message);
  }
}

function heading(tag, card) {
  const facets = Object.values(card.facets).filter((value) => value !== card.verdict);
  return [make("span", `badge ${card.tone}`, card.verdict), " ", make(tag, "", ...highlighted(card.title, browsing.words)), " ", make("small", "", facets.join(" · "))];
}

function drawRow(row) {
  const preview = make("span", "preview", ...highlighted(row.preview, browsing.words));
  const element = button("row", () => exclusively(() => openTranscript(row.item)), ...heading("b", row), preview);
  element.dataset.item = row.item;
  element.ariaCurrent = String(row.item === browsing.item);
  return element;
}

function drawBubble(bubble, replies) {
  const { words } = browsing;
  const evidence = (bubble.passages || []).map((passage) => passage.replace(/^…|…$/g, ""));
  // Markdown's own marks are not on the page, so evidence is looked for between them.
  const marked = words.length ? words : evidence.flatMap((passage) => passage.split(/[*`#|]+/)).map((piece) => piece.trim());
  const text = bubble.kind === "reply" ? markdown(replies.get(bubble.text), marked, !words.length) : paragraph(bubble.text, marked);
  if (bubble.kind === "aside") return Object.assign(make("details", "context", make("summary", "", bubble.speaker), text), { open: text.children.length > 0 });
  const drawRemark = (remark) => make("div", `remark ${remark.tone}`, make("h4", "", ...highlighted(remark.heading, words)), remark.text && paragraph(remark.text, words));
  return make("div", `${bubble.kind} ${bubble.tone}`, make("h3", "", bubble.speaker), text, ...bubble.remarks.map(drawRemark));
}

const isOwn = (label) => label.rater.toLowerCase() === session.rater.toLowerCase();

// Other people's labels stay folded for a rater who has yet to give a blind one.
function drawLabels(labels, takeBack) {
  function drawLabel(label) {
    const change = label.queue === "browsed" ? button("", takeBack, "Take back my label") : button("", () => correct(label), "Correct");
    return make("li", "", make("b", "", label.rater), `: ${labelInWords(label)} (${QUEUE_NAMES[label.queue]})`, label.note && `. ${label.note}`, " ", isOwn(label) && change);
  }
  const hasAnswered = labels.some((label) => isOwn(label) && label.queue !== "browsed" && label.answer !== null);
  const folded = session.rater && !hasAnswered ? labels.filter((label) => !isOwn(label)) : [];
  const list = (some) => some.length > 0 && make("ul", "labels", ...some.map(drawLabel));
  return [
    list(labels.filter((label) => !folded.includes(label))),
    folded.length > 0 && make("details", "soft others", make("summary", "", `${counted(folded.length, "label")} by others, which may sway yours`), list(folded)),
  ];
}

function correct(label) {
  history.pushState(null, "", `#${label.queue}`);
  switchView({ item: label.item });
}

async function openTranscript(item) {
  const isNew = item !== browsing.item || !byId("opened").querySelector(".title");
  remember("item", (browsing.item = null)); // in case it has left the run
  const { card, form, labels, rules, disputes, markdown: replies } = await ask("transcript", { item });
  remember("item", (browsing.item = item));
  async function change(route, body) {
    await ask(route, { ...body, rater: session.rater, queue: "browsed" });
    await openTranscript(item);
  }
  const given = labels.find((label) => isOwn(label) && label.queue === "browsed");
  const answering = form && session.rater && answerForm(form, { save: (label) => change("label", label), given, isBlind: false });
  const rated = form?.lines.find((line) => line.kind === "rated");
  byId("opened").replaceChildren(
    make("div", "title", ...heading("h2", card)),
    ...card.threads.map((thread) => make("div", "thread", ...thread.map((bubble) => drawBubble(bubble, new Map(replies))))),
    make(
      "div", "",
      drawRules(rules, disputes, (route, body) => change(route, { ...body, item })),
      ...drawLabels(labels, () => exclusively(() => change("undo", { item }))),
      answering && session.overview.study === "debate" && make("div", "thread", make("div", "rated", make("h3", "", rated.speaker), paragraph(rated.text))),
      form && make("p", "soft", session.rater ? "A label given here is kept, but corrects nothing: you chose the transcript." : "Give your name, at the top, to label or to dispute a verdict."),
      answering?.element,
    ),
  );
  for (const row of byId("results").children) row.ariaCurrent = String(row.dataset.item === item);
  if (isNew) scrollToWhatMatters();
}

// The first match or else the first failure, if it is not in view from the transcript's top.
function scrollToWhatMatters() {
  const opened = byId("opened");
  const place = (browsing.words.length > 0 && opened.querySelector(".thread mark")) || opened.querySelector(".thread > .bad");
  opened.scrollIntoView();
  if (place && place.getBoundingClientRect().top > 0.75 * innerHeight) place.scrollIntoView();
}

function moveInList(step) {
  exclusively(async () => {
    const rows = byId("results").children;
    const place = [...rows].findIndex((each) => each.dataset.item === browsing.item) + step;
    if (place === rows.length && !byId("more").hidden) await search({ more: true });
    if (!rows[place]) return;
    rows[place].scrollIntoView({ block: "nearest" });
    await openTranscript(rows[place].dataset.item);
  });
}
