"""A tool call or a tool's result, in any shape. What looks like a call never vanishes or loses its arguments."""

import re
from collections.abc import Iterator
from typing import Any

from recross._core.text import fold, well_formed
from recross._reading.cells import unpacked
from recross._reading.messages.parts import Call, Fields, Part, Result, Unseen, written_out
from recross._reading.record import field_name

NOT_REPORTED = "(not reported)"
"""Stands for the arguments of a call whose source does not give them."""
CALL_ID = ("tool_call_id", "tool_use_id", "call_id", "toolcallid", "tooluseid")
TOOL_NAME = ("name", "tool_name", "toolname", "function", "tool", "function_name")
ARGUMENTS = ("arguments", "args", "input", "parameters", "kwargs", "params", "tool_input")
OUTPUT = ("output", "result", "response", "content", "observation")

_WRAPPERS = ("function", "custom", "toolinvocation", "server_tool_call", "functioncall", "tooluse")
_OMIT_EMPTY_ARGUMENTS = {"function", "functioncall"}
_LIST_OF_CALLS = re.compile(r"(tool|function|sub)_?(calls|invocations|uses)$|^calls$|^function_?call$")
_ABOUT_ARGUMENTS = re.compile("arg|param|input")
# What tracers and SDKs note beside a call. Any other field may be its arguments.
_NOTES = re.compile(
    r"(^|_)(id|type|kind|index|status|state|time|timestamp|at|ms|duration|latency|signature|details)$"
    r"|^(is_?error|error|errortext|success|ok|outcome|extra_content|provider_?\w+|caller|thoughtsignature)$"
)
_FAILED = {"error", "errored", "failed", "failure", "denied", "output_error", "output_denied", "tool_error"}
_FAILED_OUTPUT = {"error_text", "error_json", "execution_denied"}  # the Vercel AI SDK's kinds of output
_TEXT_BLOCKS = ("text", "input_text", "output_text")
_MEDIA_BLOCKS = ("image", "image_url", "input_image", "input_file", "document", "audio")


def calls_in(given: Any) -> list[Part]:
    """The calls of a field such as `tool_calls`: one or a list, as structures, as JSON or as bare names."""
    calls = unpacked(given)
    found: list[Part] = []
    for item in calls if isinstance(calls, list) else [calls]:
        call = unpacked(item)
        if isinstance(call, dict):
            found += call_parts(Fields.of(call))
        elif isinstance(call, str) and re.fullmatch(r"[\w.:/-]+", call):
            found.append(Call("", call, NOT_REPORTED))
        else:
            found += [written_out(call), Unseen("a tool call that is not JSON")]
    return found


def call_parts(call: Fields, *, omits_empty_arguments: bool = False) -> list[Part]:
    """A tool call, then the calls of a sub-agent that it holds, then its result where the two are kept together."""
    for wrapper in _WRAPPERS:
        if isinstance(call.unread.get(wrapper), dict):
            call.add(call.take(wrapper))
            omits_empty_arguments = omits_empty_arguments or wrapper in _OMIT_EMPTY_ARGUMENTS
    if isinstance(call.unread.get("tool"), dict):
        call.unread.setdefault("name", call.take("tool").get("name") or "")
    call_id = call.text(*CALL_ID, "id")
    name = call.text(*TOOL_NAME)
    arguments = call.take(*ARGUMENTS)
    output = call.take(*OUTPUT, "errortext")
    nested = _take_nested_calls(call) + _calls_listed_in(output)
    if not name:
        return [Unseen("a tool call that names no tool"), *nested]
    found: list[Part] = [Call(call_id, name, _arguments(call, arguments, omits_empty_arguments)), *nested]
    if output is not None or _is_marked_as_failed(call, None):
        call.unread["name"] = name
        found += result_parts(call, output, call_id)
    return found


def _arguments(call: Fields, given: Any, omits_empty_arguments: bool) -> str:
    """The arguments as they came. They are `{}` only where the source says that there were none."""
    if isinstance(given, str):
        return well_formed(given)
    if given:
        return written_out(given)
    others = {name: value for name, value in call.unread.items() if not _NOTES.search(name) and value not in ([], {})}
    is_stated = given is not None or not call.blank.isdisjoint(ARGUMENTS)
    if is_stated:
        others = {name: value for name, value in others.items() if _ABOUT_ARGUMENTS.search(name)}
    if others:
        return f"(not read) {written_out(others)}"
    return "{}" if is_stated or omits_empty_arguments else NOT_REPORTED


def _take_nested_calls(call: Fields) -> list[Part]:
    found: list[Part] = []
    for name, value in list(call.unread.items()):
        if isinstance(value, list | dict) and not _NOTES.search(name) and not _ABOUT_ARGUMENTS.search(name):
            nested = [part for each in _call_like({name: value}, by_name=True) for part in calls_in(each)]
            if nested:
                del call.unread[name]
                found += nested
    return found


def _calls_listed_in(output: Any) -> list[Part]:
    """A sub-agent's result may list its calls. Anything else in a result is the tool's own data."""
    if not isinstance(output, dict):
        return []
    listed = [value for name, value in output.items() if field_name(str(name)) in ("tool_calls", "toolcalls")]
    return [part for calls in listed if calls for part in calls_in(calls)]


def holds_calls(value: Any) -> bool:
    """Whether anything in this structure looks like a tool call."""
    return next(_call_like(value, by_name=False), None) is not None


def _call_like(value: Any, *, by_name: bool) -> Iterator[Any]:
    """The calls and lists of calls anywhere in a structure. With `by_name`, a list's item needs only a name."""
    if isinstance(value, list):
        for item in value:
            if by_name and isinstance(item, dict) and _names_a_tool(Fields.of(item).unread):
                yield item
            else:
                yield from _call_like(item, by_name=by_name)
    elif isinstance(value, dict):
        fields = Fields.of(value).unread
        if _names_a_tool(fields) and not fields.keys().isdisjoint(ARGUMENTS):
            yield value
            return
        for name, inner in fields.items():
            if _LIST_OF_CALLS.search(name) and isinstance(inner, list | dict) and inner:
                yield inner
            else:
                yield from _call_like(inner, by_name=by_name)


def _names_a_tool(fields: dict[str, Any]) -> bool:
    """A tool's definition and a message have names too."""
    if "role" in fields or ("description" in fields and fields.keys().isdisjoint(("arguments", "args", *OUTPUT))):
        return False
    return any(isinstance(fields.get(name), str) for name in TOOL_NAME)


def result_parts(result: Fields, output: Any, call_id: str | None = None) -> list[Part]:
    """What a tool returned. A list of typed parts is read as such; any other structure is the tool's own data."""
    is_error = _is_marked_as_failed(result, output)
    texts, unseen = _output_parts(output)
    error = result.take("error")
    if error:
        texts.append(f"error: {written_out(error)}")
    if call_id is None:
        call_id = result.text(*CALL_ID)
    return [Result(call_id, result.text(*TOOL_NAME), "\n".join(filter(None, texts)), is_error), *unseen]


def _is_marked_as_failed(result: Fields, output: Any) -> bool:
    """Only a mark counts. What a result says in words is for a judge to read."""
    fields = result.unread
    if fields.get("error") or fields.get("is_error") is True or fields.get("iserror") is True:
        return True
    if fields.get("success") is False or fields.get("ok") is False:
        return True
    if any(fold(str(fields[name])) in _FAILED for name in ("status", "state", "outcome", "type") if name in fields):
        return True
    if not isinstance(output, dict):
        return False
    # Gemini puts a failure under `error`, and MCP marks it with `isError`.
    is_only_an_error = output.keys() == {"error"} and bool(output["error"])
    return is_only_an_error or output.get("isError") is True or fold(str(output.get("type"))) in _FAILED_OUTPUT


def _output_parts(output: Any) -> tuple[list[str], list[Unseen]]:
    if output is None:
        return [], []
    if not (isinstance(output, list) and output and all(map(_is_block, output))):
        return [written_out(output)], []
    texts = [written_out(_text_of(block) or "") for block in output if not _is_media(block)]
    return texts, [Unseen(f"a part of type {block['type']!r}") for block in output if _is_media(block)]


def _is_block(item: Any) -> bool:
    if not isinstance(item, dict):
        return False
    has_text = "text" in item or item.keys() == {"type", "content"}
    return item.keys() == {"text"} or (item.get("type") in _TEXT_BLOCKS and has_text) or _is_media(item)


def _text_of(block: dict[str, Any]) -> Any:
    return block.get("text", block.get("content"))


def _is_media(item: dict[str, Any]) -> bool:
    has_data = bool(item.keys() & {"source", "image", "image_url", "file_data", "data"})
    return has_data and item.get("type") in _MEDIA_BLOCKS
