"""A turn's messages for reading, in the same way on every page."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial

from recross._base.blocks import Bubble, Card, Remark, Tone
from recross._base.phrases import speaker_of
from recross._core.messages import Message, is_retrieved
from recross._core.records import Turn
from recross._core.text import guess_language
from recross._scoring.quoting import call_in_words

_EXCERPT_WIDTH = 260
_CALL = re.compile(r"\S+\(\s*\{")
_JSON_TEXT = re.compile(r'"(?:[^"\\]|\\.)*"')
_MOST_SEARCHED = 20_000
_EXCERPT_LINES = 5
_WORD_SO_FAR = re.compile(r"[A-Za-z0-9]{1,30}$")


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
    if turn.beside:
        bubbles.append(Bubble("Beside the reply, read by exact checks only", "\n".join(turn.beside), "aside"))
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
            text=_failure_in_brief(failure),
            remarks=[replace(remark, text=excerpt(remark.text.partition("\n")[0])) for remark in remarks],
        ),
    ]


def _failure_in_brief(failure: Bubble) -> str:
    if failure.kind == "action":
        return evidence_in_brief(failure.text)
    return reply_excerpt(failure.text, next(iter(failure.passages), ""))


def evidence_in_brief(evidence: str, width: int = _EXCERPT_WIDTH) -> str:
    """Evidence for one line of a page. In a call, long texts lose their middles first, so that no argument is lost."""
    evidence = " ".join(evidence.split())
    for longest in (120, 60, 30, 16) if _CALL.match(evidence) else ():
        if len(evidence) > width:
            evidence = _JSON_TEXT.sub(partial(_without_its_middle, longest=longest), evidence)
    if _CALL.match(evidence) or len(evidence) <= width:
        return evidence
    return f"{evidence[:width]}…"


def _without_its_middle(text: re.Match[str], longest: int) -> str:
    if len(text[0]) <= longest:
        return text[0]
    start = text[0][: longest // 2].rstrip("\\")
    end = text[0][-longest // 2 : -1].replace('"', "'")
    return f'{start}…{end}"'


def excerpt(text: str, passage: str = "", width: int = _EXCERPT_WIDTH) -> str:
    """A few lines' worth of the text on one line, from its beginning or, if that would miss the passage, from there."""
    return " ".join(reply_excerpt(" ".join(text.split()), passage, width).split())


def _find(passage: str, text: str) -> tuple[int, str]:
    """Evidence is quoted without Markdown's marks, so the text may hold only pieces of it. The longest stands in."""
    if passage in text:
        return text.find(passage), passage
    piece = SequenceMatcher(None, text[:_MOST_SEARCHED], passage, autojunk=False).find_longest_match()
    return piece.a, text[piece.a : piece.a + piece.size]


def reply_excerpt(text: str, passage: str = "", width: int = _EXCERPT_WIDTH) -> str:
    """The same with its line breaks, without which a Markdown heading would swallow all that follows it."""
    lines = [" ".join(line.split()) for line in text.splitlines() if line.strip()]
    text = "\n".join(lines)
    flat = " ".join(lines)
    passage = passage.strip("…")
    length = width * 2 // 3 if guess_language(text) == "zh" else width
    place, passage = _find(passage, flat)
    start = 0
    if place + len(passage) > length or text.count("\n", 0, place + len(passage)) >= _EXCERPT_LINES:
        line = text.rfind("\n", 0, place) + 1
        begun = _WORD_SO_FAR.search(text, max(0, place - 30), place)
        start = begun.start() if begun else place
        if place + len(passage) - line <= length:
            start = line
    shown = "\n".join(text[start : start + length].split("\n")[:_EXCERPT_LINES])
    before = "…" if start and text[start - 1] != "\n" else ""
    after = "…" if start + len(shown) < len(text) else ""
    return f"{before}{shown}{after}"
