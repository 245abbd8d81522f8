"""Conversations written as lists of messages: role and content, or ShareGPT's from and value."""

from typing import Any

from recross._core.errors import unknown
from recross._core.notices import Notices
from recross._core.reasoning import split_reasoning
from recross._core.text import fold
from recross._reading.record import Record, as_text
from recross._studies.dialogues.case import Exchange

_SPEAKER = ("role", "from", "speaker")
_ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "gpt", "bot", "model", "chatgpt", "ai", "bing", "bard"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function", "function_call", "function_response", "observation", "tool_call"), "tool"),
}


def is_message(item: Any) -> bool:
    return isinstance(item, dict) and any(str(key).strip().lower() in _SPEAKER for key in item)


def read_messages(
    record: Record, items: list[Any], system: str | None, notices: Notices
) -> tuple[str | None, list[Exchange]]:
    """The system prompt and the turns. Neighbours of one role are joined, so that roles strictly alternate."""
    turns: list[Exchange] = []
    for number, item in enumerate(items, start=1):
        message = record.inner(item)
        speaker = fold(message.text(*_SPEAKER) or "")
        if speaker not in _ROLES:
            raise record.error(f"message {number} has an {unknown('role', speaker, _ROLES)}")
        role = _ROLES[speaker]
        text, has_other_parts = ("", True) if role == "tool" else _content(message)
        if has_other_parts:
            notices.add(f"{record.source}: tool messages, tool calls and attachments are left out of the dialogues.")
        if role == "user" and not text and not has_other_parts:
            raise record.error(f"message {number}, from the user, is empty. Fill it in or remove it.")
        if not text:
            continue
        if role == "system":
            system = _joined(system, text)
        elif role == "user" and turns and turns[-1].reference is None:
            turns[-1].user = _joined(turns[-1].user, text)
        elif role == "user":
            turns.append(Exchange(text))
        elif turns:
            turns[-1].reference = _joined(turns[-1].reference, split_reasoning(text).visible) or None
        else:
            notices.add(f"{record.source}: assistant messages before the first user message are left out.")
    if not turns:
        raise record.error("this conversation has no user message. Add one, or remove the record.")
    if len(turns) == 1 and not turns[0].reference:
        return system, _one_turn_each(record, items) or turns
    return system, turns


def _one_turn_each(record: Record, items: list[Any]) -> list[Exchange]:
    """A list with no assistant message at all is a script: each user message is a turn."""
    messages = (record.inner(item) for item in items)
    texts = (_content(message)[0] for message in messages if _ROLES[fold(message.text(*_SPEAKER) or "")] == "user")
    return [Exchange(text) for text in texts if text]


def _content(message: Record) -> tuple[str, bool]:
    """A message's text, and whether it also holds something else."""
    content = message.get("content", "value", "text")
    calls_tools = bool(message.get("tool_calls", "function_call"))
    if not isinstance(content, list):
        return message.text("content", "value", "text") or "", calls_tools
    parts = [part.get("text") if isinstance(part, dict) else part for part in content]
    return "\n".join(as_text(part) for part in parts if part), calls_tools or None in parts


def _joined(earlier: str | None, text: str) -> str:
    return f"{earlier}\n\n{text}" if earlier else text
