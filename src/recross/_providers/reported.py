"""What a product reports that it did: its own tool calls, their results, and the text that it retrieved."""

from collections.abc import Iterable, Sequence
from typing import Any

from recross._core.messages import Message, Outcome, Reply, assistant, text_of
from recross._core.reasoning import split_reasoning
from recross._providers.reading import ended
from recross._reading.messages.calls import NOT_REPORTED, calls_in
from recross._reading.messages.parts import RETRIEVED, Call, LoggedMessage, Part, Result
from recross._reading.messages.speakers import read_item
from recross._reading.messages.turns import Conversation, ReadTurn
from recross._reading.record import Record

_UNKNOWN_START = "messages of which it is not clear whether they belong to this turn"


def steps_of_calls(listed: Iterable[Any]) -> tuple[list[Message], str]:
    """Messages for a list of calls, each of which may hold its result; and `Reply.unseen` for those that are unread."""
    turn = _turn_of([LoggedMessage("assistant", calls_in([item])) for item in listed])
    return turn.response, _unseen(turn)


def reply_of_messages(items: Sequence[Any], asked: Sequence[Message]) -> Reply:
    """The reply in a list of messages of any shape, which may repeat the conversation that was `asked`.

    It raises BadRecord on an item that is no message, and ValueError if all of them are the user's or the system's.
    """
    place = _place()
    messages = [each for number, item in enumerate(items, 1) for each in read_item(place, number, item, is_live=True)]
    if messages and all(map(_is_prompt, messages)):
        raise ValueError(f"a message with the role {messages[-1].role!r}")
    start = _start_of_turn(messages, asked)
    turn = _turn_of([_as_step(message) for message in _without_repeated_steps(messages[start or 0 :], asked)])
    if start is None:
        turn.unseen.append(_UNKNOWN_START)
    steps = turn.response
    last = steps.pop() if steps and steps[-1]["role"] == "assistant" else assistant("")
    waiting = last.get("tool_calls", [])
    for call in waiting:
        if call["function"]["arguments"] == NOT_REPORTED:  # it is still to be made, so this is all that there is of it
            call["function"]["arguments"] = "{}"
    reasoning = "\n\n".join(filter(None, turn.reasoning))
    beside = [*_new_texts(messages[: start or 0], asked), *turn.cited]
    reply = Reply(
        Outcome.ANSWERED,
        last["content"],
        reasoning=reasoning,
        tool_calls=waiting,
        steps=steps,
        unseen=_unseen(turn),
        beside=list(dict.fromkeys(beside)),
    )
    return ended(reply, "")


def _place() -> Record:
    return Record("the reply", None, 1, None)


def _turn_of(messages: Iterable[LoggedMessage]) -> ReadTurn:
    conversation = Conversation(_place(), is_live=True)
    for number, message in enumerate(messages, start=1):
        conversation.add(number, message)
    return conversation.opening


def _unseen(turn: ReadTurn) -> str:
    return f"the reply holds {' and '.join(list(dict.fromkeys(turn.unseen))[:5])}" if turn.unseen else ""


def _text(message: LoggedMessage) -> str:
    return "".join(part for part in message.parts if isinstance(part, str)).strip()


def _is_prompt(message: LoggedMessage) -> bool:
    """Anthropic and Gemini send a tool's result as a user's message, which is no prompt."""
    return message.role in ("user", "system") and not any(isinstance(part, Result) for part in message.parts)


def _start_of_turn(messages: Sequence[LoggedMessage], asked: Sequence[Message]) -> int | None:
    """The place after the user's newest message, or None if it cannot be told. Agents often return their history."""
    places = [place for place, message in enumerate(messages) if message.role == "user" and _is_prompt(message)]
    said = [message["content"].strip() for message in asked if message["role"] == "user"]
    if not places or not said:
        return 0
    opening = [message for message in messages[: places[0]] if message.role == "assistant"]
    if _holds_a_new_call(opening, asked):
        return None
    same = [place for place in places if _text(messages[place]) == said[-1]]
    if same:
        # An agent may put the question to itself again, so the user's own is found by counting.
        return same[: said.count(said[-1])][-1] + 1
    if len(places) == len(said) and not opening:  # each was put into a template, or had something masked
        return places[-1] + 1
    wrapped = [place for place in places if said[-1] in _text(messages[place])]
    if wrapped:
        return wrapped[-1] + 1
    return 0 if all(map(_is_prompt, messages[: places[-1]])) else None


def _holds_a_new_call(messages: Sequence[LoggedMessage], asked: Sequence[Message]) -> bool:
    """Whether they call a tool that no earlier turn called, and so cannot be the history."""
    known = {call["function"]["name"] for message in asked for call in message.get("tool_calls", ())}
    calls = [part for message in messages for part in message.parts if isinstance(part, Call)]
    return any(call.name not in known for call in calls)


def _new_texts(history: Sequence[LoggedMessage], asked: Sequence[Message]) -> list[str]:
    """What the assistant says in the seeming history, and never said before. It may be this turn's."""
    known = "".join(text_of(asked).split())
    texts = [split_reasoning(_text(message)).visible for message in history if message.role == "assistant"]
    return [text for text in texts if "".join(text.split()) not in known]


def _without_repeated_steps(messages: Sequence[LoggedMessage], asked: Sequence[Message]) -> Sequence[LoggedMessage]:
    """Where Recross answers the calls, the request ends with this turn's earlier steps. They may come back too."""
    last_prompt = max((place for place, message in enumerate(asked) if message["role"] == "user"), default=-1)
    answered = [message.get("tool_call_id") for message in asked[last_prompt + 1 :] if message["role"] == "tool"]
    results = [
        (place, part.call_id)
        for place, message in enumerate(messages)
        for part in message.parts
        if isinstance(part, Result)
    ][: len(answered)]
    if answered and [call_id for _, call_id in results] == answered:
        return messages[results[-1][0] + 1 :]
    return messages


def _as_step(message: LoggedMessage) -> LoggedMessage:
    """What an agent tells its own model in the user's or the system's role is context. Nobody said it to the user."""
    if message.role == "system":
        return LoggedMessage("tool", [])
    if message.role != "user":
        return message
    parts: list[Part] = [Result("", RETRIEVED, part) if isinstance(part, str) else part for part in message.parts]
    return LoggedMessage("tool", parts)
