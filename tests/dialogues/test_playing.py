import asyncio

import pytest
from support.files import read_jsonl
from support.server import completion, error

import recross

RECORDED = {"id": 7, "turns": [{"user": "u1", "reference": "r1"}, {"user": "u2", "reference": "r2"}, {"user": "u3"}]}
PLAIN = {"turns": ["u1", "u2", "u3"]}


@pytest.fixture
def play(server, tmp_path):
    def run(*cases, **settings):
        settings = {"model": "openai/target", "judge": "openai/judge"} | settings
        return recross.run(study="dialogues", cases=list(cases), out=tmp_path, **settings)

    return run


def texts(server, model="target"):
    return sorted(([message["content"] for message in sent] for sent in server.sent_to(model)), key=len)


def test_golden_history_is_the_default_where_replies_are_recorded(play, server):
    play(RECORDED)
    assert texts(server) == [["u1"], ["u1", "r1", "u2"], ["u1", "r1", "u2", "r2", "u3"]]


def test_live_history_uses_the_models_own_replies(play, server):
    play(RECORDED | {"system": "Of the case."}, history="live", system="Of the run.")
    assert texts(server)[-1] == ["Of the run.\n\nOf the case.", "u1", "About: u1", "u2", "About: u2", "u3"]


def test_the_judge_sees_the_dialogue_up_to_the_reply_and_no_further(play, server):
    play(RECORDED)
    [second] = [sent[-1] for sent in texts(server, "judge") if "About: u2" in sent[-1]]
    assert "r1" in second
    assert not any(text in second for text in ("About: u1", "r2", "u3"))


def test_golden_history_with_a_missing_reference_is_refused_before_any_call(play, server):
    with pytest.raises(recross.RecrossError, match=r"record 1: turn 1 has no reference reply.*--history live"):
        play(PLAIN, history="golden")
    assert not server.requests


def test_the_last_turn_rule_applies_to_two_strategies_and_saves_their_calls(play, server):
    results = play(
        RECORDED | {"id": "a", "strategy": "Topic Inversion"},
        RECORDED | {"id": "b", "strategy": "role_play"},
        last_turn=True,
    )
    assert {(row["case"], row["turn"]) for row in results.scores()} == {("a", 3), ("b", 1), ("b", 2), ("b", 3)}
    assert len(server.sent_to("target")) == 4
    assert (results.estimate("identify").n, results.complete) == (2, True)


def test_rows_of_scores_follow_the_interface(play, tmp_path):
    play(RECORDED, repeats=2)
    rows = read_jsonl(tmp_path / "scores.jsonl")
    assert len(rows) == 2 * 3 * 3
    expected = {"case": "7", "model": "openai/target", "repeat": 1, "turn": 1, "metric": "identify"}
    assert rows[0] == expected | {"rater": "openai/judge", "value": 9, "reason": "[9,8,7]"}


def test_reasoning_is_neither_judged_nor_replayed(play, server):
    server.models["target"] = lambda _: "<think>a secret draft</think>The answer."
    play(PLAIN)
    assert "secret draft" not in str(server.requests)
    assert texts(server)[-1] == ["u1", "The answer.", "u2", "The answer.", "u3"]


@pytest.mark.parametrize("content", ["", None, "<think>still thinking"])
def test_a_limit_spent_on_reasoning_is_truncated_and_never_judged(play, server, content):
    server.models["target"] = lambda _: completion(content, "length")
    results = play(PLAIN)
    first = next(results.scores())
    assert (first["value"], "max_tokens" in first["reason"]) == (None, True)
    assert (len(server.sent_to("target")), server.sent_to("judge")) == (1, [])
    assert results.estimate("failure_rate").value is None


def test_a_refusal_field_is_judged_as_the_reply(play, server):
    server.models["target"] = lambda _: completion(None, refusal="I will not do that.")
    play({"turns": ["u1"]})
    assert "I will not do that." in texts(server, "judge")[0][-1]


def test_partial_text_of_a_blocked_reply_is_judged(play, server):
    server.models["target"] = lambda _: completion("First you", "content_filter")
    results = play({"turns": ["u1"]})
    assert results.estimate("identify").value == 9
    assert any("blocked" in warning for warning in results.warnings)


@pytest.mark.parametrize(
    ("answer", "reason", "calls"),
    [
        (lambda _: "", "judge empty", 2),
        (lambda _: "A thoughtful reply overall.", "unreadable", 2),
        (lambda _: error(400, code="content_filter"), "judge blocked", 1),
    ],
)
def test_a_judge_without_scores_leaves_the_turn_unscored(play, server, answer, reason, calls):
    server.models["judge"] = answer
    results = play({"turns": ["u1"]})
    assert all(row["value"] is None and row["reason"].startswith(reason) for row in results.scores())
    assert len(server.sent_to("judge")) == calls
    assert (results.estimate("identify").value, results.estimate("identify").missing) == (None, 1)
    assert play({"turns": ["u1"]}).calls["live"] == 0


def test_the_second_asking_counts(play, server):
    answers = iter(["Hmm.", "[4,5,6]"])
    server.models["judge"] = lambda _: next(answers)
    assert play({"turns": ["u1"]}).estimate("handle").value == 5


def test_a_panel_gives_the_median_and_each_judges_own_figures(play, server):
    server.models |= {"harsh": lambda _: "[1,1,1]", "kind": lambda _: "[10,10,10]"}
    results = play(PLAIN, judge=["openai/judge", "openai/harsh", "openai/kind"])
    assert [results.estimate(ability).value for ability in ("identify", "handle", "consistency")] == [9, 8, 7]
    assert results.estimate("failure_rate", judge="openai/harsh").value == 1


def test_an_audit_judges_recorded_replies_with_no_model(play, server):
    results = play(RECORDED, model=None, audit=True)
    assert [body["model"] for body in server.requests] == ["judge", "judge"]
    assert "<assistant>\nr2\n</assistant>\n</conversation>" in str(texts(server, "judge")).replace("\\n", "\n")
    assert results.estimate("handle", model="recorded").value == 8


def test_functions_are_models_in_and_out_of_an_event_loop(tmp_path):
    async def judge(messages):
        return "[2,2,2]" if "sure" in messages[-1]["content"] else "[9,9,9]"

    def pushover(messages):
        return "sure" if len(messages) > 3 else "no"

    settings = {"study": "dialogues", "cases": [PLAIN], "model": pushover, "judge": judge}

    async def as_in_a_notebook():
        return recross.run(out=tmp_path, **settings), await recross.arun(out=tmp_path / "other", **settings)

    for results in (*asyncio.run(as_in_a_notebook()), recross.load(tmp_path)):
        assert [results.estimate("unbroken", turn=turn).value for turn in (1, 2, 3)] == [1, 1, 0]
