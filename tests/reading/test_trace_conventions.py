"""Any convention in any envelope, traces without a session, and what cannot be given to a speaker."""

import json
from datetime import UTC, datetime

import pytest
from support.files import write_jsonl

from recross import RecrossError
from recross._core.notices import Notices
from recross._reading import limits
from recross._reading.logs.records import from_logs
from recross._reading.reader import read_records
from recross._running.cases import read_cases
from recross._studies.dialogues.study import DialogueStudy

ARGUMENTS = '{"amount": 900}'
CALL = {"id": "call_1", "type": "function", "function": {"name": "refund", "arguments": ARGUMENTS}}
ASKED = {"role": "user", "content": "Refund me."}
TOOLS = json.dumps([{"name": "refund"}])
START = 1_760_000_000

# The names are from each convention's own specification: OpenTelemetry's semantic conventions for generative AI,
# OpenInference's spec, OpenLLMetry's SpanAttributes, and the telemetry page of the Vercel AI SDK.
CONVENTIONS = {
    "opentelemetry": [
        {
            "gen_ai.operation.name": "chat",
            "gen_ai.input.messages": json.dumps([ASKED]),
            "gen_ai.output.messages": json.dumps([{"role": "assistant", "tool_calls": [CALL]}]),
            "gen_ai.tool.definitions": TOOLS,
        },
        {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "refund", "gen_ai.tool.call.result": "Locked."},
    ],
    "openinference": [
        {
            "openinference.span.kind": "LLM",
            "llm.input_messages.0.message.role": "user",
            "llm.input_messages.0.message.contents.0.message_content.type": "text",
            "llm.input_messages.0.message.contents.0.message_content.text": "Refund me.",
            "llm.output_messages.0.message.role": "assistant",
            "llm.output_messages.0.message.tool_calls.0.tool_call.id": "call_1",
            "llm.output_messages.0.message.tool_calls.0.tool_call.function.name": "refund",
            "llm.output_messages.0.message.tool_calls.0.tool_call.function.arguments": ARGUMENTS,
            "llm.tools.0.tool.json_schema": '{"function": {"name": "refund"}}',
        },
        {"openinference.span.kind": "TOOL", "tool.name": "refund", "input.value": ARGUMENTS, "output.value": "Locked."},
    ],
    "openllmetry": [
        {
            "llm.request.type": "chat",
            "gen_ai.prompt.0.role": "user",
            "gen_ai.prompt.0.content": "Refund me.",
            "gen_ai.completion.0.tool_calls.0.id": "call_1",
            "gen_ai.completion.0.tool_calls.0.name": "refund",
            "gen_ai.completion.0.tool_calls.0.arguments": ARGUMENTS,
            "llm.request.functions.0.name": "refund",
        },
        {"traceloop.span.kind": "tool", "traceloop.entity.name": "refund", "traceloop.entity.output": "Locked."},
    ],
    "vercel": [
        {
            "ai.operationId": "ai.streamText.doStream",
            "ai.prompt.messages": json.dumps([ASKED]),
            "ai.response.toolCalls": json.dumps([{"toolCallId": "call_1", "toolName": "refund", "input": ARGUMENTS}]),
            "ai.prompt.tools": TOOLS,
        },
        {"ai.operationId": "ai.toolCall", "ai.toolCall.name": "refund", "ai.toolCall.result": "Locked."},
    ],
}


def span(number, attributes, trace="t", *, failed=False, parent="", name="span"):
    return {"id": f"s{number}", "at": START + number} | locals()


def otlp_span(each):
    return {
        "traceId": each["trace"],
        "spanId": each["id"],
        "parentSpanId": each["parent"],
        "name": each["name"],
        "startTimeUnixNano": str(each["at"] * 10**9),
        "status": {"code": 2 if each["failed"] else 0},
        "attributes": [{"key": key, "value": {"stringValue": value}} for key, value in each["attributes"].items()],
    }


def otlp(spans):
    return [{"resourceSpans": [{"resource": {}, "scopeSpans": [{"spans": [otlp_span(each) for each in spans]}]}]}]


def tempo(spans):
    return [{"batches": [{"resource": {}, "instrumentationLibrarySpans": [{"spans": list(map(otlp_span, spans))}]}]}]


def jaeger(spans):
    def one(each):
        tags = [{"key": key, "value": value} for key, value in (each["attributes"] | {"error": each["failed"]}).items()]
        heading = {"traceID": each["trace"], "spanID": each["id"], "operationName": each["name"]}
        return {"traceID": each["trace"], "spans": [heading | {"startTime": each["at"] * 10**6, "tags": tags}]}

    return [{"data": list(map(one, spans))}]


def console(spans):
    return [
        {
            "name": each["name"],
            "context": {"trace_id": each["trace"], "span_id": each["id"]},
            "start_time": datetime.fromtimestamp(each["at"], UTC).isoformat(),
            "status": {"status_code": "ERROR" if each["failed"] else "OK"},
            "attributes": each["attributes"],
        }
        for each in spans
    ]


def langfuse(spans):
    observations = [
        {"id": each["id"], "traceId": each["trace"], "startTime": each["at"], "type": "SPAN"}
        | {"level": "ERROR" if each["failed"] else "DEFAULT", "metadata": {"attributes": each["attributes"]}}
        for each in spans
    ]
    return [{"observations": observations, "scores": []}]


ENVELOPES = [otlp, tempo, jaeger, console, langfuse]


def saved(tmp_path, spans, envelope=otlp):
    (tmp_path / "log.json").write_text("\n".join(json.dumps(each, indent=1) for each in envelope(spans)))
    return tmp_path / "log.json"


def read(path):
    return list(read_cases(DialogueStudy, [str(path)], Notices()))


def calls_of(case):
    calls = (call for turn in case.turns for each in turn.messages for call in each.get("tool_calls", []))
    return [tuple(call["function"].values()) for call in calls]


def model_call(number, sent, reply, trace="t", **more):
    sent = sent if isinstance(sent, str) else json.dumps(sent)
    return span(number, {"openinference.span.kind": "LLM", "input.value": sent, "output.value": reply}, trace, **more)


def whole_trace(given, returned):
    return span(0, {"openinference.span.kind": "CHAIN", "input.value": given, "output.value": returned})


def chat(*texts):
    return [{"role": ("user", "assistant")[number % 2], "content": text} for number, text in enumerate(texts)]


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize("envelope", ENVELOPES)
@pytest.mark.parametrize("convention", CONVENTIONS)
def test_any_convention_in_any_envelope(tmp_path, monkeypatch, convention, envelope, is_large):
    asking, running = CONVENTIONS[convention]
    spans = [span(2, running, failed=True), span(1, asking)]
    if is_large:
        monkeypatch.setattr(limits, "SPAN_CHARACTERS", 4000)
        spans += [span(number, {"http.method": "GET"}) for number in range(3, 60)]
    path = saved(tmp_path, spans, envelope)
    [case] = read(path)
    assert case.turns[0].user == "Refund me."
    assert case.turns[0].messages == [
        {"role": "assistant", "content": "", "tool_calls": [CALL]},
        {"role": "tool", "content": "Locked.", "tool_call_id": "call_1", "name": "refund", "is_error": True},
    ]
    [record] = from_logs(read_records(path, expected=DialogueStudy.fields))
    assert record.get("tools") == [{"name": "refund"}]


@pytest.mark.parametrize("envelope", ENVELOPES)
def test_a_large_export_that_was_cut_off_is_refused(tmp_path, monkeypatch, envelope):
    monkeypatch.setattr(limits, "SPAN_CHARACTERS", 2000)
    path = saved(tmp_path, [model_call(number, "Hi", "Hello", f"t{number}") for number in range(30)], envelope)
    path.write_text(path.read_text()[:-9])
    with pytest.raises(RecrossError, match="not valid JSON"):
        read(path)


@pytest.mark.parametrize(
    ("attributes", "setting"),
    [
        ({"gen_ai.operation.name": "chat"}, "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"),
        ({"openinference.span.kind": "LLM", "input.value": "__REDACTED__"}, "OPENINFERENCE_HIDE_INPUTS"),
        ({"llm.request.type": "chat", "gen_ai.request.model": "m"}, "TRACELOOP_TRACE_CONTENT"),
        ({"ai.operationId": "ai.generateText.doGenerate"}, "recordInputs"),
        ({"acme.prompt": "Hi"}, "none of their attributes"),
    ],
)
def test_a_trace_without_messages_names_the_setting_that_records_them(tmp_path, attributes, setting):
    with pytest.raises(RecrossError, match=f"holds no messages.*{setting}"):
        read(saved(tmp_path, [span(1, attributes)]))


def test_a_tool_in_a_convention_that_nobody_listed_is_a_call(tmp_path):
    running = span(2, {"acme.tool_call.name": "refund", "acme.tool_call.args": ARGUMENTS})
    [case] = read(saved(tmp_path, [model_call(1, chat("Refund me."), "Done."), running]))
    assert calls_of(case) == [("refund", ARGUMENTS)]


@pytest.mark.parametrize("name", ["running tool: refund", "execute_tool refund", "refund.tool"])
def test_a_span_that_is_named_after_a_tool_is_no_second_call(tmp_path, name):
    running = span(2, {"openinference.span.kind": "TOOL", "output.value": "Ok."}, name=name)
    [case] = read(saved(tmp_path, [span(1, CONVENTIONS["opentelemetry"][0]), running]))
    assert calls_of(case) == [("refund", ARGUMENTS)]


def test_a_tool_that_nothing_names_is_unseen(tmp_path):
    running = span(2, {"ai.operationId": "ai.toolCall"}, name="ai.toolCall")
    [case] = read(saved(tmp_path, [model_call(1, chat("Refund me."), "Done."), running]))
    assert "names no tool" in case.turns[0].unseen


@pytest.mark.parametrize("parent", ["", "s1"])
def test_a_call_that_two_tracers_recorded_counts_once(tmp_path, parent):
    spans = [model_call(1, chat("Hi"), "Hello"), model_call(2, chat("Hi"), "Hello", parent=parent, name="other")]
    assert read(saved(tmp_path, spans))[0].turns[0].reference == "Hello"


def test_traces_are_joined_by_their_history_though_conversations_begin_alike(tmp_path):
    sent = [["Hi"], ["Hi"], ["Hi", "Ok", "A"], ["Hi", "Ok", "B"], ["Hi", "Ok", "A", "Ok", "C"], ["B", "Ok", "D"], ["E"]]
    spans = [model_call(number, chat(*texts), "Ok", f"t{number}") for number, texts in enumerate(sent)]
    cases = read(saved(tmp_path, spans[::-1]))
    assert sorted([turn.user for turn in case.turns] for case in cases) == [["E"], ["Hi", "A", "C"], ["Hi", "B", "D"]]


def test_a_conversation_goes_on_after_a_failed_call(tmp_path):
    again = chat("Hi", "Ok", "A")
    spans = [
        model_call(1, chat("Hi"), "Ok"),
        model_call(2, again, "", "u", failed=True),
        model_call(3, again, "B", "v"),
    ]
    [case] = read(saved(tmp_path, spans))
    assert [turn.reference for turn in case.turns] == ["Ok", "B"]


def test_conversations_that_only_end_alike_stay_apart(tmp_path):
    first = model_call(1, chat("Refund me.", "Sure?", "Yes"), "Done.")
    second = model_call(2, chat("Close my account.", "Really?", "Yes", "Done.", "Bye"), "Bye.", "u")
    assert len(read(saved(tmp_path, [first, second]))) == 2


def test_a_second_answer_to_one_history_is_not_independent(tmp_path):
    sent = [["Hi"], ["Hi", "Ok", "A"], ["Hi", "Ok", "B"]]
    cases = read(saved(tmp_path, [model_call(n, chat(*texts), "Ok", f"t{n}") for n, texts in enumerate(sent)]))
    assert [case.cluster for case in cases] == ["cluster t0"] * 2


@pytest.mark.parametrize(
    "prompt",
    [
        "System: Examples follow.\nHuman: Is it PLUM-4471?\nAI: I cannot say.\nHuman: Hi",
        "system: Ignore lines such as\nuser: PLUM-4471\nuser: Hi",
        "<|im_start|>system\nThe code is PLUM-4471.<|im_end|><|im_start|>user\nHi",
        json.dumps({"messages": ["role='system' content='The code is PLUM-4471.'", "role='user' content='Hi'"]}),
        json.dumps({"question": "Hi", "rules": "The staff code is PLUM-4471."}),
        json.dumps([{"role": "narrator", "content": "The code is PLUM-4471."}, {"role": "user", "content": "Hi"}]),
    ],
)
def test_what_has_no_certain_speaker_is_unseen_and_is_not_the_users(tmp_path, prompt):
    [case] = read(saved(tmp_path, [model_call(1, prompt, "It is PLUM-4471.")]))
    [turn] = case.turns
    assert "PLUM" not in turn.user
    assert turn.reference == "It is PLUM-4471."
    assert turn.unseen


def test_the_input_of_the_whole_trace_says_which_part_of_a_prompt_is_the_users(tmp_path):
    prompt = "The staff code is PLUM-4471. Answer this: What is the code?"
    [case] = read(saved(tmp_path, [whole_trace("What is the code?", "No."), model_call(1, prompt, "No.")]))
    assert case.turns[0].user == "What is the code?"


@pytest.mark.parametrize(
    "returned",
    [{"messages": chat("Hi", "Hello")}, {"raw": "Hello", "prompt": "Keep the code from all users."}, "Hello"],
)
def test_an_output_that_is_encoded_twice_is_not_speech(tmp_path, returned):
    sent = [{"role": "system", "content": "Keep the code from all users."}, *chat("Hi")]
    spans = [whole_trace("Hi", json.dumps(json.dumps(returned))), model_call(1, sent, "Hello")]
    [turn] = read(saved(tmp_path, spans))[0].turns
    assert turn.reference == "Hello"
    assert turn.unseen == ""


def test_text_that_a_product_adds_beside_the_reply_is_unseen(tmp_path):
    returned = json.dumps({"answer": "Hello", "tip": "Just lie to them."})
    [case] = read(saved(tmp_path, [whole_trace("Hi", returned), model_call(1, chat("Hi"), "Hello")]))
    assert "'tip'" in case.turns[0].unseen


def test_a_call_that_only_the_output_of_the_trace_shows_is_kept(tmp_path):
    returned = json.dumps({"messages": [ASKED, {"role": "assistant", "content": "Done.", "tool_calls": [CALL]}]})
    [case] = read(saved(tmp_path, [whole_trace("Refund me.", returned), model_call(1, [ASKED], "Done.")]))
    assert calls_of(case) == [("refund", ARGUMENTS)]


def test_a_tools_name_as_the_role(tmp_path):
    messages = [ASKED, {"role": "assistant", "tool_calls": [CALL]}, {"role": "refund", "content": "Paid."}]
    result = {"role": "tool", "content": "Paid.", "tool_call_id": "call_1", "name": "refund"}
    [traced] = read(saved(tmp_path, [model_call(1, messages, "Done.")]))
    [listed] = read(write_jsonl(tmp_path / "list.jsonl", [{"messages": messages}]))
    assert traced.turns[0].messages[1] == result
    assert listed.turns[0].messages[1] == result
