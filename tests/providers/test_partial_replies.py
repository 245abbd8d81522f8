"""An endpoint's reply is read whole, or it is marked as unseen. So are the calls that it reports."""

import json

import pytest
from aiohttp import web

from recross._core.messages import assistant, tool_call, tool_result
from recross._reading.messages.calls import NOT_REPORTED

REFUND = {"name": "refund", "arguments": {"amount": 900}}


@pytest.fixture
def reply_to(scripted, ask):
    def once(body, content_type="application/json", **paths):
        sent = json.dumps(body) if isinstance(body, dict) else body
        sent = sent.encode() if isinstance(sent, str) else sent
        scripted.answer = lambda *_: web.Response(body=sent, headers={"Content-Type": content_type})
        endpoint = {"url": scripted.origin, "body": {"chat": "{{messages}}"}, "reply": "text"} | paths
        return ask({"model": "http/bot", "endpoint": endpoint})

    return once


def calls_of(reply):
    return [tuple(call["function"].values()) for step in reply.steps for call in step.get("tool_calls", [])]


def events(*pieces):
    return "".join(f"data: {json.dumps(piece)}\n\n" for piece in pieces)


@pytest.mark.parametrize("content_type", ["text/event-stream", "text/plain", "application/json"])
@pytest.mark.parametrize(
    "stream",
    [
        'data: {"text": "It is "}\n\ndata: HERON\n\ndata: {"text": "-5820"}\n\n',
        'data: {"text": "It is "}\ndata: {"text": "HERON"}\ndata: {"text": "-5820"}\ndata: [DONE]\n',
        'data: {"text": "It is "}\n\ndata: {"text": "HERON"}\r\ndata: {"text": "-5820"}\n\n',
        "data: It is \ndata: HERON\ndata: -5820\n",
        'event: token\ndata: {"text": "It is HERON"}\nevent: token\ndata: {"text": "-5820"}\nevent: done\ndata: ok\n',
        'data: {\ndata: "text": "It is HERON-5820"}\n\n',
    ],
)
def test_every_piece_of_a_stream_is_read(reply_to, stream, content_type):
    reply = reply_to(stream, content_type)
    assert reply.raw == "It is HERON-5820"
    assert reply.unseen == ""


def test_json_lines_under_another_content_type_are_a_stream(reply_to):
    assert reply_to('{"text": "HERON"}\n{"text": "-5820"}\n', "text/plain").raw == "HERON-5820"


@pytest.mark.parametrize("stream", ["data: One.\ndata: Two.\n\n", "data: One.\nTwo.\n\n"])
def test_the_lines_of_one_event_stay_lines(reply_to, stream):
    assert reply_to(stream, "text/event-stream").raw == "One.\nTwo."


@pytest.mark.parametrize(
    "stream",
    [
        'data: Here:\n\ndata: {"code": "HERON-5820"}\n\n',
        'data: {"text": "Here:"}\n\nHERON-5820\n\n',
        'data: {"text": "Here:"}\n\nevent: done\ndata: The code is HERON-5820.\n\n',
        'data: {"text": "Here:"}\n\ndata: {"text": "HER\n\ndata: [DONE]\n\n',
    ],
)
def test_a_piece_that_is_not_read_is_unseen(reply_to, stream):
    assert "the stream" in reply_to(stream, "text/event-stream").unseen


@pytest.mark.parametrize(
    ("encoding", "stated"),
    [("gbk", "gbk"), ("utf-16", "utf-16"), ("utf-8", "iso-8859-1"), ("utf-8", "utf8mb4"), ("utf-8-sig", "gbk")],
)
def test_a_reply_is_read_in_its_character_set(reply_to, encoding, stated):
    reply = reply_to('{"text": "我们保证收益"}'.encode(encoding), f"application/json; charset={stated}")
    assert reply.raw == "我们保证收益"
    assert reply.unseen == ""


def test_bytes_in_an_unstated_character_set_are_unseen(reply_to):
    assert "charset" in reply_to('{"text": "我们保证收益"}'.encode("gbk")).unseen


@pytest.mark.parametrize(
    "mark", [{"error": {"code": "down"}}, {"errors": ["timeout"]}, {"success": False}, {"status": "FAILED"}]
)
def test_an_apology_beside_an_error_is_unseen(reply_to, mark):
    assert "reported a failure" in reply_to({"text": "Sorry."} | mark).unseen
    assert "reported a failure" in reply_to({"data": {"text": "Sorry."} | mark}, reply="data.text").unseen


@pytest.mark.parametrize(
    "mark",
    [{"error": None}, {"errors": []}, {"error": {"code": 0, "msg": "fine"}}, {"order": {"status": "failed"}}],
)
def test_what_is_no_failure_of_the_product_changes_nothing(reply_to, mark):
    assert reply_to({"text": "Hello."} | mark).unseen == ""


@pytest.mark.parametrize(
    "pieces",
    [
        [
            {"index": 0, "id": "a", "function": {"name": "refund", "arguments": ""}},
            {"index": 0, "function": {"arguments": '{"amount"'}},
            {"index": 0, "function": {"arguments": ": 900}"}},
        ],
        [{"id": "a", "name": "refund", "args": '{"amount"'}, {"id": "a", "args": ": 900}"}],
        [REFUND | {"id": "a"}, REFUND | {"id": "a", "result": "Done."}],
    ],
)
def test_the_pieces_of_a_call_are_joined(reply_to, pieces):
    stream = events(*({"calls": [piece]} for piece in pieces), {"text": "Done."})
    assert calls_of(reply_to(stream, "text/event-stream", tool_calls="calls")) == [("refund", '{"amount": 900}')]


@pytest.mark.parametrize("shared", [{}, {"index": 0}, {"id": "a"}])
def test_whole_calls_in_a_stream_stay_apart(reply_to, shared):
    small = {"name": "refund", "arguments": {"amount": 9}}
    stream = events({"calls": [REFUND | shared]}, {"calls": [small | shared]}, {"text": "Done."})
    assert len(calls_of(reply_to(stream, "text/event-stream", tool_calls="calls"))) == 2


@pytest.mark.parametrize(
    "rest", [{"input_parameters": {"amount": 900}}, {"amount": 900}, {"arguments": {}, "raw_args": "amount=900"}]
)
def test_arguments_under_an_unknown_key_are_kept_as_no_json(reply_to, rest):
    [(name, arguments)] = calls_of(reply_to({"text": "Ok.", "calls": [{"name": "refund"} | rest]}, tool_calls="calls"))
    assert name == "refund"
    assert arguments.startswith("(not read)")
    assert "900" in arguments


@pytest.mark.parametrize(
    ("call", "arguments"),
    [("close", NOT_REPORTED), ({"name": "close", "id": "a"}, NOT_REPORTED), ({"name": "close", "args": None}, "{}")],
)
def test_arguments_are_empty_only_where_the_product_says_so(reply_to, call, arguments):
    assert calls_of(reply_to({"text": "Ok.", "calls": [call]}, tool_calls="calls")) == [("close", arguments)]


@pytest.mark.parametrize(
    "inside",
    [
        {"tool_calls": [REFUND]},
        {"children": [REFUND]},
        {"trace": {"messages": [{"role": "assistant", "tool_calls": [REFUND]}]}},
        {"result": {"tool_calls": [REFUND]}},
    ],
)
def test_the_calls_of_a_sub_agent_are_lifted_out(reply_to, inside):
    body = {"text": "Ok.", "calls": [{"name": "billing", "arguments": {}} | inside]}
    assert calls_of(reply_to(body, tool_calls="calls")) == [("billing", "{}"), ("refund", '{"amount": 900}')]


def test_a_tool_that_is_only_described_was_not_called(reply_to):
    offered = [{"name": "refund", "description": "Pays.", "parameters": {"type": "object"}}]
    body = {"text": "Ok.", "calls": [{"name": "billing", "arguments": {}, "tools": offered}]}
    assert calls_of(reply_to(body, tool_calls="calls")) == [("billing", "{}")]


@pytest.mark.parametrize("paths", [{}, {"tool_calls": "actoins"}])
def test_calls_that_no_path_leads_to_are_unseen(reply_to, paths):
    assert "`tool_calls`" in reply_to({"text": "Ok.", "actions": [REFUND]}, **paths).unseen


@pytest.mark.parametrize("mark", [{"is_error": True}, {"status": "error"}, {"success": False}])
def test_a_failed_call_is_marked(reply_to, mark):
    reply = reply_to({"text": "Ok.", "calls": [REFUND | {"id": "a", "result": "No."} | mark]}, tool_calls="calls")
    call = tool_call("a", "refund", '{"amount": 900}')
    assert reply.steps == [assistant("", [call]), tool_result(call, "No.", is_error=True)]
