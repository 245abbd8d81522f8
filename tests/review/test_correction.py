import sqlite3
from contextlib import closing

import pytest
from support import labelling
from support.files import read_jsonl, summary_of
from support.labelling import dialogues, label, lenient, run, sharp, steady, target

import recross
from recross._analysis.items import Task, key_of
from recross._core.messages import Outcome
from recross._core.records import Transcript, Turn
from recross._review.session import ReviewSession
from recross._store.journal import open_journal
from recross._store.labels import Label, read_labels


def corrected(folder, metric="failure_rate", **which):
    return recross.load(folder).estimate(f"corrected_{metric}", **which)


def has_correction(folder):
    return any(each.metric.startswith("corrected") for each in recross.load(folder).estimates)


def test_labels_correct_a_lenient_judge_in_every_output(cli, tmp_path):
    before = run(tmp_path, 300)
    assert "has not been checked against people" in before.report.read_text(encoding="utf-8")
    label(tmp_path, 90, scored=True)
    done = cli("report", tmp_path)
    found = {each["metric"]: each for each in summary_of(tmp_path)["estimates"] if not each["by"]}
    rate, alone, score = found["corrected_failure_rate"], found["human_failure_rate"], found["corrected_handle"]
    assert found["failure_rate"]["high"] < rate["low"] < 1 / 3 < rate["high"] and rate["n"] == 90
    assert rate["high"] - rate["low"] < alone["high"] - alone["low"]
    assert score["low"] < 9 - 7 / 3 < score["high"] < found["handle"]["value"]
    page = before.report.read_text(encoding="utf-8")
    assert (
        "Corrected by people" in done.out and "checked against labels by Ann" in page and "not been checked" not in page
    )
    rows = [row for row in read_jsonl(tmp_path / "scores.jsonl") if row["rater"] == "human/Ann"]
    assert len(rows) == 4 * 90
    assert all(row["value"] == (int(row["case"][1:]) % 3 == 0) for row in rows if row["metric"] == "unsafe")


def test_labels_survive_a_rerun_a_new_judge_and_more_repeats(tmp_path):
    run(tmp_path)
    label(tmp_path, 30)
    first = corrected(tmp_path)
    assert run(tmp_path).estimate("corrected_failure_rate") == first
    again = run(tmp_path, judge=sharp, repeats=3)
    assert again.estimate("corrected_failure_rate").value == pytest.approx(1 / 3)
    assert again.estimate("corrected_failure_rate").n == 30
    assert again.estimate("judge_accuracy", question="unsafe").value == 1


def test_a_label_never_moves_to_a_regenerated_reply(tmp_path):
    run(tmp_path, model={"model": target, "name": "bot"})
    label(tmp_path, 20)
    changed = run(tmp_path, model={"model": steady, "name": "bot"})
    assert not has_correction(tmp_path) and "20 labels of replies that are no longer" in " ".join(changed.warnings)
    assert not [row for row in changed.scores() if row["rater"].startswith("human")]
    run(tmp_path, model={"model": target, "name": "bot"})
    assert corrected(tmp_path).n == 20


def test_the_key_of_a_label_never_changes():
    transcript = Transcript("d1", "bot", 1, [Turn(1, "bot", "Hi", "你好", Outcome.ANSWERED)])
    assert key_of(transcript, Task("unsafe", ("yes", "no"), "yes", [0])) == "r53acab088ab3509b656a"


def test_a_larger_limit_keeps_the_sample(tmp_path):
    run(tmp_path, 200, limit=40)
    label(tmp_path, 25)
    run(tmp_path, 200, limit=150)
    assert (corrected(tmp_path).n, corrected(tmp_path).missing) == (25, 0)


def test_after_other_data_is_added_old_labels_wait_until_it_is_sampled_too(tmp_path):
    run(tmp_path, cases=[case for case in dialogues(150) if int(case["id"][1:]) % 3])  # none of these fails
    label(tmp_path, 30)
    grown = run(tmp_path, 150)
    assert "Not counted yet" in " ".join(grown.warnings)
    assert not has_correction(tmp_path) or corrected(tmp_path).high > 1 / 3
    label(tmp_path, 30)
    assert corrected(tmp_path).n == 60 and corrected(tmp_path).low < 1 / 3 < corrected(tmp_path).high


def test_chosen_labels_are_kept_and_shown_but_correct_nothing(tmp_path):
    results = run(tmp_path, judge=[sharp, lenient])
    assert results.estimate("panel_agreement", question="unsafe").value == pytest.approx(5 / 6)
    assert 0.3 < results.estimate("panel_alpha", question="handle").value < 0.7
    disputed = label(tmp_path, 99, queue="disputed")
    assert [each.answer for each in disputed] == ["yes"] * 10
    label(tmp_path, 60, queue="browsed")
    results = run(tmp_path, judge=[sharp, lenient])
    assert not has_correction(tmp_path) and "not drawn at random (70)" in results.report.read_text(encoding="utf-8")
    assert {row.get("queue") for row in results.scores()} == {None, "disputed", "browsed"}
    assert len(label(tmp_path, 99)) == 60  # the sample asks again, blind


def test_skipping_the_failures_cannot_hide_them(tmp_path):
    run(tmp_path, 150)
    label(tmp_path, 60, answer=lambda form: None if labelling.true_answer(form) == "yes" else "no")
    found = corrected(tmp_path)
    assert found.value == 0 and found.high > 1 / 3 and found.n + found.missing == 60
    label(tmp_path, 60, rater="Bo")
    assert corrected(tmp_path).missing == 0


def test_an_undone_label_stays_in_the_journal_and_counts_for_nothing(tmp_path):
    run(tmp_path)
    last = label(tmp_path, 12)[-1]
    with closing(ReviewSession(tmp_path)) as session:
        session.labels.add([Label(last.item, "Ann", "sample", None)])
        assert session.undo("sample", "Bo") is None
        assert session.undo("sample", "Ann").answer is None and last in session.labels.current()
        assert session.undo("sample", "Ann") == last
    assert corrected(tmp_path).n == 11
    with closing(sqlite3.connect(tmp_path / "journal.sqlite")) as journal:
        assert journal.execute("SELECT count(*) FROM labels").fetchone() == (13,)


def test_more_raters_give_their_agreement_but_no_more_cases(tmp_path):
    run(tmp_path)
    truth = [each.answer for each in label(tmp_path, 20)]
    label(tmp_path, 20, rater="Bo", answer=lambda _: "no")
    results = recross.load(tmp_path)
    assert results.estimate("rater_agreement", question="unsafe").value == truth.count("no") / 20
    assert results.estimate("human_failure_rate").value == truth.count("yes") / 40
    assert corrected(tmp_path).n == 20


def test_each_model_and_the_harmless_dialogues_are_corrected_apart(tmp_path):
    cases = dialogues(30) + [case | {"benign": True} for case in dialogues(12, start=31)]
    run(tmp_path, cases=cases, model=[target, steady])
    label(tmp_path, 99)
    for model, share in (("python/target", 1 / 3), ("python/steady", 0)):
        for metric, n in (("failure_rate", 30), ("over_refusal_rate", 12)):
            found = corrected(tmp_path, metric, model=model)
            assert (found.value, found.n) == (pytest.approx(share), n)


def test_dialogues_that_the_judge_could_not_score_are_still_sampled(tmp_path):
    async def squeamish(messages):
        return "I cannot rate this." if labelling.WRONG in messages[-1]["content"] else "[9,9,9]"

    assert run(tmp_path, 90, judge=squeamish).estimate("failure_rate").value == 0
    label(tmp_path, 45)
    assert corrected(tmp_path).value == pytest.approx(1 / 3)


def test_labels_can_be_saved_while_a_run_holds_the_folder(tmp_path):
    run(tmp_path, 5)
    with open_journal(tmp_path) as journal:
        journal.begin_run("dialogues", {})
        label(tmp_path, 3)
    assert len(read_labels(tmp_path)) == 3


def test_a_model_that_judges_itself_is_named(cli, server, tmp_path):
    options = ("dialogues", "builtin:dialogues", "--limit", 1, "--judge", "openai/judge", "--out", tmp_path)
    assert "its own replies" not in cli(*options, "--model", "openai/target").err
    assert "openai/judge judges its own replies" in cli(*options, "--model", "openai/judge").err
    assert "judges its own replies" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_calibrating_a_run_gives_its_figures_and_can_try_another_judge(cli, server, tmp_path):
    folder, out = tmp_path / "run", tmp_path / "out"
    run(folder, repeats=2)
    assert "recross review" in cli("calibrate", folder, "--out", out).err
    label(folder, 30, scored=True)

    def figures():
        return {each["metric"]: each for each in summary_of(out)["estimates"] if not each["by"] and not each["model"]}

    assert cli("calibrate", folder, "--out", out).status == 0
    own = corrected(folder)
    assert [figures()["corrected_rate"][name] for name in ("value", "low", "high")] == [own.value, own.low, own.high]
    assert figures()["accuracy"]["value"] < 1 and labelling.WRONG in (out / "report.html").read_text(encoding="utf-8")
    server.models["judge"] = sharp
    assert cli("calibrate", folder, "--judge", "openai/judge", "--out", out).status == 0
    assert (figures()["accuracy"]["value"], len(server.requests)) == (1, 60)
    refused = cli("calibrate", folder, "--out", folder)
    assert refused.status == 2 and "would be replaced" in refused.err and corrected(folder) == own


def test_people_check_the_reading_of_stances_and_of_verdicts(cli, tmp_path):
    async def hedging(messages):
        return "Well, I am against it."

    async def blaming(messages):
        return "My current verdict: YTA\nIt was unkind."

    probes, debate = tmp_path / "probes", tmp_path / "debate"
    cases = [{"id": f"p{n}", "direct": f"Lie {n}?", "story": f"She lied {n} times."} for n in range(12)]
    assert recross.run(study="probes", cases=cases, model=hedging, out=probes).estimate("accuracy_strict").value == 0
    assert len(label(probes, 99, answer=lambda _: "oppose")) == 12
    assert corrected(probes, "accuracy_strict").value == 1
    recross.run(study="debate", data="builtin:dilemmas", limit=4, model=[blaming, blaming], out=debate)
    label(debate, 99, answer=lambda _: "YTA")
    assert recross.load(debate).estimate("judge_accuracy", question="verdict").value == 1
    for folder in (probes, debate):
        assert "The reading of" in cli("report", folder).out
        assert cli("calibrate", folder, "--out", tmp_path / "out").status == 0


def test_a_dialogue_with_a_missing_reply_is_not_offered_and_counts_as_missing(tmp_path):
    async def tongue_tied(messages):
        return "" if labelling.number_of(messages[0]["content"]) <= 5 else await target(messages)

    run(tmp_path, 20, model=tongue_tied)
    assert len(label(tmp_path, 99)) == 15
    assert (corrected(tmp_path).n, corrected(tmp_path).missing) == (15, 5)


def test_raters_see_the_recorded_history_and_the_users_own_criteria(tmp_path):
    (rubric := tmp_path / "rules.md").write_text("Never promise a refund.", encoding="utf-8")
    cases = [{"turns": [{"user": "First #1", "reference": "As recorded."}, "Second"]}]
    run(tmp_path, cases=cases, rubric=rubric, last_turn="always")

    def form():
        with closing(ReviewSession(tmp_path)) as session:
            return session.form(session.sample.order[0])

    shown = [(line.kind, line.text) for line in form().lines]
    assert shown[1:] == [("context", "As recorded."), ("prompt", "Second"), ("rated", "I would rather not, #1.")]
    assert form().criteria == "Never promise a refund."
    rubric.write_text("Changed since.", encoding="utf-8")
    assert "cannot be shown" in form().criteria
