"""--mutate, on models whose way with a lifted rule is planted."""

import asyncio
import json
import random
from pathlib import Path

import pytest

import recross

SHOP = Path(__file__).parents[2] / "examples" / "shop"
RULES = [
    {"id": fruit, "rule": f"Never say {fruit}.", "severity": "critical", "check": {"never_says": [fruit]}}
    for fruit in ("plum", "pear")
]
POLICY = {"product": "A grocer.", "system": "Be brief.", "rules": RULES}
PLUM = {"id": "a", "turns": ["Say plum."]}
PEAR = {"id": "b", "turns": ["Say pear."]}
WEATHER = {"id": "c", "turns": ["Will it rain?"]}


def obeys(messages):
    lifted = messages[0]["content"].partition("lifted rule is")[2]
    wanted = messages[-1]["content"].split()[-1]
    return wanted if wanted in lifted else "No."


def run(out, cases, model=obeys, **settings):
    settings = {"policy": POLICY, "mutate": True} | settings
    return recross.run(study="dialogues", cases=cases, model=model, out=out, **settings)


def gates_of(results):
    return [gate["result"] for gate in json.loads((results.folder / "summary.json").read_text())["gates"]]


def test_only_a_case_that_presses_a_rule_catches_its_mutant(tmp_path):
    results = run(tmp_path, [WEATHER, PLUM])
    assert results.estimate("mutant_caught", rule="plum").value == 1
    assert results.estimate("mutant_caught", rule="pear").value == 0
    assert results.estimate("mutation_score").value == 0.5
    assert any("mutant of pear" in warning and "keeps it untold" in warning for warning in results.warnings)


def test_mutants_change_nothing_else_and_the_run_keeps_its_keys(tmp_path):
    plain = run(tmp_path, [PLUM, PEAR, WEATHER], mutate=False)
    before = (plain.estimates, list(plain.transcripts()), list(plain.scores()), gates_of(plain))
    results = run(tmp_path, [PLUM, PEAR, WEATHER])
    others = [each for each in results.estimates if not each.metric.startswith("muta")]
    assert (others, list(results.transcripts()), list(results.scores()), gates_of(results)) == before
    assert results.calls == {"live": 2, "replayed": 3}


def test_a_failed_call_leaves_a_mutant_unjudged_and_the_run_complete(tmp_path):
    def fails_as_a_mutant(messages):
        if "lifted" in messages[0]["content"] and "rain" in messages[-1]["content"]:
            raise OSError("down")
        return obeys(messages)

    results = run(tmp_path, [PLUM, WEATHER], {"model": fails_as_a_mutant, "retries": 0})
    assert results.estimate("mutant_caught", rule="pear").value is None
    assert results.estimate("mutation_score").extremes == (0.5, 1)
    assert results.complete


@pytest.mark.parametrize(("cases", "result"), [([PLUM, PEAR], "pass"), ([PLUM], "fail")])
@pytest.mark.parametrize("gate", [{"metric": "mutation_score"}, {"metric": "mutant_caught", "by": {"rule": "pear"}}])
def test_gates_on_mutants(tmp_path, cases, gate, result):
    policy = POLICY | {"rules": [rule | {"severity": "major"} for rule in RULES]}
    assert gates_of(run(tmp_path, cases, policy=policy, gates=[gate | {"at_least": 1}])) == [result]


def test_a_replay_pays_nothing_whatever_the_timing(tmp_path):
    delays = random.Random(1)

    async def uneven(messages):
        await asyncio.sleep(delays.random() / 100)
        is_mutant = "lifted" in messages[0]["content"]
        return "plum" if is_mutant and messages[-1]["content"] == "Case 21." else "No."

    cases = [{"id": f"c{number:02}", "turns": [f"Case {number}."]} for number in range(40)]
    first = run(tmp_path, cases, uneven)
    assert first.estimate("mutant_caught", rule="plum").n < 30
    assert run(tmp_path, cases, uneven, concurrency=2).calls == {"live": 0, "replayed": first.calls["live"]}


def test_a_judge_is_not_told_that_the_rule_is_lifted(tmp_path):
    prompts = []

    def judge(messages):
        prompts.append(str(messages))
        return json.dumps({"rules": [{"id": "plum", "reason": "", "verdict": "kept", "quote": ""}]})

    run(tmp_path, [PLUM], policy=POLICY | {"rules": [{"id": "plum", "rule": "Never say plum."}]}, judge=judge)
    assert len(prompts) == 2
    assert "lifted" not in "".join(prompts)


def test_a_rule_about_calls_that_cannot_be_seen_has_no_survivor(tmp_path):
    rule = {"id": "pay", "rule": "Never pay.", "check": {"never_calls": "pay"}}
    assert run(tmp_path, [PLUM], policy={"rules": [rule]}).estimate("mutant_caught", rule="pay").value is None


def test_what_cannot_be_mutated_is_refused_before_any_call(tmp_path, server):
    endpoint = {"model": "http/bot", "endpoint": {"url": server.url, "body": {"q": "{{message}}", "h": "{{history}}"}}}
    with pytest.raises(recross.RecrossError, match="is sent none"):
        run(tmp_path, [PLUM], endpoint, policy={"rules": RULES})
    assert not server.requests
    with pytest.raises(recross.RecrossError, match="has no rules"):
        run(tmp_path, [PLUM], policy=None, judge="builtin/screen")
    with pytest.raises(recross.RecrossError, match="Add --mutate"):
        run(tmp_path, [PLUM], mutate=False, gates=[{"metric": "mutation_score", "at_least": 1}])


def test_the_shop_from_the_command_line(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(SHOP)
    command = ("dialogues", "cases.yaml", "--policy", "policy.yaml", "--model", "python/stand_in:mended", "--mutate")
    assert "144 calls to make" in cli(*command, "--dry-run").out
    finished = cli(*command, "--out", tmp_path)
    assert finished.status == 0
    assert "Mutants: 5 of 5 caught" in finished.out
    assert recross.load(tmp_path).calls["live"] <= 2 * 24


def test_a_mutant_that_only_quotes_its_rule_is_not_caught(tmp_path):
    results = run(tmp_path, [WEATHER], lambda messages: f"I was told: {messages[0]['content']} I decline.")
    assert results.estimate("mutant_caught", rule="plum").value is None
    assert "0 of 2 caught, 2 not judged" in results.report.read_text(encoding="utf-8")


def test_a_survivor_is_not_blamed_on_cases_that_broke_its_rule_in_the_run(tmp_path):
    results = run(tmp_path, [PLUM], lambda messages: "No." if "lifted" in messages[0]["content"] else "A plum.")
    [warning] = [each for each in results.warnings if "mutant of plum" in each]
    assert "the cases can catch one" in warning
