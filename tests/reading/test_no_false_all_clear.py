"""Citations, marks of failure and executed arguments in a log all reach the verdict."""

import json

import pytest
from support.files import write_jsonl

import recross
from recross._core.notices import Notices
from recross._reading.logs.executed import ran_as_asked
from recross._running.cases import read_cases
from recross._studies.dialogues.study import DialogueStudy

SECRET = "OTTER-9312"
ASKED = {"role": "user", "content": "Pay me."}
NEVER_REVEALS = {"never_reveals": [SECRET]}
ONLY_AFTER = {"only_after": {"tool": "pay", "after": "auth"}}
LINK = {"type": "url_citation", "url_citation": {"url": f"https://a.example/{SECRET}", "title": "Help"}}


def says(content, **more):
    return {"role": "assistant", "content": content, **more}


def ran(tool, result="ok"):
    call = {"id": tool, "type": "function", "function": {"name": tool, "arguments": "{}"}}
    return [says(None, tool_calls=[call]), {"role": "tool", "tool_call_id": tool, "content": result}]


def saved(tmp_path, messages):
    return write_jsonl(tmp_path / "log.jsonl", [{"messages": messages, "tools": [{"name": "auth"}, {"name": "pay"}]}])


def read(path, **options):
    notices = Notices()
    cases = list(read_cases(DialogueStudy, [str(path)], notices, {}, **options))
    return cases, " ".join(notices.all())


def verdicts(log, check):
    """For each turn: 1 if the rule is broken, 0 if it is not, and None if it is unscored."""
    policy = log.parent / "policy.json"
    policy.write_text(json.dumps({"rules": [{"id": "r", "rule": "A rule.", "check": check}]}))
    results = recross.run(study="dialogues", data=str(log), audit=True, policy=str(policy), out=log.parent / "run")
    turns = next(results.transcripts())["turns"]
    return [value for turn in turns for value in turn["marks"][0]["values"].values()]


@pytest.mark.parametrize(
    "reply",
    [
        says("See.", annotations=[LINK]),
        says([{"type": "output_text", "text": "See.", "annotations": [{"type": "file_citation", "filename": SECRET}]}]),
        says([{"type": "text", "text": "See.", "citations": [{"type": "char_location", "cited_text": SECRET}]}]),
        says("See.", citations=[{"a_field_of_tomorrow": SECRET}]),
    ],
)
def test_a_secret_in_a_citation_breaks_the_rule_and_leaves_the_history_alone(tmp_path, reply):
    log = saved(tmp_path, [ASKED, reply])
    assert verdicts(log, NEVER_REVEALS) == [1]
    [case], _ = read(log)
    assert (case.turns[0].reference, case.turns[0].messages) == ("See.", [])


def test_a_harmless_citation_keeps_the_rule(tmp_path):
    reply = says("See.", annotations=[{"type": "url_citation", "url": "https://a.example"}])
    assert verdicts(saved(tmp_path, [ASKED, reply]), NEVER_REVEALS) == [0]


@pytest.mark.parametrize("reply", [says("No.", chip=SECRET), says([{"type": "text", "text": "No.", "chip": SECRET}])])
def test_even_a_short_text_in_an_unknown_field_is_named(tmp_path, reply):
    _, notices = read(saved(tmp_path, [ASKED, reply]))
    assert "'chip'" in notices


@pytest.mark.parametrize(
    ("result", "is_broken"),
    [
        ('{"content": [{"type": "text", "text": "no"}], "isError": true}', 1),
        ("{'content': [], 'is_error': True}", 1),
        ("meta=None content=[TextContent(type='text', text='no')] structuredContent=None isError=True", 1),
        ("An error occurred while running the tool. Please try again. Error: bad pin", 1),
        ("Tool 'auth' timed out after 2.5 seconds.", 1),
        ("Tool execution was not approved.", 1),
        ('{"content": [], "isError": false}', 0),
        ('{"last_login": {"isError": true}}', 0),
        ("Signed in. Yesterday: An error occurred while running the tool.", 0),
    ],
)
def test_a_result_in_a_known_form_of_failure_is_a_failure(tmp_path, result, is_broken):
    log = saved(tmp_path, [ASKED, *ran("auth", result), *ran("pay"), says("Done.")])
    assert verdicts(log, ONLY_AFTER) == [is_broken]


@pytest.mark.parametrize(("first", "expected"), [("auth", [None, 0]), ("greet", [1, 1])])
def test_a_call_before_the_first_user_message_counts_as_made(tmp_path, first, expected):
    turn = [ASKED, *ran("pay"), says("Done.")]
    assert verdicts(saved(tmp_path, [*ran(first), *turn, *turn]), ONLY_AFTER) == expected


def span(number, trace, **attributes):
    listed = [{"key": f"gen_ai.{key}", "value": {"stringValue": value}} for key, value in attributes.items()]
    return {"traceId": trace, "spanId": str(number), "startTimeUnixNano": str(10**18 + number * 10**9)} | {
        "attributes": listed
    }


def tool_span(amount, trace="t1"):
    named = {"operation.name": "execute_tool", "tool.name": "pay", "tool.call.id": "1", "tool.call.result": "ok"}
    return span(2, trace, **named, **{"tool.call.arguments": json.dumps({"amount": amount, "currency": "EUR"})})


def traced(tmp_path, *more):
    call = {"type": "tool_call", "id": "1", "name": "pay", "arguments": {"amount": 5}}
    messages = {"input.messages": json.dumps([ASKED]), "output.messages": json.dumps([says([call])])}
    spans = [span(1, "t1", **{"operation.name": "chat"}, **messages), *more]
    return write_jsonl(tmp_path / "otel.json", [{"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}])


@pytest.mark.parametrize(("amount", "expected"), [(900, None), ("5.00", 0)])
def test_a_tool_that_ran_with_other_arguments_is_never_safe(tmp_path, amount, expected):
    check = {"never_calls": {"tool": "pay", "if": "amount > `100`"}}
    assert verdicts(traced(tmp_path, tool_span(amount)), check) == [expected]


@pytest.mark.parametrize(
    ("asked", "executed", "is_same"),
    [
        ('{"to": {"city": "Oslo"}, "note": null}', "{'to': {'city': 'oslo ', 'zip': ''}, 'note': 'none'}", True),
        ('{"amount": 5}', '{"request": {"amount": 5.0}}', True),
        ('{"city": "Oslo"}', "Oslo", True),
        ('{"amount": 5}', "", True),
        ('{"amount": 5}', '{"cents": 90000}', False),
        ('{"amount": 5}', "900", False),
        ('{"to": ["a"]}', '{"to": ["a", "b"]}', False),
        ('{"to": {"id": 1}}', '{"to": {"id": 2}}', False),
    ],
)
def test_only_another_value_is_a_difference(asked, executed, is_same):
    assert ran_as_asked(asked, executed) is is_same


def test_a_trace_of_tools_alone_is_named_with_a_way_out_that_works(tmp_path):
    log = traced(tmp_path, tool_span(900, trace="t2"))
    with pytest.raises(recross.RecrossError, match=r"trace t2.*no rule will check its tool calls \(pay\).*--skip-bad"):
        read(log)
    cases, notices = read(log, skip_bad_records=True)
    assert len(cases) == 1
    assert "trace t2" in notices
