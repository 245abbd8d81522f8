"""Pydantic AI's requests and responses, as ordinary messages. One request can hold the parts of several speakers."""

from typing import Any

from recross._reading.messages.parts import RETRIEVED

_PART_TYPES = {"tool-call": "tool_call", "builtin-tool-call": "tool_call", "builtin-tool-return": "tool_result"}


def is_pydantic_message(item: Any) -> bool:
    if not isinstance(item, dict) or item.get("kind") not in ("request", "response"):
        return False
    parts = item.get("parts")
    return isinstance(parts, list) and all(isinstance(part, dict) and "part_kind" in part for part in parts)


def as_messages(item: dict[str, Any]) -> list[dict[str, Any]]:
    if item["kind"] == "request":
        return [_requested(part) for part in item["parts"] if part.keys() & {"content", "tool_name"}]
    return [{"role": "assistant", "content": [_typed(part) for part in item["parts"]]}]


def _typed(part: dict[str, Any]) -> dict[str, Any]:
    kind = str(part["part_kind"])
    return part | {"type": _PART_TYPES.get(kind, kind)}


def _requested(part: dict[str, Any]) -> dict[str, Any]:
    kind = part["part_kind"]
    if kind in ("system-prompt", "user-prompt"):
        return {"role": kind.removesuffix("-prompt"), "content": part.get("content")}
    if not part.get("tool_name"):  # the framework's own words to its model, such as a request for another answer
        return {"role": "tool", "name": RETRIEVED, "output": part.get("content")}
    return {
        "role": "tool",
        "name": part["tool_name"],
        "tool_call_id": part.get("tool_call_id"),
        "output": part.get("content"),
        "is_error": kind == "retry-prompt" or part.get("outcome", "success") != "success",
    }
