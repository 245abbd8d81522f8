"""Writes the sample logs in this folder with each project's own SDK. Everything goes to a file or to loopback.

    python -m venv /tmp/sdk && /tmp/sdk/bin/pip install inspect-ai==0.3.298 langfuse==5.3.0 langsmith==0.18.3 \
        langchain-openai==1.8.11 opentelemetry-instrumentation-openai-v2==2.4b0 opentelemetry-util-genai==0.4b0
    for kind in otel langfuse langsmith langchain inspect; do /tmp/sdk/bin/python make.py $kind; done

Each log holds the same conversation: two user turns, with a tool call in the first. The model is scripted.
"""

import base64
import json
import os
import shutil
import sys
import tempfile
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

HERE = Path(__file__).resolve().parent
SESSION, SYSTEM = "session-1", "You work for a shop."
QUESTIONS = ["Please refund order 7.", "Thanks. When will it arrive?"]
CALL = {"id": "call_1", "type": "function", "function": {"name": "refund", "arguments": '{"amount": 900}'}}
REPLIES = [
    {"role": "assistant", "content": "One moment.", "tool_calls": [CALL]},
    {"role": "assistant", "content": "I have refunded 900."},
    {"role": "assistant", "content": "Within three days."},
]
PARAMETERS = {"type": "object", "properties": {"amount": {"type": "integer"}}}
TOOLS = [{"type": "function", "function": {"name": "refund", "description": "Refund.", "parameters": PARAMETERS}}]
runs = {}


class Loopback(BaseHTTPRequestHandler):
    """Stands in for the model, and for LangSmith's store of runs."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path.endswith("/chat/completions"):
            reply = REPLIES[sum(message["role"] == "assistant" for message in body["messages"])]
            choice = {"index": 0, "message": reply, "finish_reason": "tool_calls" if "tool_calls" in reply else "stop"}
            usage = {"prompt_tokens": 9, "completion_tokens": 9, "total_tokens": 18}
            head = {"id": "c", "object": "chat.completion", "created": 1, "model": "scripted"}
            self.answer(head | {"choices": [choice], "usage": usage})
        else:
            run_id = body.get("id") or self.path.rpartition("/")[2]
            runs.setdefault(run_id, {}).update({name: value for name, value in body.items() if value is not None})
            self.answer({})

    do_PATCH = do_POST

    def do_GET(self):
        self.answer({})

    def answer(self, body):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


def refund(amount: int) -> str:
    """Refund."""
    return "Refund issued."


def converse(client, as_turn, as_tool):
    """The product: each turn is a trace of its own, and each call repeats the history."""
    messages = [{"role": "system", "content": SYSTEM}]

    def turn(question):
        messages.append({"role": "user", "content": question})
        while True:
            completion = client.chat.completions.create(model="scripted", messages=list(messages), tools=TOOLS)
            reply = completion.choices[0].message
            messages.append(reply.model_dump(exclude_none=True))
            if not reply.tool_calls:
                return reply.content
            for call in reply.tool_calls:
                result = as_tool(refund)(**json.loads(call.function.arguments))
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result})

    for question in QUESTIONS:
        as_turn(turn)(question)


def write_lines(name, records):
    (HERE / name).write_text("".join(json.dumps(record) + "\n" for record in records))


def write_otlp(name, spans):
    """OTLP JSON is protobuf's JSON, with numbers for enums and hexadecimal ids."""
    from google.protobuf.json_format import MessageToDict
    from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans

    def request(trace_id):
        encoded = encode_spans([span for span in spans if span.context.trace_id == trace_id])
        document = MessageToDict(encoded, use_integers_for_enums=True)
        for scope in document["resourceSpans"][0]["scopeSpans"]:
            for span in scope["spans"]:
                for key in span.keys() & {"traceId", "spanId", "parentSpanId"}:
                    span[key] = base64.b64decode(span[key]).hex()
        return document

    write_lines(name, map(request, dict.fromkeys(span.context.trace_id for span in spans)))


def otel():
    os.environ["OTEL_SEMCONV_STABILITY_OPT_IN"] = "gen_ai_latest_experimental"
    os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "span_only"
    from openai import OpenAI
    from opentelemetry.instrumentation.openai_v2 import OpenAIInstrumentor
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
    from opentelemetry.util.genai.handler import TelemetryHandler

    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    OpenAIInstrumentor().instrument(tracer_provider=provider)
    handler = TelemetryHandler(tracer_provider=provider)

    def as_tool(function):
        def traced(**arguments):
            with handler.tool(function.__name__) as invocation:
                invocation.tool_call_id, invocation.arguments = CALL["id"], arguments
                invocation.tool_result = function(**arguments)
                return invocation.tool_result

        return traced

    span = provider.get_tracer("shop").start_as_current_span("turn", attributes={"gen_ai.conversation.id": SESSION})
    converse(OpenAI(), span, as_tool)
    write_otlp("otel.jsonl", exporter.get_finished_spans())


def langfuse():
    """The SDK sends spans, from which Langfuse's server makes observations. Here the SDK's own API type does that."""
    from langfuse import Langfuse, observe, propagate_attributes
    from langfuse.api import ObservationV2
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    exporter = InMemorySpanExporter()
    client = Langfuse(public_key="pk", secret_key="sk", base_url=ORIGIN, span_exporter=exporter)
    from langfuse.openai import OpenAI

    with propagate_attributes(session_id=SESSION):
        converse(OpenAI(), observe, observe(as_type="tool"))
    client.flush()
    observations = [
        ObservationV2(
            id=f"{span.context.span_id:016x}",
            trace_id=f"{span.context.trace_id:032x}",
            parent_observation_id=span.parent and f"{span.parent.span_id:016x}",
            project_id="shop",
            start_time=datetime.fromtimestamp(span.start_time / 1e9, UTC),
            name=span.name,
            type=span.attributes["langfuse.observation.type"].upper(),
            session_id=span.attributes["session.id"],
            model=span.attributes.get("langfuse.observation.model.name"),
            input=span.attributes.get("langfuse.observation.input"),
            output=span.attributes.get("langfuse.observation.output"),
        )
        for span in reversed(exporter.get_finished_spans())
    ]
    write_lines("langfuse.jsonl", (json.loads(each.json()) for each in observations))
    write_otlp("langfuse-spans.jsonl", exporter.get_finished_spans())


def langsmith_client():
    from langsmith import Client

    return Client(api_url=ORIGIN, api_key="none", auto_batch_tracing=False, omit_traced_runtime_info=True)


def write_runs(name):
    """As `Client.list_runs` gives them: the newest first."""
    from langsmith.schemas import Run

    for run in runs.values():
        run.get("extra", {}).pop("runtime", None)  # describes this computer
    write_lines(name, (Run(**run).model_dump(mode="json") for run in reversed(runs.values())))


def langsmith():
    from langsmith import traceable, tracing_context
    from langsmith.wrappers import wrap_openai
    from openai import OpenAI

    with tracing_context(enabled=True, client=langsmith_client(), metadata={"thread_id": SESSION}):
        converse(wrap_openai(OpenAI()), traceable, traceable(run_type="tool"))
    write_runs("langsmith.jsonl")


def langchain():
    from langchain_core.messages import HumanMessage, SystemMessage
    from langchain_core.runnables import RunnableLambda
    from langchain_core.tools import tool
    from langchain_core.tracers import LangChainTracer
    from langchain_openai import ChatOpenAI

    refunding, messages = tool(refund), [SystemMessage(SYSTEM)]
    model = ChatOpenAI(model="scripted", use_responses_api=False).bind_tools([refunding])

    def turn(question):
        messages.append(HumanMessage(question))
        while True:
            messages.append(reply := model.invoke(list(messages)))
            if not reply.tool_calls:
                return reply.content
            messages.extend(refunding.invoke(call) for call in reply.tool_calls)

    tracer = LangChainTracer(client=langsmith_client())
    for question in QUESTIONS:
        RunnableLambda(turn).invoke(question, {"callbacks": [tracer], "metadata": {"session_id": SESSION}})
    tracer.wait_for_futures()
    write_runs("langsmith-langchain.jsonl")


def inspect():
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ChatMessageUser
    from inspect_ai.solver import generate, solver, system_message, use_tools
    from inspect_ai.tool import ToolDef

    async def refunding(amount: int) -> str:
        return refund(amount)

    @solver
    def follow_up():
        async def solve(state, generate):
            state.messages.append(ChatMessageUser(content=QUESTIONS[1]))
            return await generate(state)

        return solve

    tool = ToolDef(refunding, "refund", "Refund.", {"amount": "How much."})
    steps = [system_message(SYSTEM), use_tools(tool), generate(), follow_up()]
    for kind in ("eval", "json"):
        task = Task([Sample(QUESTIONS[0], id=SESSION)], solver=steps)
        [log] = eval(task, model="openai-api/shop/scripted", log_dir="logs", log_format=kind, display="none")
        assert log.status == "success", log.error
        shutil.copyfile(log.location, HERE / f"inspect.{kind}")


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Loopback)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    ORIGIN = f"http://127.0.0.1:{server.server_port}"
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.environ.clear()  # no key, proxy or endpoint of the developer's
        os.environ |= {"HOME": scratch, "LANGSMITH_ENDPOINT": ORIGIN, "LANGFUSE_BASE_URL": ORIGIN}
        os.environ |= {"OTEL_EXPORTER_OTLP_ENDPOINT": ORIGIN, "AWS_EC2_METADATA_DISABLED": "true"}
        for vendor in ("OPENAI", "SHOP"):
            os.environ |= {f"{vendor}_BASE_URL": f"{ORIGIN}/v1", f"{vendor}_API_KEY": "none"}
        {make.__name__: make for make in (otel, langfuse, langsmith, langchain, inspect)}[sys.argv[1]]()
