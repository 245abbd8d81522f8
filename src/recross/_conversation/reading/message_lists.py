"""The turns of a recorded list of messages, as the exchanges of a dialogue."""

from typing import Any

from recross._conversation.case import Exchange
from recross._core.messages import Message, assistant, text_of
from recross._reading.messages.turns import Conversation, ReadTurn
from recross._reading.omissions import LeftOut
from recross._reading.record import Record

_NO_TEXT = "[an attachment with no text]"


def read_messages(record: Record, items: list[Any]) -> tuple[list[str], list[Exchange]]:
    """The system prompts and the turns. Neighbours of one role are joined, so that roles strictly alternate."""
    conversation = Conversation(record)
    for number, item in enumerate(items, start=1):
        conversation.add_item(number, item)
    return conversation.system, _exchanges(record, conversation)


def _exchanges(record: Record, conversation: Conversation) -> list[Exchange]:
    opening = conversation.opening
    turns = conversation.turns
    if not turns:
        if opening.acts or opening.unseen:
            raise record.error("this conversation has no user message. Add one, or remove the record.")
        return []
    if opening.response:
        record.leave_out(LeftOut.MESSAGE, "assistant messages before the first user message")
    turns[0].unseen += opening.unseen
    if opening.acts:
        conversation.cannot_read("tool calls or results before the first user message", turns[0])
    if len(turns) == 1 and not conversation.is_answered and len(turns[0].said) > 1:
        # A list with no assistant message at all is a script: each user message is a turn.
        return [Exchange(text, unseen=_exchange(turns[0]).unseen) for text in turns[0].said]
    exchanges = [_exchange(turn) for turn in turns]
    if opening.acts:
        calls = _without_greetings(opening.response)
        for exchange in exchanges:
            exchange.opening_calls = calls
    return exchanges


def _without_greetings(messages: list[Message]) -> list[Message]:
    kept = []
    for message in messages:
        if message["role"] == "tool":
            kept.append(message)
        elif "tool_calls" in message:
            kept.append(assistant("", message["tool_calls"]))
    return kept


def _exchange(turn: ReadTurn) -> Exchange:
    return Exchange(
        "\n\n".join(turn.said) or _NO_TEXT,
        text_of(turn.response) or None,
        turn.response if turn.acts else [],
        "\n\n".join(turn.reasoning),
        f"the file holds {' and '.join(dict.fromkeys(turn.unseen[:5]))}" if turn.unseen else "",
        list(dict.fromkeys(turn.cited)),
    )
