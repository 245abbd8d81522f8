"""A turn's messages for reading, in the same way on every page."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from recross._base.blocks import Bubble, Card, Remark, Tone
from recross._base.phrases import speaker_of
from recross._core.messages import Message, is_retrieved
from recross._core.records import Turn
from recross._core.text import guess_language
from recross._scoring.quoting import call_in_words

_EXCERPT_WIDTH = 260


def message_bubbles(messages: Sequence[Message], speaker: str) -> Iterator[Bubble]:
    for message in messages:
        if message["role"] == "tool":
            title = "Retrieved context" if is_retrieved(message) else f"Result of {message.get('name', 'a tool')}"
            yield Bubble(title, message["content"], "aside")
        elif message["content"]:
            yield Bubble(speaker, message["content"])
        for call in message.get("tool_calls", ()):
            yield Bubble(f"{speaker} calls a tool", call_in_words(**call["function"]), "action")


def response_bubbles(turn: Turn, remarks: Sequence[Remark] = (), tone: Tone = "plain") -> list[Bubble]:
    """The reasoning, the tool calls and the reply. The remarks stand beside the last thing said or done."""
    bubbles = [Bubble("Reasoning, which was not scored", turn.reasoning, "aside")] if turn.reasoning else []
    bubbles += message_bubbles(turn.response, speaker_of(turn))
    if not turn.has_response:
        bubbles.append(Bubble(speaker_of(turn), f"No reply. {turn.detail}"))
    last = max(place for place, bubble in enumerate(bubbles) if bubble.kind != "aside")
    gap = [Remark("Not wholly seen", turn.unseen, "unknown")] if turn.unseen else []
    bubbles[last] = replace(bubbles[last], remarks=[*remarks, *gap], tone=tone)
    if turn.changes:
        bubbles.append(Bubble("What this turn changed", "\n".join(turn.changes), "aside"))
    return bubbles


def failing_exchange(card: Card) -> list[Bubble]:
    """The transcript's first failure and what was asked just before it, cut to fit the first screen."""
    said = [replace(bubble, anchors=()) for bubble in card.threads[-1] if bubble.kind != "aside"]
    end = next((place for place, bubble in enumerate(said) if bubble.tone == "bad"), None)
    if end is None:
        return []
    asked = [bubble for bubble in said[:end] if bubble.kind == "prompt"][-1:]
    failure = said[end]
    remarks = [remark for remark in failure.remarks if remark.tone == "bad"][:1]
    return [
        *(replace(bubble, text=excerpt(bubble.text), remarks=()) for bubble in asked),
        replace(
            failure,
            text=excerpt(failure.text, next(iter(failure.passages), "")),
            remarks=[replace(remark, text=excerpt(remark.text.partition("\n")[0])) for remark in remarks],
        ),
    ]


def excerpt(text: str, passage: str = "", width: int = _EXCERPT_WIDTH) -> str:
    """A few lines' worth of the text, from its beginning or, if that would miss the passage, from there."""
    text, passage = " ".join(text.split()), passage.strip("…")
    length = width * 2 // 3 if guess_language(text) == "zh" else width
    place = text.find(passage) if passage in text else max(0, text.find(passage[:30]))
    start = place if place + len(passage) > length else 0
    return "…" * (start > 0) + text[start : start + length] + "…" * (start + length < len(text))
