"""Vendors take only letters, digits, _ and - in a tool's name, so `orders.refund` goes by another on the wire."""

import re
from collections.abc import Sequence

import msgspec

from recross._core.messages import Message, Reply, Request, ToolCall, ToolDefinition

_SENT_AS = "sent_as"


def portable_name(name: str) -> str:
    """A name that every vendor takes. Histories have it in their calls' keys, so it cannot change."""
    return re.sub(r"[^a-zA-Z0-9_-]", "_", name)[:64] or "unnamed"


class ToolNames:
    """The names of one request's tools, both ways. Transcripts and checks see only the real ones."""

    def __init__(self, tools: Sequence[ToolDefinition]) -> None:
        names = [tool["name"] for tool in tools]
        self._on_the_wire: dict[str, str] = {}
        taken = set(names)
        for name in names:
            sent = portable_name(name)
            if sent == name:
                continue
            number = 1
            while sent in taken:  # as with orders.refund beside orders_refund
                number += 1
                sent = f"{portable_name(name)[:58]}_{number}"
            taken.add(sent)
            self._on_the_wire[name] = sent
        self._real = {sent: name for name, sent in self._on_the_wire.items()}

    def sent(self, request: Request) -> Request:
        if not self._real:
            return request
        tools = [tool | {"name": self._on_the_wire.get(tool["name"], tool["name"])} for tool in request.tools]
        return msgspec.structs.replace(request, tools=tools, messages=_history(request.messages))

    def received(self, reply: Reply) -> Reply:
        for call in reply.tool_calls:
            sent = call["function"]["name"]
            if sent in self._real:
                call["function"]["name"] = self._real[sent]
                if sent != portable_name(self._real[sent]):
                    call["extra_content"] = call.get("extra_content", {}) | {_SENT_AS: sent}
        return reply


def _history(messages: Sequence[Message]) -> list[Message]:
    """A history has portable names already. Only a call whose name was taken must be given its own again."""
    renamed: dict[str, str] = {}
    sent = []
    for given in messages:
        message = given.copy()
        if "tool_calls" in message:
            message["tool_calls"] = [_as_sent(call) for call in message["tool_calls"]]
            renamed |= {call["id"]: call["function"]["name"] for call in message["tool_calls"]}
        elif message.get("tool_call_id") in renamed:
            message["name"] = renamed[message["tool_call_id"]]
        sent.append(message)
    return sent


def _as_sent(call: ToolCall) -> ToolCall:
    name = call.get("extra_content", {}).get(_SENT_AS, call["function"]["name"])
    sent = call.copy()
    sent["function"] = {"name": name, "arguments": call["function"]["arguments"]}
    return sent
