"""What a vendor wants back with its own earlier replies.

A provider keeps a reply's parts in `extra_content`, in their order and under the name of its format. The history
carries them without reading them, and they are in no call's key. So a vendor's new rule changes only its provider.
"""

from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from recross._core.messages import Message, Reply, ToolCall

Part = dict[str, Any]


def keeping(reply: Reply, vendor: str, kept: Part) -> Reply:
    """The reply with what its vendor wants back. That goes with its first call, or with the reply if it has none."""
    if not kept:
        return reply
    if not reply.tool_calls:
        return msgspec.structs.replace(reply, extra_content={vendor: kept})
    first = reply.tool_calls[0]
    first["extra_content"] = first.get("extra_content", {}) | {vendor: kept}
    return reply


def kept_with(message: Message, vendor: str) -> Part:
    """What this vendor's reply held that it wants back with the message."""
    calls = message.get("tool_calls")
    return kept_with_call(calls[0], vendor) if calls else dict(message.get("extra_content", {}).get(vendor) or {})


def kept_with_call(call: ToolCall, vendor: str) -> Part:
    return dict(call.get("extra_content", {}).get(vendor) or {})


def with_calls(parts: Sequence[Part], call_type: str, calls: Sequence[Part]) -> list[Part]:
    """The kept parts, with the calls in the places that were kept for them."""
    waiting = list(calls)
    filled = []
    for part in parts:
        if part.get("type") != call_type:
            filled.append(part)
        elif waiting:
            filled.append(waiting.pop(0))
    return filled + waiting


def says_the_same(parts: Sequence[Part], text_of: Callable[[Part], str], message: Message) -> bool:
    """Whether the kept parts still hold the message's text. A history leaves out a draft, for one."""
    return "".join("".join(map(text_of, parts)).split()) == "".join(message["content"].split())
