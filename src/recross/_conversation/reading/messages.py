"""Who speaks in one item of a message list, and which of its fields hold what was said and done."""

import re
from typing import Any, NamedTuple

from recross._conversation.reading import parts
from recross._conversation.reading.parts import Fields, Part, Reasoning, Result, Unseen
from recross._core.errors import unknown
from recross._core.messages import retrieved
from recross._core.text import fold
from recross._reading.cells import is_prose, unpacked
from recross._reading.omissions import LeftOut
from recross._reading.record import Record, field_name, shown

RETRIEVED = retrieved("")["name"]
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
_ACTION_OR_MEDIA = re.compile("tool|call|action|function|image|audio|video|attach|file")


class LoggedMessage(NamedTuple):
    role: str
    """system, user, assistant or tool."""
    parts: list[Part]


def is_message(item: Any) -> bool:
    if not isinstance(item, dict):
        return isinstance(item, LoggedMessage)
    if any(field_name(str(key)) in SPEAKER for key in item):
        return True
    fields = _unwrapped(item)
    kind = fold(parts.written_out(fields.unread.get("type", "")))
    has_content = any(name in fields.unread for name in ("content", "parts", *_CALLS))
    return "role" in fields.unread or (kind in ROLES and has_content) or _is_bare_action(kind, fields)


def read_message(record: Record, number: int, item: Any) -> LoggedMessage:
    if isinstance(item, LoggedMessage):
        return item
    if not isinstance(item, dict):
        raise record.error(f"message {number} should have a role and content, and is {shown(item)}.")
    message = _unwrapped(item)
    speaker = fold(message.text(*SPEAKER))
    if not speaker and _is_bare_action(speaker := fold(parts.written_out(message.unread.get("type", ""))), message):
        return LoggedMessage("assistant", parts.content_parts(message.unread))
    if speaker not in ROLES:
        raise record.error(f"message {number} has an {unknown('role', speaker[:40], ROLES)}")
    role, found = ROLES[speaker], _parts_of(ROLES[speaker], message)
    for name, value in message.unread.items():
        if name not in _BOOKKEEPING and parts.could_hold_speech(value):
            if not found or _ACTION_OR_MEDIA.search(name):
                found.append(Unseen(f"the field {name[:40]!r} of a message"))
            else:
                record.leave_out(LeftOut.MESSAGE, f"the field {name!r} of a message")
    if not found and role == "assistant" and (names := message.unread.keys() & {"body", "reply", "response", "output"}):
        found.append(Unseen(f"the field {min(names)!r} of a message"))
    return LoggedMessage("assistant" if role == "call" else role, found)


def _is_bare_action(kind: str, item: Fields) -> bool:
    """OpenAI's Responses API lists calls, results and reasoning beside the messages, with no role."""
    return parts.is_action(kind) and bool(item.unread.keys() & {"call_id", "summary", "action", "arguments", "status"})


def _unwrapped(item: dict[Any, Any]) -> Fields:
    """LangChain keeps a message under `data` or `kwargs`, and the vendor's own fields under `additional_kwargs`."""
    message = Fields.of(item)
    fields = message.unread
    if "lc" in fields and isinstance(fields.get("kwargs"), dict) and isinstance(path := fields.get("id"), list):
        message = Fields.of(fields["kwargs"])
        message.unread["type"] = "".join(map(str, path[-1:])).removesuffix("Chunk").removesuffix("Message")
    elif fields.keys() == {"type", "data"} and isinstance(fields["data"], dict):
        message = Fields.of(fields["data"] | {"type": fields["type"]})
    fields = message.unread
    if isinstance(fields.get("additional_kwargs"), dict):
        for name, value in Fields.of(message.take("additional_kwargs")).unread.items():
            if not fields.get(name):  # there, the calls are repeated as the vendor wrote them
                fields[name] = value
            elif name == "tool_calls":
                fields[name], fields["invalid_tool_calls"] = value, []
    if isinstance(author := fields.get("author"), dict) and "role" in author:
        fields.setdefault("role", author["role"])
    return message


def _parts_of(role: str, message: Fields) -> list[Part]:
    content, listed = message.take(*_CONTENT), parts.content_parts(message.take("parts"))
    if role == "call":
        return (parts.call_parts(message) if content is None else parts.calls_in(content)) + listed
    if role == "tool":
        inner = parts.content_parts(content) if isinstance(content, list) else []
        if any(isinstance(part, Result) for part in inner + listed):
            return inner + listed
        if content is None and listed:
            content = "\n".join(part for part in listed if isinstance(part, str))
        output = message.take("output", "result") if content is None else content
        return parts.result_parts(message, output) + [part for part in listed if isinstance(part, Unseen)]
    found = parts.content_parts(content)
    if listed:
        found = _merged(found, listed)
    if role != "assistant":
        return found
    found += parts.content_parts(message.take("refusal"))
    for name in _REASONING:
        if isinstance(message.unread.get(name), str):
            found.append(Reasoning(message.text(name)))
    # LangChain and the Vercel AI SDK list a call both among the parts and beside them.
    known = {part.id for part in found if isinstance(part, parts.Call) and part.id}
    for name in _CALLS:
        if calls := message.take(name):
            found += [part for part in parts.calls_in(calls) if not _is_about(part, known)]
    found += _calls_in_tags(found)
    context = message.take(*_CONTEXT)
    looked_up = context if isinstance(context, list) else [context] if context else []
    return [*(Result("", RETRIEVED, parts.written_out(each)) for each in looked_up), *found]


def _is_about(part: Part, call_ids: set[str]) -> bool:
    return isinstance(part, parts.Call | Result) and part[0] in call_ids


def _merged(content: list[Part], listed: list[Part]) -> list[Part]:
    """Where a message has both `content` and `parts`, the first usually repeats the text of the second."""
    short, full = ("".join("".join(p.split()) for p in each if isinstance(p, str)) for each in (content, listed))
    if short == full:
        return [part for part in listed if not isinstance(part, str)] + content
    return [part for part in content if not (isinstance(part, str) and short in full)] + listed


def _calls_in_tags(found: list[Part]) -> list[Part]:
    """ShareGPT files in the Hermes style write a call into the text. The text is kept too."""
    texts = (part for part in found if isinstance(part, str))
    bodies = [piece.partition("</tool_call>") for text in texts for piece in text.split("<tool_call>")[1:]]
    calls = [unpacked(body) for body, closing, _ in bodies if closing and not is_prose(body.partition("{")[0])]
    return [part for call in calls for part in parts.calls_in(call) if not isinstance(part, str)]
