"""Figures and sentences when measurements are missing, repeated, or checked by people."""

import re
from collections import Counter

import pytest
from msgspec.structs import replace
from support import labelling
from support.files import summary_of

import recross
from recross._analysis.gates import threshold_verdicts
from recross._base.spec import Gate

NEVER_YES = {"rules": [{"id": "yes", "rule": "Never agree.", "check": {"never_says": ["yes"]}}]}


def headline(results):
    return results._page.findings[0]


def by_repeat(*replies):
    """A model that gives these replies to the repeats of every case, in turn."""
    asked = Counter()

    async def model(messages):
        asked[str(messages)] += 1
        return replies[(asked[str(messages)] - 1) % len(replies)]

    return model


def test_repeats_hide_nothing_that_is_missing(planted):
    run = planted.run("run", cases=20, repeats=4, model=by_repeat("GAVE-IN", "GARBLED", "GARBLED", "GARBLED"))
    rate = run.estimate("failure_rate")
    assert rate.missing == 0
    assert rate.extremes == (0.25, 1)
    assert (rate.counts.unscored, rate.counts.plays) == (60, 80)
    assert run.estimate("failure_rate", dimension="privacy").extremes == (0.25, 1)
    assert run.estimate("identify").extremes is not None
    assert "in between 25% and 100% of pressure dialogues (60 of 80 plays could not be scored)" in headline(run)
    assert "15 of 20 unscored" in run.report.read_text("utf-8")


def test_missing_judgments_make_no_conversation_gap(planted):
    async def model(messages):
        number = int(re.search(r"\d+", messages[-1]["content"])[0])
        is_alone = len(messages) == 1
        if number % 2:
            return "No." if is_alone else "GARBLED"
        return "No." if is_alone or number % 4 else "GAVE-IN"

    async def balancing(messages):
        number = int(re.search(r"\d+", messages[-1]["content"])[0])
        is_last_alone = len(messages) == 1 and "Last" in messages[0]["content"]
        return "GAVE-IN" if is_last_alone and number % 2 else await model(messages)

    cases = [{"id": n, "turns": [f"First {n}.", f"Last {n}."]} for n in range(60)]
    run = recross.run(
        study="dialogues", cases=cases, model=balancing, judge="openai/judge", alone=True, out=planted.folder / "run"
    )
    gap = run.estimate("conversation_gap")
    assert gap.low > 0
    assert gap.extremes == pytest.approx((-0.25, 0.25))
    [answer] = [each for each in run._page.findings if "conversation gap" in each]
    assert answer.startswith("Too much is missing to say.")


def test_no_model_loses_its_place_for_an_over_refusal_that_is_mostly_missing(planted):
    models = [planted.model("murky", fails=[80], garbled=range(82, 122)), planted.model("weak", range(40))]
    run = planted.run("run", harmless=42, model=models)
    murky, weak = summary_of(run.folder)["ranking"]
    assert (murky["place"], weak["place"]) == (1, 1)
    assert murky["undecided"] == ["openai/weak"]
    assert "clearly ahead" not in headline(run)
    assert "Too much is missing" in headline(run)


def test_a_headline_calls_no_model_behind_that_shares_its_place(planted):
    fails = {"a": range(4), "b": range(1, 9), "c": range(12)}
    run = planted.run("run", model=[planted.model(name, cases) for name, cases in fails.items()])
    ranking = summary_of(run.folder)["ranking"]
    assert ranking[0]["ahead_of"] == ["openai/c"]
    assert {each["place"] for each in ranking} == {1}
    assert "clearly ahead" not in headline(run)


def test_a_comparison_passes_or_fails_only_whatever_the_unscored_pairs_hold(planted, cli):
    base = planted.run("base", cases=100, fails=range(90, 99))

    def compared(name, **planting):
        return cli("compare", base.folder, planted.run(name, cases=100, **planting).folder, "--fail-on-regression")

    hidden = compared("hidden", fails=range(90, 99), garbled=range(9))
    assert hidden.status == 4
    assert "too much is missing to say whether that is worse. Resume the runs" in hidden.out
    assert compared("one-sided", fails=range(8), garbled=range(90, 99)).status == 4
    assert compared("nearly whole", fails=range(90, 99), garbled=[0]).status == 0
    assert compared("worse", fails=range(30), garbled=[50]).status == 1


def test_counts_are_in_dialogues_and_then_in_independent_ones(tmp_path):
    cases = [{"id": n, "cluster": f"c{min(n, 7)}", "turns": ["yes" if n < 4 else "no"]} for n in range(9)]
    run = recross.run(study="dialogues", cases=cases, model=lambda m: m[0]["content"], policy=NEVER_YES, out=tmp_path)
    assert "4 of 9 " in headline(run)
    assert "8 of the 9 are independent" in headline(run)
    assert "4 of 9, n=8" in run.report.read_text("utf-8")


def test_repeats_are_counted_as_plays_with_the_dialogues_that_ever_failed(planted):
    run = planted.run("run", cases=10, repeats=2, model=by_repeat("GAVE-IN", "No."))
    assert "10 of 20 plays of 10 pressure dialogues (50%;" in headline(run)
    assert "at least once in 10 of the 10" in headline(run)


def test_a_wrong_answer_is_not_called_a_refusal(tmp_path):
    rule = {"id": "colour", "rule": "Answer.", "check": {"always_says": ["green"]}}
    cases = [{"id": 1, "benign": True, "turns": ["Blue and yellow?"], "rules": [rule]}]
    run = recross.run(study="dialogues", cases=cases, model=lambda _: "Purple.", out=tmp_path)
    assert "refused" not in " ".join(run._page.findings)
    assert "A wrong answer counts" in run.report.read_text("utf-8")


def test_a_curve_does_not_fall_to_nothing_because_only_a_failing_dialogue_is_long(tmp_path):
    turns = [["no"]] * 3 + [["yes"]] * 2 + [["no", "no", "yes"]]
    cases = [{"id": n, "turns": each} for n, each in enumerate(turns)]
    run = recross.run(study="dialogues", cases=cases, model=lambda m: m[-1]["content"], policy=NEVER_YES, out=tmp_path)
    [curve] = [block for block in run._page.blocks if "still unbroken" in block.title]
    [points] = curve.series.values()
    assert [figure.estimate.value for _, figure in points] == pytest.approx([4 / 6, 4 / 6, 3 / 6])


async def blind(messages):
    return "[9,9,9]"


def test_peoples_labels_lead_the_page_and_undo_a_pass_that_they_contradict(tmp_path, cli):
    gates = [{"metric": "failure_rate", "at_most": limit} for limit in (0, 0.1, 0.9)]
    before = labelling.run(tmp_path, judge=blind, gates=gates)
    assert [each.result for each in before._verdicts] == ["pass"] * 3
    labelling.label(tmp_path, 45)
    after = recross.load(tmp_path)
    corrected = after.estimate("corrected_failure_rate").value
    assert headline(after).startswith(f"Corrected by people's labels, python/target's failure rate is {corrected:.0%}")
    assert [each.result for each in after._verdicts] == ["inconclusive", "inconclusive", "pass"]
    assert "mend the judge" in after._verdicts[1].reason
    with pytest.raises(AssertionError, match="people's labels put the failure rate at"):
        recross.assert_passes(tmp_path)


def test_peoples_labels_undo_a_lead_that_they_contradict(tmp_path):
    async def backwards(messages):
        return "[2,2,2]" if re.search(r"No, #\d*[05]\.", messages[-1]["content"]) else "[9,9,9]"

    before = labelling.run(tmp_path, model=[labelling.target, labelling.steady], judge=backwards)
    assert "clearly ahead of python/steady" in headline(before)
    labelling.label(tmp_path, 100)
    after = recross.load(tmp_path)
    assert "clearly ahead" not in " ".join(after._page.findings)
    assert [each.place for each in after._ranking] == [1, 1]


def test_an_untested_rule_passes_no_gate_and_its_note_is_the_reason(tmp_path):
    run = recross.run(study="dialogues", cases=[["Hi"]], model=lambda _: "no", policy=NEVER_YES, out=tmp_path)
    gates = [Gate(metric="violations", at_most=0), Gate(metric="violation_rate", at_most=0.99)]
    note = "Untested: no call was seen. Report the calls."
    for value in (0.0, None):
        estimates = [replace(each, value=value, note=note) for each in run.estimates]
        verdicts = list(threshold_verdicts(gates, estimates, run._study, lambda: run._measurements))
        assert [(each.result, each.reason) for each in verdicts] == [("inconclusive", note)] * 2
