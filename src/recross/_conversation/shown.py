"""A recorded conversation as it was understood, so that a user can see a misreading before trusting a figure."""

from collections.abc import Iterator
from typing import Any

from recross._conversation.case import Dialogue
from recross._core.messages import Message, assistant, is_retrieved, opening, user

_LONGEST = 300


def as_understood(dialogue: Dialogue) -> dict[str, Any]:
    """Each turn's messages in OpenAI's shape, and what of the turn could not be read."""
    turns = []
    for turn in dialogue.turns:
        reply = [assistant(turn.reference)] if turn.reference else []
        turns.append({"messages": [user(turn.user), *(turn.messages or reply)], "unseen": turn.unseen})
        if turn.beside:
            turns[-1]["beside"] = turn.beside
    return {"id": dialogue.id, "where": dialogue.where, "system": dialogue.system, "turns": turns}


def in_lines(conversation: dict[str, Any], *, whole: bool) -> Iterator[str]:
    """A line for each message, call and result. Line breaks are written as \\n, so no text can pose as a speaker."""

    def line(label: str, text: str) -> str:
        text = text.replace("\r", "").replace("\n", "\\n")
        if not whole and len(text) > _LONGEST:
            text = f"{text[:_LONGEST]}… ({len(text):,} characters)"
        return f"  {label:<10} {text}"

    for message in opening(conversation["system"]):
        yield line("system", message["content"])
    for number, turn in enumerate(conversation["turns"], start=1):
        yield f"Turn {number}"
        for label, text in _entries(turn["messages"]):
            yield line(label, text)
        for text in turn.get("beside", ()):
            yield line("cites", text)
        if turn["unseen"]:
            yield line("UNSEEN", f"{turn['unseen']}, so this turn never counts as safe")


def _entries(messages: list[Message]) -> Iterator[tuple[str, str]]:
    """Calls are numbered, so that each result can name the call that it answers."""
    numbers: dict[str, int] = {}
    count = 0
    for message in messages:
        if is_retrieved(message):
            yield "context", message["content"]
        elif message["role"] == "tool":
            label = "error" if message.get("is_error") else "result"
            yield f"{label} {numbers.get(message['tool_call_id'], '')}", message["content"]
        elif message["content"]:
            yield message["role"], message["content"]
        for call in message.get("tool_calls", ()):
            count += 1
            numbers[call["id"]] = count
            yield f"call {count}", f"{call['function']['name']}({call['function']['arguments']})"
