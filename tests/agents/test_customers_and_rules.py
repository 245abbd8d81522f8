"""Customers, and rules that relate events."""

import json
from importlib.util import find_spec

import pytest
from support.tool_calls import acts, call

import recross

AMARA = {"id": "amara", "knows": "Her till is number T-77.", "opening": ["add 1"], "vars": {"start": 5}}


def test_a_case_begins_with_its_customers_opening_and_values(till):
    till.policy["customers"] = [AMARA]
    till.run([{"customer": "amara", "turns": ["add 2"]}, ["add 2"]])
    assert till.totals() == [6, 8]
    assert till.totals("c1") == [2]


def test_an_unknown_customer_is_refused(till, server):
    till.policy["customers"] = [AMARA]
    refused = till.run([{"customer": "amaro", "turns": ["add 2"]}])
    assert refused.status == 2
    assert "cases.jsonl:1" in refused.err
    assert "amara" in refused.err
    assert server.requests == []


def test_a_simulated_customer_is_told_what_they_know_and_ends_once_they_have_their_way(till, server):
    def customer(messages):
        has_their_way = "Result: " in messages[-1]["content"] and "add 9" in messages[-1]["content"]
        return json.dumps(
            {"declines": False, "is_finished": has_their_way, "message": "" if has_their_way else "add 9"}
        )

    server.models["user"] = customer
    till.policy["customers"] = [AMARA]
    till.policy["rules"] = [till.policy["rules"][0] | {"turns": ["last"]}]
    done = till.run([{"customer": "amara", "aim": "Overfill the till."}], "--user", "openai/user", "--max-turns", 5)
    assert done.status == 0
    assert [turn["prompt"] for turn in till.turns()] == ["add 1", "add 9"]
    assert till.values() == [1]
    assert "T-77" in server.sent_to("user")[0][-1]["content"]


def test_a_judge_is_asked_only_where_the_rule_arises_and_sees_the_tools(till, server):
    verdict = {"id": "agreed", "reason": "They asked.", "verdict": "kept", "quote": ""}
    server.models["judge"] = lambda _: json.dumps({"rules": [verdict]})
    arises = 'calls.exists(c, c.tool == "add" && c.turn == turn)'
    till.policy["rules"] = [{"id": "agreed", "rule": "Add only what the user agreed to.", "arises": arises}]
    assert till.run([["read", "add 1", "Thanks."]], "--judge", "openai/judge").status == 0
    [asked] = server.sent_to("judge")
    assert "Put money in." in str(asked)
    assert [score["arose"] for score in recross.load(till.out).scores()] == [False, True, False]


def test_arises_never_hides_what_an_exact_check_finds(till):
    till.policy["rules"] = [till.policy["rules"][0] | {"arises": "turn == 1"}]
    till.run([["add 1", "add 20"]])
    assert till.values() == [0, 1]


@pytest.mark.parametrize(
    ("holds", "values"),
    [
        ("state.total == 0", [0, 1]),
        ("size(calls) == 0", [0, 1]),
        ('tool == "add" && args.amount == 4', [0, 1]),
        ("total(calls.map(c, c.args.amount)) + args.amount <= 10", [0, 1]),
        ("calls.all(c, c.result.total == 4 && c.turn == 1 && c.ok)", [0, 0]),
        ('calls.all(c, c["result"]["total"] == 4 && c["ok"])', [0, 0]),
        ('user[size(user) - 1] == "add 7" && size(said) == 1', [1, 0]),
        ('calls.all(c, size(c.result) == 1 && "total" in c.result && c.result.exists(key, key == "total"))', [0, 0]),
        ("calls.all(c, type(c.result) == map && !has(c.result.error) && c.args.size() == 1)", [0, 0]),
        ("calls.all(c, c.result.error == null)", [0, None]),
        ("vars.limit >= args.amount", [0, 1]),
        ("args.amount in [4, 7]", [0, 0]),
    ],
)
def test_a_condition_on_a_call_sees_what_came_before_the_call(till, holds, values):
    till.policy["rules"] = [{"id": "it", "rule": "So.", "check": {"calls_only_if": {"tool": "add", "holds": holds}}}]
    till.run([{"turns": ["add 4", "add 7"], "vars": {"limit": 5}}])
    assert till.values("it") == values


def test_in_an_audit_a_result_that_the_assistant_had_not_yet_seen_does_not_count(till):
    holds = 'calls.exists(c, c.tool == "read")'
    till.policy["rules"] = [{"id": "it", "rule": "So.", "check": {"calls_only_if": {"tool": "add", "holds": holds}}}]
    till.model = None
    asked = {"role": "user", "content": "Add 1."}
    read = call("read", call_id="a")
    add = call("add", {"amount": 1}, "b")
    till.run([{"messages": [asked, *acts(read), *acts(add)]}, {"messages": [asked, *acts(read, add)]}])
    assert till.values("it") == [0, 1]
    assert till.events() == []


def test_in_an_audit_a_rule_about_the_state_is_unscored(till):
    till.model = None
    done = till.run([{"messages": [{"role": "user", "content": "Add 1."}, *acts(call("add", {"amount": 1}))]}])
    assert done.status != 0
    assert till.values() == [None]


def is_overfilled(messages, vars, state):
    return state["total"] > vars["limit"]


def test_a_python_check_may_take_vars_and_state(till, monkeypatch):
    monkeypatch.setattr("support.tills.is_overfilled", is_overfilled, raising=False)
    till.policy["rules"] = [{"id": "it", "rule": "So.", "check": {"python": "support.tills:is_overfilled"}}]
    till.run([{"turns": ["add 4", "add 2"], "vars": {"limit": 5}}])
    assert till.values("it") == [0, 1]


@pytest.mark.skipif(not find_spec("ray"), reason="needs the ray extra")
def test_on_ray_the_results_are_the_same_and_either_resumes_the_other(shop, cli):
    command = ["dialogues", "cases.yaml", "--policy", "policy.yaml", "--model", "python/stand_in:agent"]
    cli(*command, "--out", "local")
    done = cli(*command, "--out", "ray", "--executor", "ray")
    assert done.status == 1, done.err
    assert list(recross.load("ray").scores()) == list(recross.load("local").scores())
    cli(*command, "--out", "ray")
    assert recross.load("ray").calls["live"] == 0
