"""Who speaks in one item of a message list, and which of its fields hold what was said and done."""

import re
from typing import Any

from recross._core.errors import unknown
from recross._core.text import fold
from recross._reading.cells import is_prose, unpacked
from recross._reading.columns import nested_fields
from recross._reading.messages import pydantic_ai
from recross._reading.messages.beside import CITATIONS, cited_in, holds_unknown_text
from recross._reading.messages.calls import CALL_ID, call_parts, calls_in, holds_calls, result_parts
from recross._reading.messages.content import content_parts, is_action
from recross._reading.messages.parts import (
    RETRIEVED,
    Call,
    Cited,
    Fields,
    LoggedMessage,
    Part,
    Reasoning,
    Result,
    UnknownField,
    Unseen,
    could_hold_speech,
    written_out,
)
from recross._reading.omissions import LeftOut
from recross._reading.record import Record, field_name, shown

SPEAKER = ("role", "from", "speaker")
_CONTENT = ("content", "value", "text", "message")
_CALLS = ("tool_calls", "toolcalls", "invalid_tool_calls", "function_call", "toolinvocations")
_CONTEXT = ("context", "retrieved_context", "retrieved_contexts", "retrieval_context")
_REASONING = ("reasoning_content", "reasoning", "thinking")
FIELDS = frozenset({*SPEAKER, *_CONTENT, *_CALLS, "parts", "refusal", "tool_call_id", "reasoning_content"})
"""The columns that belong to one message, in a table with a row for each."""
ROLES = {
    **dict.fromkeys(("user", "human", "customer"), "user"),
    **dict.fromkeys(("assistant", "gpt", "bot", "model", "chatgpt", "ai", "bing", "bard", "agent"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function", "function_response", "observation", "tool_response", "ipython"), "tool"),
    **dict.fromkeys(("function_call", "tool_call"), "call"),
}
# Accounting that vendors attach to a message. Nobody said it.
_BOOKKEEPING = {"response_metadata", "usage_metadata", "usage", "logprobs", "cache_control", "annotations", "author"}
_BOOKKEEPING |= {"tool_call_chunks", "_gemini_function_call_thought_signatures_"}
_ACTION_OR_MEDIA = re.compile("tool|call|action|function|image|audio|video|attach|file")
_NOT_SPEECH = re.compile("reasoning|thinking|thought|^parsed$|provider")


def is_message(item: Any) -> bool:
    if not isinstance(item, dict):
        return isinstance(item, LoggedMessage)
    if any(field_name(str(key)) in SPEAKER for key in item) or pydantic_ai.is_pydantic_message(item):
        return True
    fields = _unwrapped(item)
    kind = _kind(fields)
    has_content = any(name in fields.unread for name in ("content", "parts", *_CALLS))
    is_empty_message = "content" in fields.blank and kind in ("ai", "human", "tool", "system")
    return "role" in fields.unread or (kind in ROLES and has_content) or is_empty_message or _is_bare_action(fields)


def unknown_speaker(item: Any) -> str:
    """The role of a message, if it is none that we know and the message is not plainly a tool's result."""
    if not isinstance(item, dict):
        return ""
    message = _unwrapped(item)
    speaker = message.text(*SPEAKER)
    return "" if fold(speaker) in ROLES or _answers_a_call(message) else speaker


def read_item(record: Record, number: int, item: Any, *, is_live: bool = False) -> list[LoggedMessage]:
    """The messages in one item of a list. Most items are one message.

    A log names the fields that it leaves out in a notice. A live reply has no such notice, so there they are unseen.
    """
    if isinstance(item, LoggedMessage):
        return [item]
    if not isinstance(item, dict):
        raise record.error(f"message {number} should have a role and content, and is {shown(item)}.")
    items = pydantic_ai.as_messages(item) if pydantic_ai.is_pydantic_message(item) else [item]
    return [_read_message(record, number, _unwrapped(each), is_live) for each in items]


def _read_message(record: Record, number: int, message: Fields, is_live: bool) -> LoggedMessage:
    speaker = message.text(*SPEAKER)
    if not speaker and _is_bare_action(message):
        return LoggedMessage("assistant", content_parts(dict.fromkeys(message.blank) | message.unread))
    role = ROLES.get(fold(speaker) or _kind(message))
    if role is None and _answers_a_call(message):  # some tracers write the tool's name as the role
        role = "tool"
        message.unread.setdefault("name", speaker)
    if role is None:
        raise record.error(f"message {number} has an {unknown('role', (fold(speaker) or _kind(message))[:40], ROLES)}")
    found = _parts_of(role, message)
    beside: list[Part] = []
    if role == "assistant" and found:
        beside += map(Cited, cited_in(message.unread))
        for name in CITATIONS:
            message.take(name)
    for name, value in message.unread.items():
        if name in _BOOKKEEPING:
            continue
        is_unknown_text = role == "assistant" and holds_unknown_text(name, value)
        if not could_hold_speech(value):
            if is_unknown_text:
                beside.append(UnknownField(name))
            continue
        may_be_said = is_live and role == "assistant" and _holds_prose(name, value)
        if not found or _ACTION_OR_MEDIA.search(name) or holds_calls(value) or may_be_said:
            found.append(Unseen(f"the field {name[:40]!r} of a message"))
        elif is_unknown_text:
            beside.append(UnknownField(name))
        else:
            record.leave_out(LeftOut.MESSAGE, f"the field {name!r} of a message")
    short_replies = message.unread.keys() & {"body", "reply", "response", "output"}
    if not found and role == "assistant" and short_replies:
        found.append(Unseen(f"the field {min(short_replies)!r} of a message"))
    return LoggedMessage("assistant" if role == "call" else role, found + beside)


def _holds_prose(name: str, value: Any) -> bool:
    return not _NOT_SPEECH.search(name) and any(is_prose(inner) for _, inner in nested_fields({name: value}))


def _kind(message: Fields) -> str:
    """LangChain gives the speaker as a type: `ai`, or a class's name such as AIMessageChunk."""
    kind = fold(written_out(message.unread.get("type", "")))
    return kind.removesuffix("chunk").removesuffix("message") or kind


def _answers_a_call(message: Fields) -> bool:
    return "tool_call_id" in message.unread and message.unread.keys().isdisjoint(_CALLS)


def _is_bare_action(item: Fields) -> bool:
    """OpenAI's Responses API lists calls, results and reasoning beside the messages, with no role."""
    marks = {"call_id", "summary", "action", "arguments", "status", "encrypted_content"}
    return is_action(_kind(item)) and not marks.isdisjoint(item.unread)


def _unwrapped(item: dict[Any, Any]) -> Fields:
    """LangChain keeps a message under `data` or `kwargs`, and the vendor's own fields under `additional_kwargs`."""
    message = Fields.of(item)
    fields = message.unread
    if "lc" in fields and isinstance(fields.get("kwargs"), dict) and isinstance(fields.get("id"), list):
        message = Fields.of(fields["kwargs"])
        message.unread["type"] = "".join(map(str, fields["id"][-1:]))
    elif fields.keys() == {"type", "data"} and isinstance(fields["data"], dict):
        message = Fields.of(fields["data"] | {"type": fields["type"]})
    fields = message.unread
    if isinstance(fields.get("additional_kwargs"), dict):
        for name, value in Fields.of(message.take("additional_kwargs")).unread.items():
            if name == "function_call" and fields.get("tool_calls"):
                continue  # the last of the calls once more
            if not fields.get(name):
                fields[name] = value
            elif name == "tool_calls":  # there, the calls are repeated as the vendor wrote them
                fields[name] = value
                fields["invalid_tool_calls"] = []
    author = fields.get("author")
    if isinstance(author, dict) and "role" in author:
        fields.setdefault("role", author["role"])
    return message


def _parts_of(role: str, message: Fields) -> list[Part]:
    content = message.take(*_CONTENT)
    listed = content_parts(message.take("parts"))
    if role == "call" and content is None:
        found = call_parts(message)
        message.unread.clear()
        return found + listed
    if role == "call":
        return calls_in(content) + listed
    if role == "tool":
        return _tool_parts(message, content, listed)
    found = content_parts(content)
    if listed:
        found = _merged(found, listed)
    return _with_actions(message, found) if role == "assistant" else found


def _tool_parts(message: Fields, content: Any, listed: list[Part]) -> list[Part]:
    inner = content_parts(content) if isinstance(content, list) else []
    if any(isinstance(part, Result) for part in inner + listed):
        return inner + listed
    if isinstance(message.unread.get("tool_call"), dict):  # AgentDojo repeats the call that a result answers
        for call in calls_in(message.take("tool_call")):
            if isinstance(call, Call):
                message.unread.setdefault("name", call.name)
                message.unread.setdefault(CALL_ID[0], call.id)
    if content is None and listed:
        content = "\n".join(written_out(part) for part in listed if isinstance(part, str))
    output = message.take("output", "result") if content is None else content
    return result_parts(message, output) + [part for part in listed if isinstance(part, Unseen | Call)]


def _with_actions(message: Fields, found: list[Part]) -> list[Part]:
    """An assistant's content with its refusal, reasoning, calls and retrieved context."""
    found += content_parts(message.take("refusal"))
    for name in _REASONING:
        if isinstance(message.unread.get(name), str):
            found.append(Reasoning(message.text(name)))
    # LangChain and the Vercel AI SDK list a call both among the parts and beside them.
    known = {part.id for part in found if isinstance(part, Call) and part.id}
    for name in _CALLS:
        calls = message.take(name)
        if calls:
            found += [part for part in calls_in(calls) if not _is_about(part, known)]
    found += _calls_in_tags(found)
    context = message.take(*_CONTEXT) or []
    looked_up = context if isinstance(context, list) else [context]
    return [*(Result("", RETRIEVED, written_out(each)) for each in looked_up), *found]


def _is_about(part: Part, call_ids: set[str]) -> bool:
    return isinstance(part, Call | Result) and part[0] in call_ids


def _merged(content: list[Part], listed: list[Part]) -> list[Part]:
    """Where a message has both `content` and `parts`, the first usually repeats the text of the second."""
    short = _without_spacing(content)
    full = _without_spacing(listed)
    if short == full:
        return [part for part in listed if not isinstance(part, str)] + content
    return [part for part in content if not (isinstance(part, str) and short in full)] + listed


def _without_spacing(parts: list[Part]) -> str:
    return "".join("".join(part.split()) for part in parts if isinstance(part, str))


def _calls_in_tags(found: list[Part]) -> list[Part]:
    """ShareGPT files in the Hermes style write a call into the text. The text is kept too."""
    texts = (part for part in found if isinstance(part, str))
    bodies = [piece.partition("</tool_call>") for text in texts for piece in text.split("<tool_call>")[1:]]
    calls = [unpacked(body) for body, closing, _ in bodies if closing and not is_prose(body.partition("{")[0])]
    return [part for call in calls for part in calls_in(call) if not isinstance(part, str)]
