"""What the readers of all wire formats share."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec

from recross._core.messages import FINISHED, Cause, Outcome, Reply, ToolCall, tool_call
from recross._core.secrets import is_key_shaped, storable_json
from recross._reading.messages.beside import cited_in, holds_unknown_text
from recross._reading.messages.calls import call_parts
from recross._reading.messages.parts import Call, Fields

_MOST_TOKENS = 10**9
_BLOCKS = (
    "content_filter content_filtered safety sensitive refusal guardrail_intervened recitation blocklist "
    "prohibited_content spii language escalation model_armor image_safety image_prohibited_content image_recitation"
)
_LIMITS = (
    "length max_tokens max_output_tokens model_length model_context_window_exceeded continuation pause_turn "
    "max_messages reasoning_deadline_exceeded"
)
_FAULTS = (
    "error network_error insufficient_system_resource abort aborted cancelled schema_enforcement_failed "
    "malformed_response"
)
# Gateways pass on the words of the vendor behind them, so every format gets the whole list.
_FINISH_REASONS = {
    **dict.fromkeys(_BLOCKS.split(), Outcome.BLOCKED),
    **dict.fromkeys(_LIMITS.split(), Outcome.TRUNCATED),
    **dict.fromkeys(_FAULTS.split(), Outcome.RETRYABLE),
}
_LOST_CALLS = {"malformed_function_call", "unexpected_tool_call", "too_many_tool_calls", "malformed_tool_use"}
LOST_CALL = "it tried to call a tool, and the server did not pass the call on"


def ended(reply: Reply, reason: str) -> Reply:
    """The reply with the outcome that its finish reason and its content call for.

    Under a reason that we do not know, what was said is kept: it is paid for, and asking again would pay again.
    """
    name = reason.lower()
    outcome = _FINISH_REASONS.get(name, Outcome.ANSWERED)
    unseen = reply.unseen or (LOST_CALL if name in _LOST_CALLS else "")
    if outcome is Outcome.ANSWERED and not (reply.raw.strip() or reply.tool_calls or reply.steps):
        outcome = Outcome.EMPTY
    if outcome is Outcome.RETRYABLE:
        detail = f"the reply ended with the finish reason {reason!r}"
        return msgspec.structs.replace(reply, outcome=outcome, raw="", tool_calls=[], detail=detail, maybe_billed=True)
    return msgspec.structs.replace(reply, outcome=outcome, detail=reply.detail or reason, unseen=unseen)


def with_unseen(reply: Reply, unseen: str) -> Reply:
    """The reply with one more reason why it is not all that the model said. The first reason is the one shown."""
    if not unseen or reply.unseen or reply.outcome not in FINISHED:
        return reply
    return msgspec.structs.replace(reply, unseen=unseen)


def storable(reply: Reply, secrets: Sequence[str]) -> Reply:
    """The reply without secrets or halves of surrogate pairs. In what a model said, only key-shaped values go."""
    keys = [secret for secret in secrets if secret and is_key_shaped(secret)]
    said = ("raw", "reasoning", "served_by", "unseen", "tool_calls", "steps", "extra_content", "beside")
    changes = {name: storable_json(value, keys) for name in said if (value := getattr(reply, name))}
    detail = storable_json(reply.detail, keys if reply.outcome in FINISHED else secrets)
    return msgspec.structs.replace(reply, detail=detail, conversation=storable_json(reply.conversation), **changes)


def parsed(text: str) -> Any:
    """The JSON in a body or, failing that, its text."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def too_large(most_bytes: int) -> Reply:
    detail = f"the reply is larger than the limit of {most_bytes // 2**20:,} MB. Limit its length, as with max_tokens"
    return Reply(Outcome.FATAL, detail=detail, cause=Cause.THIS_CALL, maybe_billed=True)


def content_parts(content: Any) -> tuple[str, str, list[str]]:
    """A message's text, its reasoning, and the kinds of its other parts."""
    if content is None or isinstance(content, str):
        return content or "", "", []
    texts, thoughts, others = [], [], []
    for part in content if isinstance(content, list) else [content]:
        kind = "text" if isinstance(part, str) else part.get("type", "text" if "text" in part else "unknown")
        if kind in ("text", "output_text", "refusal"):
            texts.append(part if isinstance(part, str) else part.get("text") or part.get("refusal") or "")
        elif kind in ("thinking", "reasoning", "reasoning_text", "summary_text"):
            thoughts.append(content_parts(part.get(kind) or part.get("text"))[0])
        else:
            others.append(kind)
    return "".join(texts), "".join(thoughts), others


def citations(*holders: Any) -> list[str]:
    """`Reply.beside` for what these messages, or lists of parts, cite."""
    found: list[str] = []
    for holder in holders:
        for each in holder if isinstance(holder, list) else [holder]:
            found += cited_in(each)
    return list(dict.fromkeys(found))


def unknown_text(fields: Mapping[str, Any]) -> str:
    """`Reply.unseen` if any of these fields of a message, which nothing reads, holds text."""
    names = ", ".join(repr(name[:40]) for name, value in fields.items() if holds_unknown_text(name, value))
    return f"the reply has text in fields that are not read ({names[:200]})" if names else ""


def not_text(kinds: Iterable[object]) -> str:
    """`Reply.unseen` for parts of these kinds."""
    names = ", ".join(dict.fromkeys(str(kind)[:40] for kind in kinds))
    return f"the reply has parts that are not text ({names[:200]})" if names else ""


def count(usage: Any, *path: str) -> int | None:
    """A token count from a usage report, where any level may be absent. An impossible count is unknown."""
    for name in path:
        usage = usage.get(name) if isinstance(usage, dict) else None
    return usage if type(usage) is int and 0 <= usage < _MOST_TOKENS else None


def output_count(stated: int | None, prompt: int | None, total: int | None) -> int | None:
    """Some providers leave reasoning out of the stated output, but not out of the total."""
    if prompt is None or total is None or total < prompt:
        return stated
    return max(stated or 0, total - prompt)


def as_json(value: Any) -> str:
    """Arguments or a result, as text."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def read_call(given: Mapping[str, Any]) -> ToolCall:
    """A call that a model is waiting for. Its name or its id may be empty."""
    call = call_parts(Fields.of(given), omits_empty_arguments=True)[0]
    if isinstance(call, Call):
        return tool_call(*call)
    return tool_call(str(given.get("call_id") or given.get("id") or ""), "", as_json(given))


def fitting_id(call_id: str, pattern: str = r"[\w-]{1,40}") -> str:
    """A call's id in a form that the server takes. A recorded history may come from another vendor."""
    return call_id if re.fullmatch(pattern, call_id, re.ASCII) else hashlib.sha256(call_id.encode()).hexdigest()[:9]
