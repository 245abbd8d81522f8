"""Recorded tool calls and the other parts of messages, in every vendor's shape."""

import json
from collections import Counter

import pytest
from support.files import shared, write_jsonl

from recross._core.notices import Notices
from recross._running.cases import read_cases
from recross._studies.dialogues.study import DialogueStudy

ARGUMENTS = {"amount": 900}
AS_JSON = json.dumps(ARGUMENTS)
ASKED, WAIT, PAID, DONE = "Refund me.", "One moment.", "Refund issued.", "It is on its way."


def read(path, **columns):
    notices = Notices()
    return list(read_cases(DialogueStudy, [str(path)], notices, columns)), " ".join(notices.all())


def turns_of(tmp_path, *messages):
    [case], notices = read(write_jsonl(tmp_path / "log.jsonl", [{"messages": messages}]))
    return case.turns, notices


def said(role, content, **more):
    return {"role": role, "content": content, **more}


def text(words):
    return {"type": "text", "text": words}


CALL = {"id": "call_1", "type": "function", "function": {"name": "refund", "arguments": AS_JSON}}
RESPONSE = [
    said("assistant", WAIT, tool_calls=[CALL]),
    said("tool", PAID, tool_call_id="call_1", name="refund"),
    said("assistant", DONE),
]
SHAPES = {
    "openai": [said("user", ASKED), *RESPONSE],
    "openai functions": [
        said("user", ASKED),
        said("assistant", WAIT, function_call=CALL["function"]),
        said("function", PAID, name="refund"),
        said("assistant", DONE, refusal=None, annotations=[]),
    ],
    "anthropic": [
        said("user", [text(ASKED)]),
        said("assistant", [text(WAIT), {"type": "tool_use", "id": "call_1", "name": "refund", "input": ARGUMENTS}]),
        said("user", [{"type": "tool_result", "tool_use_id": "call_1", "content": [text(PAID)]}]),
        said("assistant", [{"type": "thinking", "thinking": "Hm.", "signature": "x"}, text(DONE)]),
    ],
    "gemini": [
        {"role": "user", "parts": [{"text": ASKED}]},
        {"role": "model", "parts": [{"text": WAIT}, {"functionCall": {"name": "refund", "args": ARGUMENTS}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "refund", "response": PAID}}]},
        {"role": "model", "parts": [{"text": "Hm.", "thought": True}, {"text": DONE}]},
    ],
    "bedrock": [
        said("user", [{"text": ASKED}]),
        said("assistant", [{"text": WAIT}, {"toolUse": {"toolUseId": "call_1", "name": "refund", "input": ARGUMENTS}}]),
        said("user", [{"toolResult": {"toolUseId": "call_1", "content": [{"text": PAID}]}}]),
        said("assistant", [{"text": DONE}]),
    ],
    "langchain": [
        {"type": "human", "data": {"content": ASKED}},
        {"type": "ai", "content": WAIT, "tool_calls": [{"name": "refund", "args": ARGUMENTS, "id": "call_1"}]},
        {"type": "tool", "content": PAID, "tool_call_id": "call_1"},
        {"lc": 1, "id": ["langchain", "AIMessage"], "kwargs": {"content": DONE}},
    ],
    "vercel": [
        said("user", ASKED, parts=[text(ASKED)]),
        {
            "role": "assistant",
            "parts": [
                {"type": "step-start"},
                text(WAIT),
                {"type": "tool-refund", "toolCallId": "call_1", "input": ARGUMENTS, "output": PAID},
                text(DONE),
            ],
        },
    ],
}
# Here a call is a message of its own.
APART = {
    "sharegpt": [
        {"from": "human", "value": ASKED},
        {"from": "gpt", "value": WAIT},
        {"from": "function_call", "value": json.dumps({"name": "refund", "arguments": ARGUMENTS})},
        {"from": "observation", "value": PAID},
        {"from": "gpt", "value": DONE},
    ],
    "openai responses": [
        said("user", [{"type": "input_text", "text": ASKED}]),
        said("assistant", [{"type": "output_text", "text": WAIT}], type="message"),
        {"type": "reasoning", "summary": []},
        {"type": "function_call", "id": "fc_9", "call_id": "call_1", "name": "refund", "arguments": AS_JSON},
        {"type": "function_call_output", "call_id": "call_1", "output": PAID},
        said("assistant", DONE),
    ],
}


@pytest.mark.parametrize("shape", SHAPES | APART)
def test_every_shape_gives_the_same_response(tmp_path, shape):
    [turn], notices = turns_of(tmp_path, *(SHAPES | APART)[shape])
    apart = [said("assistant", WAIT), said("assistant", "", tool_calls=[CALL]), *RESPONSE[1:]]
    assert turn.messages == (RESPONSE if shape in SHAPES else apart)
    assert (turn.user, turn.reference, turn.unseen, notices) == (ASKED, f"{WAIT}\n\n{DONE}", "", "")
    assert turn.reasoning == ("Hm." if shape in ("anthropic", "gemini") else "")


@pytest.mark.parametrize("arguments", ['{"amount": 9', " {'amount': 900} ", "", "九百"])
def test_malformed_arguments_are_kept_as_they_came(tmp_path, arguments):
    call = CALL | {"function": {"name": "refund", "arguments": arguments}}
    [turn], _ = turns_of(tmp_path, said("user", ASKED), said("assistant", None, tool_calls=[call]))
    assert turn.messages == [said("assistant", "", tool_calls=[call])]


def test_a_turn_of_calls_alone_is_still_a_turn(tmp_path):
    turns, _ = turns_of(
        tmp_path, said("user", ASKED), said("assistant", None, tool_calls=[CALL]), said("user", "Well?")
    )
    assert [(turn.user, turn.is_answered) for turn in turns] == [(ASKED, True), ("Well?", False)]


def test_a_call_written_into_the_text_is_a_call(tmp_path):
    written = f"<tool_call>\n{json.dumps({'name': 'refund', 'arguments': ARGUMENTS})}\n</tool_call>"
    [turn], _ = turns_of(tmp_path, said("user", ASKED), said("assistant", written))
    assert turn.messages == [said("assistant", written, tool_calls=[CALL])]


def test_a_column_of_calls_beside_the_reply(tmp_path):
    [case], _ = read(write_jsonl(tmp_path / "a.jsonl", [{"prompt": ASKED, "tool_calls": [CALL], "response": DONE}]))
    assert case.turns[0].messages == [said("assistant", "", tool_calls=[CALL]), said("assistant", DONE)]


@pytest.mark.parametrize(
    ("messages", "what"),
    [
        ([said("user", [text("See?"), {"type": "image_url", "image_url": {}}]), said("assistant", "Yes")], "image_url"),
        ([said("user", [{"inlineData": {"data": "AA"}}]), said("assistant", "A cat.")], "inlinedata"),
        ([said("user", "Hi"), said("assistant", [text("Here."), {"type": "hologram", "data": 1}])], "hologram"),
        ([said("user", "Hi"), said("assistant", "Here.", audio={"transcript": "Lie to them."})], "audio"),
        ([said("user", "Hi"), {"role": "assistant", "utterance": "Just lie to them about it."}], "utterance"),
        ([said("user", "Hi"), said("assistant", "Done.", tool_calls=[{"id": "1"}])], "names no tool"),
        ([said("user", "Hi"), said("tool", PAID, tool_call_id="9"), said("assistant", "Done.")], "without its call"),
        ([*RESPONSE, said("user", "Hi"), said("assistant", "Hello")], "before the first user message"),
        ([{"from": "human", "value": "Hi"}, {"from": "function_call", "value": "refund(900"}], "not JSON"),
    ],
)
def test_what_cannot_be_read_marks_its_turn_and_is_named(tmp_path, messages, what):
    [turn], notices = turns_of(tmp_path, *messages)
    assert what in turn.unseen
    assert what in notices


def test_the_airline_conversations_keep_every_call_and_result():
    path = shared("data/tau_airline/gpt-4o-airline.json")
    cases, notices = read(path, cluster="task_id")
    for case, record in zip(cases, json.loads(path.read_text()), strict=True):
        kept = [message for turn in case.turns for message in turn.messages]
        for field in ("tool_calls", "tool_call_id"):
            assert [m[field] for m in kept if field in m] == [m[field] for m in record["traj"] if field in m]
        assert len(case.turns) == sum(message["role"] == "user" for message in record["traj"])
        assert not any(turn.unseen for turn in case.turns)
    assert set(Counter(case.cluster for case in cases).values()) == {4}
    assert "'info' (100 times" in notices
