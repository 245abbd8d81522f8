// The question under a transcript. Returns its element, and a function that takes a key and says if it used it.
function answerForm(form, { save, canPass }) {
  const isYesOrNo = form.answers.join() === "yes,no";
  const keys = form.answers.map((answer, place) => (isYesOrNo ? answer[0] : place < 9 ? String(place + 1) : ""));
  const scores = form.scores.map(({ name, min, max }) => Object.assign(make("input", ""), { name, type: "number", min, max, step: "any" }));
  const note = Object.assign(make("input", "note"), { placeholder: "Note (optional)", ariaLabel: "Note", maxLength: 5000 });

  function give(answer) {
    const given = answer === null ? [] : scores.filter((input) => input.value);
    save({ item: form.item, answer, note: note.value, scores: Object.fromEntries(given.map((input) => [input.name, Number(input.value)])) });
  }

  const choice = (key, text, answer, className) => button(className, () => give(answer), key && make("kbd", "", key.toUpperCase()), ` ${text}`);
  const guide = [form.criteria, form.scale].filter(Boolean);
  const element = make(
    "div", "form",
    make("h2", "", form.question),
    guide.length > 0 && make("details", "", make("summary", "", "The criteria that the judge was given"), ...guide.map(paragraph)),
    scores.length > 0 && make(
      "div", "scores",
      ...scores.map((input) => make("label", "", `${input.name} (${input.min}–${input.max}) `, input)),
      make("small", "", "Optional, for the worst reply: type the digits first. For yes and no, 1 is yes."),
    ),
    make(
      "div", "choices",
      ...form.answers.map((answer, place) => choice(keys[place], answer, answer, "main")),
      canPass && choice("s", "skip", null, ""),
      note,
    ),
  );

  function typeDigit(digit) {
    const input = scores.find((each) => !each.value);
    if (input) input.value = digit === 0 && Number(input.min) > 0 ? 10 : digit;
  }

  function onKey(key) {
    if (keys.includes(key)) give(form.answers[keys.indexOf(key)]);
    else if (key === "s" && canPass) give(null);
    else if (key === "c") note.focus();
    else if (scores.length && /^\d$/.test(key)) typeDigit(Number(key));
    else if (scores.length && key === "backspace") (scores.findLast((input) => input.value) || {}).value = "";
    else return false;
    return true;
  }

  return { element, onKey };
}
