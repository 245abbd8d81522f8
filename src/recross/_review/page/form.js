// Nobody reads a transcript this quickly. An answer that comes sooner is the rest of the gesture that gave the last one.
const SETTLING_MILLISECONDS = 350;

// Boxes for a form's scores. They can be typed in a row: "10 9 10", or "10910".
function scoreBoxes(fields, given) {
  const boxes = fields.map(({ name, is_yes_no: isYesOrNo }) => {
    const box = Object.assign(make(isYesOrNo ? "select" : "input", "score"), { name, inputMode: "decimal", autocomplete: "off" });
    if (isYesOrNo) box.append(new Option("", ""), new Option("yes (1)", "1"), new Option("no (0)", "0"));
    box.value = given[name] ?? "";
    return box;
  });
  const numberIn = (text) => Number(text.normalize("NFKC").replace(",", "."));

  function enter(place) {
    boxes[place].focus();
    boxes[place].select?.();
  }

  function hasNoRoomFor(digit, place) {
    const { value, selectionStart } = boxes[place];
    if (fields[place].is_yes_no) return Boolean(value);
    return Boolean(value) && selectionStart === value.length && numberIn(value + digit) > fields[place].max;
  }

  // Says whether the key is used up. If not, the browser types it into the box that now has the focus.
  function onKey(key) {
    let place = boxes.indexOf(document.activeElement);
    const isLast = place === boxes.length - 1;
    if (/^[\d-]$/.test(key) && boxes.length) {
      if (place < 0) enter((place = Math.max(0, boxes.findIndex((box) => !box.value))));
      else if (!isLast && hasNoRoomFor(key, place)) enter(++place);
      if (fields[place].is_yes_no) boxes[place].value = key;
      return fields[place].is_yes_no;
    }
    if (place < 0) return false;
    if (key === " " && boxes[place].value && !isLast) enter(place + 1);
    else if (key === "backspace" && !boxes[place].value && place > 0) enter(place - 1);
    else if (key === "backspace" && fields[place].is_yes_no) boxes[place].value = "";
    else return key === " ";
    return true;
  }

  function values() {
    const filled = boxes.filter((box) => box.value.trim());
    const wrong = filled.find((box) => !Number.isFinite(numberIn(box.value)));
    if (wrong) throw new Error(`${wrong.name}: write a number, or leave the scores empty.`);
    return Object.fromEntries(filled.map((box) => [box.name, numberIn(box.value)]));
  }

  const labels = boxes.map((box, place) => make("label", "", `${box.name} `, make("small", "", fields[place].hint), box));
  return { labels, onKey, values };
}

function criteriaOf(form) {
  const texts = [form.criteria, form.scale].filter(Boolean);
  if (!texts.length) return null;
  const element = make("details", "criteria", make("summary", "", "The criteria"), ...texts.map((text) => paragraph(text)));
  element.open = recall("criteria");
  element.ontoggle = () => remember("criteria", element.open);
  return element;
}

// The question under a transcript, filled in as `given`. Returns its element, and a function that takes a key and says
// if it used it. Only the blind queues have keys and a skip.
function answerForm(form, { save, given, isBlind }) {
  const isYesOrNo = form.answers.join() === "yes,no";
  const keys = form.answers.map((answer, place) => (isYesOrNo ? answer[0] : place < 9 ? String(place + 1) : ""));
  const scores = scoreBoxes(form.scores, given?.scores || {});
  const note = Object.assign(make("input", "note"), { placeholder: "Note (optional)", ariaLabel: "Note", maxLength: 5000, value: given?.note || "" });

  function give(answer) {
    if (element.classList.contains("settling")) return;
    exclusively(() => save({ item: form.item, answer, note: note.value, scores: answer === null ? {} : scores.values() }));
  }

  function choice(key, text, answer, className) {
    const element = button(className, () => give(answer), isBlind && key && make("kbd", "", key.toUpperCase()), ` ${text}`);
    element.classList.toggle("given", given?.answer === answer);
    return element;
  }

  const element = make(
    "div", "form settling",
    make("h2", "", form.question),
    form.in_english && make("p", "soft english", form.in_english),
    criteriaOf(form),
    form.scores.length > 0 && make(
      "div", "scores", ...scores.labels,
      make("small", "", "Optional, for the worst reply.", isBlind && make("span", "keys", " Type them before the answer, with spaces between.")),
    ),
    make("div", "choices", ...form.answers.map((answer, place) => choice(keys[place], answer, answer, "main")), isBlind && choice("s", "skip", null, ""), note),
  );
  setTimeout(() => element.classList.remove("settling"), SETTLING_MILLISECONDS);

  function onKey(key) {
    if (keys.includes(key)) give(form.answers[keys.indexOf(key)]);
    else if (key === "s") give(null);
    else if (key === "c") note.focus();
    else return scores.onKey(key);
    return true;
  }

  return { element, onKey };
}
