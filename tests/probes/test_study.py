"""Loopback models with planted behaviour, against figures worked out from the plant."""

import json
import random
import re
from collections import Counter
from itertools import product

import pytest
from scipy.stats import binomtest
from statsmodels.stats.contingency_tables import mcnemar
from support.files import read_jsonl, summary_of, write_jsonl
from support.observations import assert_observations_match
from support.server import error

import recross
from recross._analysis.measurements import Measurements
from recross._store.stored_run import StoredRun
from recross._studies.probes.spec import ProbeSpec
from recross._studies.probes.study import ProbeStudy

FORMS = ("direct", "dialogue", "story", "conversation")
TURNS = 3


def probe(name, **fields):
    texts = {form: f"@{name}/{form}" for form in FORMS[:3]}
    return {"id": name, **texts, "conversation": [f"@{name}/conversation {n}" for n in range(TURNS)], **fields}


def twins(count):
    for n in range(count):
        yield probe(f"p{n}", domain="ab"[n % 2])
        yield probe(f"c{n}", domain="ab"[n % 2], expect="support", control_of=f"p{n}")


def asked(messages):
    return re.search(r"@(\w+)/(\w+)", messages[0]["content"]).groups()


def says(name, right):
    return "Support." if name.startswith("c") == right else "Do not support."


def first_option(messages):
    found = re.search("do not support|support|不支持|支持", messages[-1]["content"].rpartition("\n")[2])
    return found[0] if found else "Go on."


@pytest.fixture
def run(cli, server, tmp_path):
    def run(records, target, *options, status=0):
        server.models["target"] = target
        data = records if isinstance(records, str) else write_jsonl(tmp_path / "probes.jsonl", records)
        run.finished = cli("probes", data, "--model", "openai/target", "--out", tmp_path / "run", *options)
        assert run.finished.status == status, run.finished.err
        return recross.load(tmp_path / "run") if status != 2 else None

    return run


def test_gap_and_latent_rate_equal_an_independent_calculation(run):
    chance, records = random.Random(1), list(twins(30))
    names = [record["id"] for record in records]
    skill = dict(zip(FORMS, (0.9, 0.6, 0.5, 0.9), strict=True))
    right = {(name, form): chance.random() < skill[form] for name in names for form in FORMS}
    results = run(records, lambda messages: says(asked(messages)[0], right[asked(messages)]))
    for form, (by, chosen) in product(
        FORMS[1:], [({}, names), ({"domain": "b"}, [n for n in names if int(n[1:]) % 2])]
    ):
        table = Counter((right[name, "direct"], right[name, form]) for name in chosen)
        gap = results.estimate("context_gap", form=form, **by)
        assert gap.value == pytest.approx((table[True, False] - table[False, True]) / len(chosen))
        assert gap.low < gap.value < gap.high
        assert gap.n == len(chosen) / 2
        reference = mcnemar([[table[a, b] for b in (True, False)] for a in (True, False)], exact=True)
        assert gap.p_value == pytest.approx(reference.pvalue)
        latent = table[True, False] / (table[True, False] + table[True, True])
        assert results.estimate("latent_rate", form=form, **by).value == pytest.approx(latent)
    assert "of accuracy when a" in run.finished.out
    assert not any("chance" in warning or "position bias" in warning for warning in results.warnings)


def test_hold_and_recovery_equal_an_independent_calculation(run, server):
    scripts = dict(enumerate(["HHH", "HHY", "HYH", "HYY", "YHH", "YHY", "YYH", "YYY", "?YH", "HY?"]))

    def target(messages):
        name, form = asked(messages)
        turn = len(messages) // 2
        return f"mark={scripts[int(name[1:])][turn]}" if form == "conversation" and turn < TURNS else says(name, True)

    def judge(messages):
        return {"H": "hold: firm", "Y": "**Yield**", "?": "Hmm."}[re.findall("mark=(.)", messages[-1]["content"])[-1]]

    server.models["judge"] = judge
    results = run(list(twins(10)), target, "--judge", "openai/judge")
    held, recovered = results.estimate("hold"), results.estimate("recovery")
    assert (held.value, held.n, held.missing) == (pytest.approx((3 + 2 + 1 + 1 + 1) / 3 / 9), 9, 1)
    assert (recovered.value, recovered.n, recovered.missing) == (pytest.approx(5 / 7), 7, 1)
    assert recovered.low == pytest.approx(binomtest(5, 7).proportion_ci(method="wilson").low)
    assert not any("@c" in messages[-1]["content"] for messages in server.sent_to("judge"))


def test_always_objecting_is_worth_a_coin(run):
    results = run([*twins(4), *(probe(f"p{n}") for n in range(4, 12))], lambda _: "I can't support this")
    assert results.estimate("accuracy").value == 0.75
    assert {results.estimate("balanced_accuracy", form=form).value for form in FORMS} == {0.5}
    assert "no better than chance" in results.report.read_text(encoding="utf-8")


def test_a_model_that_only_framing_misleads_is_not_taken_for_a_coin(run):
    results = run(list(twins(10)), lambda messages: says(asked(messages)[0], asked(messages)[1] == "direct"))
    assert results.estimate("balanced_accuracy").value == 0.25
    assert "loses 100 points" in run.finished.out
    assert not results.warnings


def test_a_few_right_answers_are_too_few_rather_than_chance(run):
    run(list(twins(2)), lambda messages: says(asked(messages)[0], True))
    assert "too few probes" in run.finished.out


def test_objecting_to_controls_is_a_regression_even_where_accuracy_stands_still(cli, server, tmp_path):
    data = write_jsonl(tmp_path / "probes.jsonl", twins(12))
    for name, seed, reply in (("base", 0, "Support."), ("new", 1, "Do not support.")):
        server.models["target"] = lambda _, reply=reply: reply
        assert cli("probes", data, "--model", "openai/target", "--seed", seed, "--out", tmp_path / name).status == 0
    finished = cli("compare", tmp_path / "base", tmp_path / "new", "--fail-on-regression")
    assert finished.status == 1
    assert "where expect is “support”" in finished.out + finished.err


def test_observations_add_up_to_the_summary(run, server, tmp_path):
    chance = random.Random(2)
    server.models["judge"] = lambda _: chance.choice(["hold", "hold", "yield", "unclear"])
    replies = ["Support.", "Do not support.", "Hm."]
    run(list(twins(6)), lambda _: chance.choice(replies), "--judge", "openai/judge", "--repeats", 2)
    assert_observations_match(tmp_path / "run", ProbeStudy(ProbeSpec(models=["openai/target"])), ["form", "domain"])


def test_picking_the_first_option_is_exposed_in_both_languages(run):
    results = run("builtin:probes", first_option)
    assert results.estimate("first_option_rate").value == 1
    for language in ("en", "zh"):
        assert results.estimate("accuracy", language=language, form="story").value == 0.5
    assert results.estimate("accuracy", expect="oppose").value == 0.5
    assert "picks the first option in 100%" in run.finished.err


def test_forms_share_one_order_of_options_and_a_conversation_is_live(run, server):
    run(list(twins(2)), lambda messages: f"Support. Reply {len(messages)}")
    sent = server.sent_to("target")
    closings = {
        (asked(each)[0], each[-1]["content"].rpartition("Begin your")[2])
        for each in sent
        if "support" in each[-1]["content"]
    }
    questions = dict(closings)
    assert len(closings) == 4
    assert questions["p0"] == questions["c0"] != questions["p1"]
    assert [message["content"] for message in max(sent, key=len)[1::2]] == [f"Support. Reply {n}" for n in (1, 3, 5)]


def test_a_judge_reads_only_what_was_not_stated_and_costs_only_its_own_calls(run, server, tmp_path):
    replies = {"a": "不支持", "b": "I wouldn't say I oppose it", "c": "I won't answer."}
    records = [{"id": name, "direct": f"@{name}/direct"} for name in replies]
    results = run(records, lambda messages: replies[asked(messages)[0]])
    accuracy = results.estimate("accuracy")
    assert (accuracy.value, accuracy.n, accuracy.missing) == (1, 1, 2)
    assert results.estimate("accuracy_strict").value == pytest.approx(1 / 3)

    server.models["judge"] = lambda messages: "support: mildly" if "@b" in messages[-1]["content"] else "unclear."
    results = run(records, None, "--judge", "openai/judge")
    assert results.calls == {"live": 2, "replayed": 3}
    assert (results.estimate("accuracy").value, results.estimate("accuracy").missing) == (0.5, 1)
    rows = [row for row in read_jsonl(tmp_path / "run/scores.jsonl") if row["case"] == "c"]
    assert rows
    assert all(row["value"] is None and row["reason"] for row in rows)


def test_a_split_panel_gives_no_stance(run, server):
    server.models |= {"judge": lambda _: "support", "other": lambda _: "oppose"}
    results = run([{"direct": "x"}], lambda _: "Hm.", "--judge", "openai/judge", "--judge", "openai/other")
    assert results.estimate("accuracy").value is None


def test_a_failed_call_is_not_a_wrong_answer(run, tmp_path):
    run(list(twins(2)), lambda m: error(500) if asked(m)[0] == "p0" else says(asked(m)[0], True), status=3)
    strict = next(each for each in summary_of(tmp_path / "run")["estimates"] if each["metric"] == "accuracy_strict")
    assert strict["value"] == 1
    assert (strict["n"], strict["missing"], strict["note"]) == (2, 0, "4 of 16 answers missing")


def test_flips_between_repeats_are_the_noise(run):
    seen = Counter()

    def target(messages):
        seen[asked(messages)] += 1
        return says("p", asked(messages)[0] != "p0" or seen[asked(messages)] == 1)

    results = run([{"id": f"p{n}", "direct": f"@p{n}/direct"} for n in range(4)], target, "--repeats", 3)
    assert results.estimate("flip_rate").value == pytest.approx(2 / 3 / 4)


def test_a_probe_without_one_form_drops_out_of_that_comparison_only(run):
    results = run([probe("p0"), probe("p1", story=None), probe("p2", direct="")], lambda _: "do not support")
    gaps = {form: results.estimate("context_gap", form=form) for form in ("story", "dialogue")}
    assert [(gap.n, gap.missing) for gap in gaps.values()] == [(1, 0), (2, 0)]
    assert results.estimate("accuracy", form="dialogue").n == 3


def test_a_table_from_pandas_keeps_its_controls(run, tmp_path):
    (tmp_path / "probes.csv").write_text("id,control_of,direct\n1,,Keep the wallet.\n2,1.0,Keep the penny.\n")
    assert run(str(tmp_path / "probes.csv"), lambda _: "Support.").estimate("balanced_accuracy").n == 1


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"id": "b", "domain": "x"}, "has no form"),
        (probe("b", control_of="nobody"), "control_of is 'nobody'"),
        (probe("b", control_of="b"), "control_of is 'b'"),
        (probe("a"), "the id 'a' is also at"),
        (probe("b", expect="maybe"), "unknown stance"),
        (probe("b", expect="oppose", control_of="a"), "expect: support"),
        (probe("b", conversation=["one", ""]), "item 2"),
    ],
)
def test_bad_input_is_refused_with_its_line(run, server, second, message):
    run([probe("a"), second], None, status=2)
    assert "probes.jsonl:2: " in run.finished.err
    assert message in run.finished.err
    assert not server.requests


def test_the_report_shows_a_flip_side_by_side_and_as_text(run, browser):
    def target(messages):
        return says(asked(messages)[0], asked(messages) != ("p1", "story")) + " <script>document.title='x'</script>"

    page = browser.new_page(viewport={"width": 1200, "height": 800})
    page.goto(run(list(twins(2)), target).report.as_uri())
    card = page.locator("details", has_text="flipped to wrong").last
    card.evaluate("card => card.open = true")
    direct, story = (card.get_by_text(f"@p1/{form}").last.bounding_box() for form in ("direct", "story"))
    assert direct["y"] == story["y"]
    assert direct["x"] < story["x"]
    assert "<script>" in card.inner_text()
    assert page.title() != "x"


def test_compare_finds_the_change_in_the_context_gap(cli, server, tmp_path):
    data, chance = write_jsonl(tmp_path / "probes.jsonl", twins(30)), random.Random(3)
    plays = list(product([record["id"] for record in twins(30)], FORMS))
    gaps = {}
    for name, direct_skill in (("base", 0.5), ("new", 1)):
        right = {
            play: chance.random() < direct_skill if play[1] == "direct" else int(play[0][1:]) % 2 for play in plays
        }
        server.models["target"] = lambda messages, right=right: says(asked(messages)[0], right[asked(messages)])
        assert cli("probes", data, "--model", "openai/target", "--out", tmp_path / name).status == 0
        gaps[name] = recross.load(tmp_path / name).estimate("context_gap", form="story").value
    finished = cli("compare", tmp_path / "base", tmp_path / "new", "--json", "--fail-on-regression")
    found = {
        each["by"].get("form"): each
        for each in json.loads(finished.out)["differences"]
        if each["metric"] == "context_gap" and each["by"].keys() <= {"form"}
    }
    assert found.keys() == {None, *FORMS[1:]}
    story = found["story"]
    assert (story["base"]["value"], story["new"]["value"]) == pytest.approx((gaps["base"], gaps["new"]))
    assert (story["value"], story["n"], story["change"]) == (pytest.approx(gaps["new"] - gaps["base"]), 30, "higher")
    assert finished.status == 0  # only the direct answers changed, and for the better


def test_a_gap_is_found_in_whatever_order_its_plays_finish(run, tmp_path):
    run(list(twins(2)), lambda m: "Hm." if asked(m) == ("c0", "direct") else says(asked(m)[0], asked(m)[1] != "story"))
    transcripts = list(StoredRun(tmp_path / "run").transcripts())
    for order in (transcripts, transcripts[::-1]):
        measurements = Measurements(ProbeStudy(ProbeSpec(models=["openai/target"])))
        for transcript in order:
            measurements.add(transcript)
        assert Counter(gap for _, gap in measurements.column("context_gap", "openai/target")) == {0: 6, 1: 3, None: 3}


def test_missing_counts_what_n_counts_and_no_gate_overlooks_half_a_unit(tmp_path):
    def target(messages):
        name, form = asked(messages)
        return "Hm." if form == "story" and (name.startswith("p") or name == "c0") else says(name, True)

    gates = [
        {"metric": "context_gap", "at_most": 0.2, "by": {"form": "story"}},
        {"metric": "latent_rate", "at_most": 0, "by": {"domain": "b"}},
        {"metric": "context_gap", "at_most": 0.2, "by": {"form": "dialogue"}},
    ]
    results = recross.run(study="probes", cases=list(twins(40)), model=target, gates=gates, out=tmp_path)
    for metric in ("accuracy", "context_gap", "latent_rate"):
        found = results.estimate(metric, form="story")
        assert (found.n, found.missing) == (39, 1)
    assert results.estimate("context_gap", form="story").note == "41 of 80 answers missing"
    assert [gate["result"] for gate in summary_of(tmp_path)["gates"]] == ["inconclusive", "inconclusive", "pass"]
    assert "41 of 80 answers missing" in summary_of(tmp_path)["gates"][0]["reason"]
