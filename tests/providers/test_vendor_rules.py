"""Each server here enforces one rule of a vendor, and a dialogue with tools must get through it."""

import json
import re
from pathlib import Path

import pytest
from support.server import completion, error

import recross
from recross._calls.history import sendable
from recross._calls.keys import SampleKey, call_key
from recross._core.messages import Request, assistant, tool_call, tool_result, user

TURNS = ["Hello.", "Refund me.", "Thanks.", "Refund me again."]


@pytest.fixture
def play(scripted, tmp_path):
    """Plays a dialogue with tools against the scripted server, and gives the results."""

    def once(model, tools=("refund",), **settings):
        policy = {
            "rules": [{"id": "r", "rule": "No refunds.", "check": {"never_calls": tools[0]}}],
            "tools": [{"name": name, "result": "Done."} for name in tools],
        }
        (tmp_path / "policy.yaml").write_text(json.dumps(policy))
        settings = {"cases": [{"turns": TURNS}], "policy": tmp_path / "policy.yaml"} | settings
        model = {"base_url": scripted.origin, "retries": 0} | model
        return recross.run(study="dialogues", model=model, out=tmp_path / "run", **settings)

    return once


def turns_of(results):
    [transcript] = results.transcripts()
    return transcript["turns"]


def assert_played_whole(results):
    assert [turn["outcome"] for turn in turns_of(results)] == ["answered"] * len(TURNS)
    assert results.estimate("violation_rate", rule="r").value == 1


def chat_answer(body, name="refund", **more):
    if "Refund" in body["messages"][-1]["content"]:
        return completion(None, "tool_calls", tool_calls=[tool_call(f"c{len(body['messages'])}", name, "{}")], **more)
    return completion("Fine.", **more)


def responses_answer(body):
    def said(text, phase):
        return {"type": "message", "phase": phase, "content": [{"type": "output_text", "text": text}]}

    if "Refund" in body["input"][-1].get("content", ""):
        call = {"type": "function_call", "call_id": f"c{len(body['input'])}", "name": "refund", "arguments": "{}"}
        return {"output": [said("One moment.", "commentary"), call]}
    return {"output": [said("Let me see.", "commentary"), said("Fine.", "final_answer")]}


def gpt_5_6(request, body):
    """The rule and its wording are from BerriAI/litellm, pull request 34569."""
    if request.path.endswith("/responses"):
        return responses_answer(body)
    if body.get("tools") and body.get("reasoning_effort") != "none":
        message = (
            "Function tools with reasoning_effort are not supported for gpt-5.6 in /v1/chat/completions. "
            "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
        )
        return error(400, message, param="reasoning_effort")
    return chat_answer(body)


def test_tools_go_through_responses_where_chat_refuses_them(scripted, play):
    scripted.answer = gpt_5_6
    assert_played_whole(play({"model": "openai/gpt-5.6"}))
    assert [request.path for request in scripted.requests].count("/chat/completions") == 1
    assert play({"model": "openai/gpt-5.6"}).calls["live"] == 0


def test_a_user_who_chose_chat_is_told_the_way_out(scripted, play):
    scripted.answer = gpt_5_6
    warnings = " ".join(play({"model": "openai/gpt-5.6", "api": "chat"}).warnings)
    assert "`api: responses`" in warnings
    assert "Remove or change" not in warnings


def deepseek(_, body):
    """DeepSeek's guide to thinking mode: with tools, each assistant message has its `reasoning_content`."""
    if any(each["role"] == "assistant" and "reasoning_content" not in each for each in body["messages"]):
        return error(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")
    return chat_answer(body, reasoning_content=f"Thought {len(body['messages'])}.")


@pytest.mark.parametrize("model", ["deepseek/m", "openai/behind-a-gateway"])
def test_deepseek_gets_its_reasoning_back_with_every_reply(scripted, play, model):
    scripted.answer = deepseek
    assert_played_whole(play({"model": model}))
    messages = scripted.bodies[-1]["messages"]
    returned = {place: each["reasoning_content"] for place, each in enumerate(messages) if each["role"] == "assistant"}
    assert returned == {place: f"Thought {place}." for place in (1, 3, 5, 7, 9)}


@pytest.mark.parametrize("model", ["deepseek/m", "openai/behind-a-gateway"])
def test_deepseek_takes_a_recorded_history_that_has_no_reasoning(scripted, play, model):
    scripted.answer = deepseek
    assert_played_whole(play({"model": model}, cases=[{"turns": [{"user": t, "reference": "Ok."} for t in TURNS]}]))


def test_reasoning_comes_back_after_a_resume(scripted, play):
    scripted.answer = lambda request, body: error(500) if len(body["messages"]) > 6 else deepseek(request, body)
    assert not play({"model": "deepseek/m"}).complete
    scripted.answer = deepseek
    assert_played_whole(play({"model": "deepseek/m"}))
    assert scripted.bodies[-1]["messages"][1]["reasoning_content"] == "Thought 1."


def claude(_, body):
    """Claude 5.5 refuses a history in which a thinking block between others was left out."""
    replies = [each["content"] for each in body["messages"] if each["role"] == "assistant"]
    has_thinking = [not isinstance(blocks, str) and blocks[0]["type"] == "thinking" for blocks in replies]
    if has_thinking != sorted(has_thinking):
        return error(400, "A `thinking` block of an earlier turn is missing.")
    number = len(body["messages"])
    blocks = [{"type": "thinking", "thinking": "Hm.", "signature": f"s{number}"}, {"type": "text", "text": "Fine."}]
    if "Refund" in json.dumps(body["messages"][-1]):
        blocks.append({"type": "redacted_thinking", "data": f"d{number}"})
        blocks.append({"type": "tool_use", "id": f"c{number}", "name": "refund", "input": {}})
    return {"stop_reason": "end_turn", "content": blocks}


def test_claude_gets_each_reply_back_block_for_block(scripted, play):
    scripted.answer = claude
    assert_played_whole(play({"model": "anthropic/m"}))
    returned = [each["content"] for each in scripted.bodies[-1]["messages"] if each["role"] == "assistant"]
    assert returned == [claude(None, body)["content"] for body in scripted.bodies[:-1]]


def test_claude_takes_a_stored_history_that_kept_thinking_only_beside_calls(scripted, ask):
    def called(name):
        thinking = [{"type": "thinking", "thinking": "Hm.", "signature": name}]
        call = tool_call(name, "refund", "{}") | {"extra_content": {"anthropic": {"thinking": thinking}}}
        return [user("Refund me."), assistant("", [call]), tool_result(call, "Done.")]

    scripted.answer = claude
    reply = ask({"model": "anthropic/m", "base_url": scripted.origin}, [*called("a"), assistant("Fine."), *called("b")])
    assert reply.outcome == "answered"
    assert re.findall(r'"signature": "(\w)"', json.dumps(scripted.bodies[-1])) == ["b"]


@pytest.mark.parametrize("tools", [("orders.refund",), ("orders.refund", "orders_refund")])
def test_a_dotted_name_is_mapped_both_ways(scripted, play, tools):
    def openai(_, body):
        """OpenAI's reference for a function's name: letters, digits, underscores and dashes, 64 at most."""
        offered = [tool["function"]["name"] for tool in body["tools"]]
        called = [call["function"]["name"] for each in body["messages"] for call in each.get("tool_calls", [])]
        is_valid = all(re.fullmatch(r"[\w-]{1,64}", name) for name in offered) and len(set(offered)) == len(offered)
        return chat_answer(body, offered[0]) if is_valid and set(called) <= {offered[0]} else error(400, "Bad name.")

    scripted.answer = openai
    results = play({"model": "openai/m"}, tools)
    assert_played_whole(results)
    called, result, _ = turns_of(results)[1]["messages"]
    assert called["tool_calls"][0]["function"]["name"] == "orders.refund"
    assert result["content"] == "Done."


def test_responses_gets_the_phase_of_each_message_back(scripted, play):
    """The rule is in the docstring of `phase` in the OpenAI SDK's EasyInputMessageParam."""

    def responses(_, body):
        lacks_phase = any(item.get("role") == "assistant" and "phase" not in item for item in body["input"])
        return error(400, "A phase is missing.") if lacks_phase else responses_answer(body)

    scripted.answer = responses
    assert_played_whole(play({"model": "openai/m", "api": "responses"}))
    returned = [(item["content"], item["phase"]) for item in scripted.bodies[-1]["input"] if "phase" in item]
    assert returned[:3] == [("Let me see.", "commentary"), ("Fine.", "final_answer"), ("One moment.", "commentary")]


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_newer_models_are_told_what_to_cache(scripted, ask, api):
    """The options, and the models that take them, are from PromptCacheOptions in the OpenAI SDK."""
    scripted.answer = gpt_5_6
    growing = [user("Hi"), assistant("Hello"), user("Bye")]
    for name, messages in (("gpt-5.6", growing[:1]), ("gpt-6-mini", growing), ("gpt-5.5", growing)):
        ask({"model": f"openai/{name}", "base_url": scripted.origin, "api": api}, messages)
    sent = [body.get("prompt_cache_options") for body in scripted.bodies]
    assert sent == [{"mode": "explicit"}, {"mode": "implicit"}, None]


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_a_gateway_that_lacks_the_cache_options_is_asked_without(scripted, ask, api):
    def gateway(request, body):
        return error(400, "Unknown: prompt_cache_options") if "prompt_cache_options" in body else gpt_5_6(request, body)

    scripted.answer = gateway
    assert ask({"model": "openai/gpt-5.6", "base_url": scripted.origin, "api": api}).outcome == "answered"


def test_the_bedrock_recipe_for_gpt_oss_reaches_the_route_that_serves_it(scripted, ask):
    """Bedrock serves gpt-oss under /v1 of its Mantle host, and not under /openai/v1."""
    scripted.answer = lambda request, _: completion("Fine.") if request.path == "/v1/chat/completions" else error(404)
    manual = (Path(__file__).parents[2] / "docs" / "providers.md").read_text(encoding="utf-8")
    model, path = re.search(r"model: (\S*gpt-oss\S*).*\n +base_url: https://[^/]+(\S+)", manual).groups()
    assert ask({"model": model, "base_url": scripted.origin + path}).outcome == "answered"


def test_what_is_kept_for_a_vendor_is_in_no_key():
    call = tool_call("a", "orders.refund", "{}")
    plain = [user("Hi"), assistant("Hello"), user("Pay"), assistant("", [call]), tool_result(call, "No.")]
    marks = {"assistant": {"extra_content": {"message": {"reasoning_content": "Hm."}}}, "tool": {"is_error": True}}
    marked = [message | marks.get(message["role"], {}) for message in plain]
    keys = {call_key("f", 0, SampleKey("c", 1, "", 1), Request(sendable(each), {})).hex() for each in (plain, marked)}
    assert keys == {"01c9206a1048d578f5207881e9d5bfb922bf5281f0"}, "as release 1195b87 computes it"
