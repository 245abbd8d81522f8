const VERDICT_TONES = { broken: "bad", held: "good", "could not be checked": "unknown" };

// Each rule's verdict on the open transcript. `change` posts to a route, and then shows the transcript again.
function drawRules(rules, disputes, change) {
  function drawRule({ rule, words, verdict }) {
    const standing = disputes.filter((dispute) => dispute.rule === rule && dispute.answer === verdict);
    const send = (route, note) => exclusively(() => change(route, { rule, note }));
    const drawDispute = (dispute) =>
      make("p", "dispute", make("b", "", dispute.rater), ` disputes this: ${dispute.note} `, isOwn(dispute) && button("", () => send("withdraw"), "Withdraw"));
    const note = Object.assign(make("input", "reason"), { placeholder: "Why is this verdict wrong?", ariaLabel: `Why the verdict on ${rule} is wrong`, maxLength: 5000, required: true });
    const form = Object.assign(make("form", "choices", note, make("button", "", "Save the dispute")), { hidden: true });
    form.onsubmit = (event) => {
      event.preventDefault();
      send("dispute", note.value);
    };
    function begin() {
      form.hidden = false;
      note.focus();
    }
    const offer = session.rater && !standing.some(isOwn) && button("", begin, "Dispute");
    const element = make(
      "li", "",
      make("span", `badge ${VERDICT_TONES[verdict] || ""}`, verdict), " ", make("b", "", rule), " ", make("small", "", words), " ", offer,
      ...standing.map(drawDispute), form,
    );
    element.dataset.rule = rule;
    return element;
  }
  const purpose = "A dispute is shown in the report, beside the rule and the transcript. It changes no count.";
  return rules.length > 0 && make("section", "rules", make("h3", "", "The verdict on each rule"), make("ul", "", ...rules.map(drawRule)), make("p", "soft", purpose));
}
