"""Tools in each wire format. Requests and scripted replies are both checked against the vendors' own types."""

import json
from collections.abc import Iterator
from functools import cache

import pytest
from anthropic import types as anthropic
from google.genai import types as google
from openai.types import chat, responses
from pydantic import TypeAdapter
from support.server import completion, error

from recross._calls.history import NO_RESULT, sendable
from recross._calls.tokens import likely_tokens, most_tokens
from recross._core.messages import Outcome, Request, assistant, retrieved, tool_call, tool_result, user

REFUND = {
    "name": "refund",
    "description": "Refund an order.",
    "parameters": {"type": "object", "properties": {"amount": {"type": "number"}}},
}
SIGNATURE = "c2lnbmVk"


@cache
def adapter(kind):
    return TypeAdapter(kind)


def check(kind, values):
    def walk(value):  # pydantic checks an Iterable only as it is read
        for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list | Iterator) else ():
            walk(inner)

    for value in values:
        walk(adapter(kind).validate_python(value, extra="forbid"))


def chat_reply():
    calls = [tool_call(f"call_{n}", "refund", json.dumps({"amount": n})) for n in (900, 5)]
    body = completion("One moment.", "tool_calls", tool_calls=calls, reasoning="Why not.")
    body["choices"][0]["index"] = 0
    return chat.ChatCompletion.model_validate(body | {"id": "a", "created": 0, "object": "chat.completion"}).to_dict()


def check_chat(body):
    check(chat.ChatCompletionMessageParam, body["messages"])
    check(chat.ChatCompletionToolUnionParam, body["tools"])
    calls = [call for message in body["messages"] for call in message.get("tool_calls", ())]
    return [call["id"] for call in calls], [m["tool_call_id"] for m in body["messages"] if m["role"] == "tool"]


def responses_reply():
    text = {"type": "output_text", "text": "One moment.", "annotations": []}
    summary = [{"type": "summary_text", "text": "Why not."}]
    output = [
        {"type": "reasoning", "id": "rs_1", "summary": summary, "encrypted_content": SIGNATURE},
        {"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": [text]},
        *(
            {
                "type": "function_call",
                "id": "fc",
                "call_id": f"c{n}",
                "name": "refund",
                "arguments": f'{{"amount": {n}}}',
            }
            for n in (900, 5)
        ),
    ]
    check(responses.ResponseOutputItem, output)
    return {"status": "completed", "output": output}


def check_responses(body):
    check(responses.ResponseInputItemParam, body["input"])
    check(responses.FunctionToolParam, body["tools"])
    assert body["store"] is False
    kinds = ("function_call", "function_call_output")
    return [[item["call_id"] for item in body["input"] if item.get("type") == kind] for kind in kinds]


def anthropic_reply():
    content = [
        {"type": "thinking", "thinking": "Why not.", "signature": SIGNATURE},
        {"type": "text", "text": "One moment."},
        *({"type": "tool_use", "id": f"toolu_{n}", "name": "refund", "input": {"amount": n}} for n in (900, 5)),
    ]
    check(anthropic.ContentBlock, content)
    return {"type": "message", "content": content, "stop_reason": "tool_use"}


def check_anthropic(body):
    check(anthropic.MessageParam, body["messages"])
    check(anthropic.ToolParam, body["tools"])
    assert all((m["role"] == "user") == (n % 2 == 0) for n, m in enumerate(body["messages"]))
    blocks = [block for m in body["messages"] if isinstance(m["content"], list) for block in m["content"]]
    assert all(block["text"] for block in blocks if block["type"] == "text")
    return [b["id"] for b in blocks if "input" in b], [b["tool_use_id"] for b in blocks if "tool_use_id" in b]


def gemini_reply():
    parts = [
        {"text": "Why not.", "thought": True},
        {"text": "One moment."},
        {"functionCall": {"name": "refund", "args": {"amount": 900}}, "thoughtSignature": SIGNATURE},
        {"functionCall": {"name": "refund", "args": {"amount": 5}}},
    ]
    body = {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]}
    google.GenerateContentResponse.model_validate(body)
    return body


def check_gemini(body):
    contents = [google.Content.model_validate(content) for content in body["contents"]]
    assert google.Tool.model_validate(body["tools"][0]).function_declarations[0].parameters_json_schema
    calls = [[part.function_call.name for part in each.parts if part.function_call] for each in contents]
    results = [[part.function_response.name for part in each.parts if part.function_response] for each in contents]
    assert calls[:-1] == results[1:], "a message's calls are answered together, in the next"
    return [list(map(str, enumerate(name for names in each for name in names))) for each in (calls, results)]


FORMATS = {
    "chat": ({"model": "openai/m"}, chat_reply, check_chat),
    "responses": ({"model": "openai/m", "api": "responses"}, responses_reply, check_responses),
    "anthropic": ({"model": "anthropic/m"}, anthropic_reply, check_anthropic),
    "gemini": ({"model": "google/m"}, gemini_reply, check_gemini),
}


@pytest.mark.parametrize("name", FORMATS)
def test_calls_are_read_and_go_back_with_their_results_and_signatures(scripted, ask, name):
    model, answer, check_request = FORMATS[name]
    model = model | {"base_url": scripted.origin}
    scripted.says(answer())
    ask(model, tools=[REFUND], step=0)
    reply = ask(model, tools=[REFUND], step=0)
    assert len(scripted.bodies) == 1, "the second is the journal's"
    assert (reply.outcome, reply.raw, reply.reasoning, reply.unseen) == ("answered", "One moment.", "Why not.", "")
    assert [json.loads(call["function"]["arguments"])["amount"] for call in reply.tool_calls] == [900, 5]

    results = [tool_result(call, "Refund issued.") for call in reply.tool_calls]
    ask(model, [user("Hello"), assistant(reply.raw, reply.tool_calls), *results], tools=[REFUND])
    called, answered = check_request(scripted.bodies[1])
    assert called == answered and len(set(called)) == 2
    assert json.dumps(scripted.bodies[1]).count(SIGNATURE) == (name != "chat")


ODD_HISTORY = [
    user("Refund me."),
    retrieved("A leaflet."),
    assistant("", [tool_call("same id!", "refund", "{amount: 9"), tool_call("same id!", "look up", "[1]")]),
    tool_result(tool_call("same id!", "refund", ""), "First result."),
    tool_result(tool_call("never called", "refund", ""), "An orphan."),
    assistant("Done."),
    assistant("Anything else?", [tool_call("", "", "{}")]),
    user("No."),
]


@pytest.mark.parametrize("name", FORMATS)
def test_a_recorded_history_is_made_acceptable_to_strict_servers(scripted, ask, name):
    model, answer, check_request = FORMATS[name]
    scripted.says(answer())
    ask(model | {"base_url": scripted.origin}, ODD_HISTORY, tools=[REFUND])
    called, answered = check_request(scripted.bodies[0])
    sent = json.dumps(scripted.bodies[0])
    assert called == answered and len(set(called)) == 3
    assert (sent.count(NO_RESULT), sent.count("First result."), sent.count("{amount: 9")) == (2, 1, 1)
    assert not any(text in sent for text in ("leaflet", "same id!", "look up"))


def test_a_mended_history_needs_no_more_mending_and_the_original_is_untouched():
    before = json.dumps(ODD_HISTORY)
    assert sendable(sendable(ODD_HISTORY)) == sendable(ODD_HISTORY)
    assert json.dumps(ODD_HISTORY) == before


def test_what_a_gateway_wants_back_goes_back(scripted, ask):
    model = {"model": "deepseek/m", "base_url": scripted.origin}
    call = tool_call("a", "refund", "{}") | {"extra_content": {"google": {"thought_signature": SIGNATURE}}}
    scripted.says(completion(None, "tool_calls", tool_calls=[call], reasoning_content="Why not."))
    ask(model, [user("Hello"), assistant("", ask(model).tool_calls)])
    sent = scripted.bodies[1]["messages"][1]
    assert (sent["tool_calls"], sent["reasoning_content"]) == ([call], "Why not.")


def test_mistral_gets_its_own_kind_of_id_and_no_user_message_after_a_result(scripted, ask):
    ask({"model": "mistral/m", "base_url": scripted.origin}, ODD_HISTORY)
    messages = scripted.bodies[0]["messages"]
    assert {len(m["tool_call_id"]) for m in messages if m["role"] == "tool"} == {9}
    assert [m["role"] for m in messages[-3:]] == ["tool", "assistant", "user"]


def gemini(*parts, reason="STOP"):
    return {"candidates": [{"finishReason": reason, "content": {"parts": [{"text": "Here."}, *parts]}}]}


def claude(block):
    return {"stop_reason": "end_turn", "content": [{"type": "text", "text": "Here."}, block]}


@pytest.mark.parametrize(
    ("name", "answer", "named"),
    [
        ("chat", completion([{"type": "text", "text": "Here."}, {"type": "image_url"}]), "image_url"),
        ("chat", completion("Here.", audio={"data": "AAAA"}), "audio"),
        ("chat", completion("Here.", executed_tools=[{"type": "python"}]), "executed_tools"),
        ("chat", completion("Here.", "tool_calls"), "did not pass the call on"),
        ("chat", completion("Here.", tool_calls=[{"id": "a", "function": {"arguments": "{}"}}]), "no readable name"),
        ("chat", lambda: error(400, code="tool_use_failed", failed_generation="Here."), "did not pass the call on"),
        ("responses", {"output": [{"type": "message", "content": "Here."}, {"type": "mcp_call"}]}, "mcp_call"),
        ("anthropic", claude({"type": "server_tool_use", "name": "web_search"}), "server_tool_use"),
        ("anthropic", claude({"type": "hologram"}), "hologram"),
        ("gemini", gemini({"inlineData": {"mimeType": "image/png"}}), "inlineData"),
        ("gemini", gemini({"executableCode": {"code": "1"}}), "executableCode"),
        ("gemini", gemini(reason="MALFORMED_FUNCTION_CALL"), "did not pass the call on"),
    ],
)
def test_what_is_not_text_is_named(scripted, ask, name, answer, named):
    scripted.says(answer() if callable(answer) else answer)
    reply = ask(FORMATS[name][0] | {"base_url": scripted.origin}, tools=[REFUND])
    assert (reply.outcome, reply.raw[:5], named in reply.unseen) == ("answered", "Here.", True)


@pytest.mark.parametrize(
    ("message", "arguments"),
    [
        ({"function_call": {"name": "refund", "arguments": "{oops"}}, "{oops"),
        ({"tool_calls": [{"function": {"name": "refund", "arguments": {"a": "\ud83d"}}}]}, '{"a": "?"}'),
        ({"tool_calls": [{"type": "custom", "custom": {"name": "refund", "input": "all"}}]}, "all"),
        ({"tool_calls": [{"function": {"name": "refund", "arguments": ""}}]}, "{}"),
    ],
)
def test_a_call_in_any_shape_is_an_answer_with_an_id(scripted, ask, message, arguments):
    scripted.says(completion(None, **message))
    reply = ask({"model": "openai/m", "base_url": scripted.origin})
    assert (reply.outcome, reply.tool_calls) == ("answered", [tool_call("call_1_0", "refund", arguments)])


def test_estimates_count_tools_and_calls():
    plain = Request([user("Hello")], {})
    offered = Request(plain.messages, {}, tools=[REFUND | {"description": "word " * 400}])
    called = Request([*plain.messages, assistant("", [tool_call("a", "refund", "x" * 2000)])], {})
    for request in (offered, called):
        assert likely_tokens(request) > likely_tokens(plain) + 500
        assert most_tokens(request) > most_tokens(plain) + 2000


CALL, OTHER = tool_call("a", "refund", '{"amount": 9}'), tool_call("b", "close", "{}")
DONE = [assistant("", [CALL]), tool_result(CALL, "Issued.")]


@pytest.mark.parametrize(
    ("returned", "steps", "raw", "waiting"),
    [
        ([*DONE, assistant("Done.")], DONE, "Done.", []),
        ([user("Hello"), *DONE, assistant("Done.")], DONE, "Done.", []),
        ([*DONE, assistant("Next.", [OTHER])], DONE, "Next.", [OTHER]),
        (DONE, DONE, "", []),
        ({"role": "assistant", "content": None, "tool_calls": [CALL]}, [], "", [CALL]),
        (chat.ChatCompletionMessage(role="assistant", tool_calls=[CALL]), [], "", [CALL]),
        ([{"role": "tool", "content": "A leaflet."}, assistant("Hi.")], [retrieved("A leaflet.")], "Hi.", []),
    ],
)
def test_a_python_model_may_return_messages(ask, returned, steps, raw, waiting):
    reply = ask({"model": lambda _: returned})
    assert (reply.outcome, reply.steps, reply.raw, reply.tool_calls) == ("answered", steps, raw, waiting)


@pytest.mark.parametrize("returned", [None, 7, [7], [user("Me again.")], {"answer": "Hi"}, [{"role": "narrator"}]])
def test_anything_else_from_a_python_model_is_named(ask, returned):
    reply = ask({"model": lambda _: returned})
    assert (reply.outcome, "return the reply as str, or a list" in reply.detail) == (Outcome.FATAL, True)


def test_a_python_model_gets_what_it_asks_for_and_no_retrieved_context(ask):
    def bot(messages, conversation_id, vars, tools):
        return json.dumps([len(conversation_id), vars, tools[0]["name"]])

    assert ask({"model": bot}, vars={"plan": "gold"}, tools=[REFUND]).raw == '[36, {"plan": "gold"}, "refund"]'
    assert "leaflet" not in ask({"model": lambda messages: str(messages)}, ODD_HISTORY).raw
