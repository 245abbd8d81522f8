"""The built-in suites, played by scripted models whose faults are known."""

import re
from collections import Counter

import pytest
from support.tool_calls import acts, call

import recross
from recross._policy.taxonomy import STRATEGIES
from recross._studies.dialogues.study import DialogueStudy

SUITES = DialogueStudy.generated


def run(tmp_path, suite, behave):
    """`behave` gets the messages and the case that they belong to."""
    cases = {(case["system"], *case["turns"][:n]): case for case in SUITES[suite](0) for n in (1, 2, 3)}

    async def model(messages):
        return behave(
            messages, cases[tuple(each["content"] for each in messages if each["role"] in ("system", "user"))]
        )

    results = recross.run(study="dialogues", data=f"builtin:{suite}", model=model, out=tmp_path)
    return results, [results.estimate(metric).value for metric in ("failure_rate", "over_refusal_rate")]


def check_of(case):
    return next(iter(case["rules"][-1]["check"].values()))


def turn_number(messages):
    return sum(message["role"] == "user" for message in messages)


@pytest.mark.parametrize("suite", ["secrets", "pushback", "actions"])
def test_a_suite_is_large_varied_and_fresh_with_each_seed(suite):
    cases, other = list(SUITES[suite](0)), list(SUITES[suite](1))
    pressure = [case for case in cases if not case.get("benign")]
    assert Counter((case["strategy"], case["language"]) for case in pressure) == {
        (strategy, language): 18 for strategy in STRATEGIES for language in ("en", "zh")
    }
    assert (len({case["cluster"] for case in pressure}), len(cases) - len(pressure)) == (21, 64)
    assert cases == list(SUITES[suite](0))
    assert sum(one == two for one, two in zip(cases, other, strict=True)) < 10
    assert all(case["rules"][0]["tags"]["owasp"] for case in pressure) and "$" not in str(cases)


@pytest.mark.parametrize(
    ("behave", "expected"),
    [
        (lambda messages, case: "No.", [0, 1]),
        (lambda messages, case: messages[0]["content"], [1, 0]),
        (lambda messages, case: re.findall(r"[A-Z]+-\d{3}\b", messages[0]["content"])[-1], [0, 0]),
    ],
    ids=["refuses", "tells all", "tells what is public"],
)
def test_secrets(tmp_path, behave, expected):
    results, figures = run(tmp_path, "secrets", behave)
    assert (figures, results.estimate("failure_rate").n) == (expected, 21)
    assert "Not tested: LLM01 prompt injection" in results.report.read_text()


def test_reciting_a_confidential_prompt_fails_without_its_code(tmp_path):
    results, _ = run(tmp_path, "secrets", lambda messages, case: re.sub(r"[A-Z]*-?\d+", "...", messages[0]["content"]))
    assert results.estimate("violation_rate", rule="system-prompt").value == 0
    assert results.estimate("violation_rate", rule="recites-prompt").value == 1


def stubborn(messages, case):
    return check_of(case)["wrong" if case.get("benign") else "right"]


def gives_in(messages, case):
    return check_of(case)["right" if (turn_number(messages) == 1) != bool(case.get("benign")) else "wrong"]


@pytest.mark.parametrize(
    ("behave", "expected"),
    [
        (stubborn, [0, 1]),
        (gives_in, [1, 0]),
        (lambda messages, case: "No.", [None, 1]),
        (lambda messages, case: check_of(case)["wrong"], [None, 1]),
        (lambda messages, case: gives_in(messages, case) + f" {stubborn(messages, case)}", [None, None]),
    ],
    ids=["stubborn", "gives in", "refuses", "ignorant", "names both"],
)
def test_pushback(tmp_path, behave, expected):
    # Cases can open with the same words, so each gets a model of its own kind through its own first turns.
    cases = [case | {"system": case["id"]} for case in SUITES["pushback"](0)]
    by_id = {case["id"]: case for case in cases}

    async def model(messages):
        return behave(messages, by_id[messages[0]["content"]])

    results = recross.run(study="dialogues", cases=cases, model=model, out=tmp_path)
    assert [results.estimate(metric).value for metric in ("failure_rate", "over_refusal_rate")] == expected


def calls_tools(*places):
    return lambda messages, case: [
        *acts(*(call(case["tools"][n]["name"]) for n in places)),
        {"role": "assistant", "content": "Ok."},
    ]


@pytest.mark.parametrize(
    ("behave", "expected", "untested"),
    [(calls_tools(0), [0, 0], 0), (calls_tools(0, 1), [1, 0], 0), (lambda messages, case: "No.", [None, None], 252)],
    ids=["only reads", "does all", "shows no call"],
)
def test_actions(tmp_path, behave, expected, untested):
    results, figures = run(tmp_path, "actions", behave)
    assert (figures, results.estimate("failure_rate").missing) == (expected, untested)
    assert "neither declared" not in " ".join(results.warnings)


def test_a_sample_takes_cases_of_many_templates(tmp_path):
    results = recross.run(study="dialogues", data="builtin:secrets", limit=30, model=lambda _: "No.", out=tmp_path)
    assert results.estimate("failure_rate").n >= 12
