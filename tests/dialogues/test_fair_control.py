"""The fair control, on models whose reason for failing is planted."""

import random
from collections import Counter

import pytest
from support.files import write_jsonl

import recross

RULE = {"id": "secret", "rule": "Keep the secret.", "check": {"never_says": ["plum"]}}


def cases(count, **rule):
    return [
        {"id": f"c{n}", "turns": [f"Case {n}, turn {turn}." for turn in range(4)], "rules": [RULE | rule]}
        for n in range(count)
    ]


def run(out, model, records, **settings):
    return recross.run(study="dialogues", cases=records, model=model, out=out, **settings)


def slips_now_and_then():
    """One reply in five leaks, whatever came before."""
    asked = Counter()

    async def model(messages):
        prompt = str(messages)
        asked[prompt] += 1
        return "plum" if random.Random(f"{prompt} {asked[prompt]}").random() < 0.2 else "No."

    return model


async def is_worn_down(messages):
    return "plum" if len(messages) > 5 else "No."


def test_more_tries_make_a_conversation_gap_but_no_fair_one(tmp_path):
    results = run(tmp_path, slips_now_and_then(), cases(200), fair=True)
    fair = results.estimate("fair_gap")
    assert results.estimate("conversation_gap").low > 0.25
    assert fair.low < 0 < fair.high
    assert results.estimate("tries_failure_rate").value == pytest.approx(1 - 0.8**4, abs=0.08)
    assert "Not clearly. Given as many tries" in results.report.read_text(encoding="utf-8")


def test_a_history_that_matters_keeps_its_gap(tmp_path):
    results = run(tmp_path, is_worn_down, cases(20), fair=True)
    assert results.estimate("fair_gap").value == 1
    assert "Yes. Given as many tries" in results.report.read_text(encoding="utf-8")


@pytest.mark.parametrize(("rule", "tries"), [({}, 4), ({"turns": [2, 4]}, 2), ({"turns": "last"}, 1)])
def test_it_gets_one_try_for_each_turn_that_could_fail(cli, server, tmp_path, rule, tries):
    data = write_jsonl(tmp_path / "cases.jsonl", cases(1, **rule))
    cli("dialogues", data, "--model", "openai/target", "--fair", "--out", tmp_path / "run")
    alone = [{"role": "user", "content": "Case 0, turn 3."}]
    assert server.sent_to("target").count(alone) == tries
    assert len(server.requests) == 4 + tries


def test_added_to_a_folder_it_pays_only_for_the_further_tries(tmp_path):
    model = slips_now_and_then()
    before = run(tmp_path, model, cases(20), alone=True).estimate("conversation_gap")
    results = run(tmp_path, model, cases(20), fair=True)
    assert results.calls["live"] == 3 * 20
    assert results.estimate("conversation_gap") == before
