"""The steps of one trace: its spans read as model calls and tool calls, with each thing that happened there once."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from recross._reading.logs.listed_messages import tool_names
from recross._reading.logs.payloads import Payload, decoded, is_empty, read_request, read_response, system_message
from recross._reading.logs.spans import Kind, Span
from recross._reading.messages.parts import Fields, written_out
from recross._reading.omissions import LeftOut
from recross._reading.record import Record

# What instrumentations put around a tool's name, to name its span.
_AROUND_A_TOOL = re.compile(r"^(?:ai\.toolCall ?|execute_tool ?|running tool: |[Tt]ool[:.] ?|Function: )|\.tool$")


@dataclass(slots=True)
class Step:
    place: Record
    """Where it stands in its file, without its data."""
    span: Span
    kind: Kind
    request: Payload = field(default_factory=Payload)
    response: Payload = field(default_factory=Payload)
    tool: str = ""
    call_id: str = ""
    arguments: str = ""
    """Empty, and so not JSON, where the log does not have them: no check can then pass on a guess."""
    inner_arguments: list[str] = field(default_factory=list)
    """Those of the further spans of this same call."""
    result: str = ""
    failed: bool = False

    @property
    def has_messages(self) -> bool:
        return any(message.role != "system" for message in (*self.request.messages, *self.response.messages))


@dataclass
class Trace:
    steps: list[Step]
    """In the order in which they began."""
    outer: Step | None
    """The input and output of the whole trace."""
    offered: list[str]

    @property
    def model_calls(self) -> list[Step]:
        return [step for step in self.steps if step.kind == "model"]


def read_trace(spans: Sequence[tuple[Record, Span]]) -> Trace:
    by_id = {span.id: span for _, span in spans if span.id}
    ordered = sorted(spans, key=lambda each: (each[1].started, _kind(each[1]) != "other", len(_above(each[1], by_id))))
    steps = [Step(place, span, _kind(span), failed=span.failed) for place, span in ordered]
    for step in steps:
        if step.kind == "model":
            _read_messages(step)
        elif step.kind in ("tool", "retrieval"):
            _read_action(step)
    offered = [name for step in steps for name in (*tool_names(step.span.content.offered), *step.request.offered)]
    _keep_one_of_nested_calls(steps, by_id)
    outer = _outer(steps)
    acting = [step for step in steps if step is outer or step.kind in ("model", "tool", "retrieval")]
    return Trace(_without_repeated_tools(acting, by_id), outer, list(dict.fromkeys(offered)))


def _kind(span: Span) -> Kind:
    content = span.content
    return "tool" if content.tool and content.kind in (None, "other") else content.kind or "other"


def _above(span: Span, by_id: dict[str, Span]) -> list[Span]:
    """The spans that hold this one, the nearest first."""
    found: list[Span] = []
    while span.parent in by_id and len(found) < min(len(by_id), 100):  # a damaged file may hold a circle
        span = by_id[span.parent]
        found.append(span)
    return found


def _read_messages(step: Step) -> None:
    content = step.span.content

    def readings(read: Callable[..., Payload], values: list[Any]) -> list[Payload]:
        recorded = [value for value in values if value != "null"]  # a function that returned nothing
        return [read(step.place, value, of_model=step.kind == "model") for value in recorded] or [Payload()]

    requests = readings(read_request, content.inputs)
    step.request = max(requests, key=lambda each: each.merit)
    step.response = max(readings(read_response, content.outputs), key=lambda each: each.merit)
    step.request.offered = [name for each in requests for name in each.offered]
    system = system_message(content.system)
    if not system and not any(message.role == "system" for message in step.request.messages):
        system = [message for each in requests for message in each.messages if message.role == "system"][:1]
    step.request.messages[:0] = [message for message in system if message not in step.request.messages]


def _outer(steps: list[Step]) -> Step | None:
    outer = None
    for step in steps:
        if step.kind != "other" or not (step.span.content.inputs or step.span.content.outputs):
            continue
        if outer is None:
            _read_messages(step)
            outer = step if step.has_messages else None
        else:
            step.place.leave_out(LeftOut.SECTION, "steps of a trace that are no model call, tool or retrieval")
    return outer


def _keep_one_of_nested_calls(steps: list[Step], by_id: dict[str, Span]) -> None:
    """A framework and the SDK below it may both record a model's call. The inner record is read, unless it is worse."""
    calls = {step.span.id: step for step in steps if step.kind == "model"}
    inside: dict[str, list[Step]] = {}
    for step in calls.values():
        for span in _above(step.span, by_id):
            if _kind(span) == "tool":  # a sub-agent's calls are its own
                break
            if span.id in calls:
                inside.setdefault(span.id, []).append(step)
    for holder in reversed(calls.values()):
        inner = [step for step in inside.get(holder.span.id, ()) if step.kind == "model"]
        recorded = [step for step in inner if step.has_messages]
        if len(recorded) > 1 or (recorded and not _is_worse(recorded[0], holder)):
            holder.kind = "ignored" if holder.span.parent in by_id else "other"
        elif holder.has_messages:
            for step in inner:
                step.kind = "ignored"


def _is_worse(inner: Step, holder: Step) -> bool:
    says_less = inner.request.merit[0] < holder.request.merit[0] or inner.response.merit < holder.response.merit
    return says_less and bool(holder.response.messages)


def _read_action(step: Step) -> None:
    content = step.span.content
    step.tool = content.tool or _AROUND_A_TOOL.sub("", step.span.name)
    step.call_id = content.call_id
    given = [_arguments(value) for value in content.inputs]
    step.arguments = next((each for each in given if each not in ("", "{}")), next(iter(given), ""))
    output = next((value for value in content.outputs if not is_empty(decoded(value))), None)
    inner = decoded(output, texts_too=True)
    if isinstance(inner, dict) and "output" in inner and inner.keys() <= {"output", "kwargs"}:
        inner = output = inner["output"]
    if isinstance(inner, dict) and "lc" in inner:
        inner = inner.get("kwargs")
    if isinstance(inner, dict) and inner.keys() >= {"content", "tool_call_id"}:  # LangChain's ToolMessage
        step.call_id = step.call_id or Fields.of(inner).text("tool_call_id")
        step.failed = step.failed or inner.get("status") == "error"
        output = inner["content"]
    elif isinstance(inner, dict):
        step.failed = step.failed or inner.get("isError") is True
    step.result = "" if output is None else written_out(output)


def _arguments(given: Any) -> str:
    """The arguments of a tool, without what tracers wrap them in."""
    arguments = decoded(given)
    if not isinstance(arguments, dict):
        return written_out(arguments)
    if isinstance(arguments.get("args"), list) and isinstance(
        arguments.get("kwargs"), dict
    ):  # a decorator's: those given by position have no names
        return "" if arguments["args"] else written_out(arguments["kwargs"])
    if "input_str" in arguments:  # OpenLLMetry's
        return written_out(arguments.get("inputs") or decoded(arguments["input_str"]))
    if arguments.keys() == {"input"} and isinstance(decoded(arguments["input"]), dict):
        return written_out(decoded(arguments["input"]))
    return written_out(arguments)


def _without_repeated_tools(steps: list[Step], by_id: dict[str, Span]) -> list[Step]:
    """One call of a tool can have a span inside a span, or a span for each piece of news about it."""
    kept: list[Step] = []
    for step in steps:
        above = _above(step.span, by_id) if step.kind == "tool" else []
        if not step.span.content.tool and above and _is_a_mention(above[0]):
            step.tool = above[0].content.tool
        earlier = kept[-1] if kept else None
        if earlier and earlier.kind == step.kind == "tool" and _is_same_call(earlier, step, above):
            earlier.call_id = earlier.call_id or step.call_id
            earlier.arguments = earlier.arguments or step.arguments
            earlier.inner_arguments.append(step.arguments)
            earlier.result = earlier.result or step.result
            earlier.failed = earlier.failed or step.failed
        else:
            kept.append(step)
    return kept


def _is_a_mention(span: Span) -> bool:
    """The span names a tool, and says that it is of another kind."""
    return bool(span.content.tool) and span.content.kind == "other"


def _is_same_call(earlier: Step, step: Step, above: list[Span]) -> bool:
    if earlier.tool != step.tool:
        return False
    if any(span is earlier.span for span in above):
        return True
    if not _is_a_mention(earlier.span) or earlier.call_id != step.call_id:
        return False
    has_other_result = bool(earlier.result and step.result) and earlier.result != step.result
    return not has_other_result and not _differ(decoded(earlier.arguments), decoded(step.arguments))


def _differ(arguments: Any, others: Any) -> bool:
    """One record of a call may lack its arguments, or have their defaults filled in."""
    if isinstance(arguments, dict) and isinstance(others, dict):
        return any(arguments[name] != others[name] for name in arguments.keys() & others.keys())
    return bool(arguments and others and arguments != others)
