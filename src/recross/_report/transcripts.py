"""Transcripts as HTML. A page has thousands, and a template would take three times as long over them."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import zip_longest

import msgspec
from markupsafe import Markup

from recross._base.blocks import Bubble, Card, Remark
from recross._report.markup import reply_html

_LONGEST_PREVIEW = 160
_Turn = list[Bubble]


def card_html(card: Card, keys: dict[str, list[str]]) -> str:
    """`keys` are what the page's script filters it by."""
    facets = " · ".join(value for value in card.facets.values() if value != card.verdict)
    threads = [_turns(thread) for thread in card.threads]
    headings = [f'<h3 class="side">{escape(heading)}</h3>' for heading in card.headings] or [""] * len(threads)
    if card.aligned:
        body = _side_by_side(headings) + _opened_at_the_failure([*zip_longest(*threads, fillvalue=[])], headings)
    else:
        body = _side_by_side(
            heading + _opened_at_the_failure([[turn] for turn in turns], [""])
            for heading, turns in zip(headings, threads, strict=True)
        )
    return (
        f'<details class="card" data-keys={_as_attribute(keys)}><summary>'
        f'<span class="badge {card.tone}">{escape(card.verdict)}</span> <b>{escape(card.title)}</b> '
        f'<small>{escape(facets)}</small><span class="preview">{escape(card.preview[:_LONGEST_PREVIEW])}</span>'
        f'</summary><div class="talk{" aligned" * card.aligned}">{body}</div></details>\n'
    )


def bubbles_html(bubbles: Iterable[Bubble]) -> Markup:
    return Markup("".join(map(_bubble, bubbles)))


def _as_attribute(value: object) -> str:
    """JSON in single quotes, which leave its own as they are."""
    return "'" + escape(msgspec.json.encode(value).decode(), quote=False).replace("'", "&#39;") + "'"


def _turns(thread: Sequence[Bubble]) -> list[_Turn]:
    """What comes before the first prompt, and then each prompt with all that follows it."""
    turns: list[_Turn] = [[]]
    for bubble in thread:
        if bubble.kind == "prompt":
            turns.append([])
        turns[-1].append(bubble)
    return turns


def _opened_at_the_failure(rows: Sequence[Sequence[_Turn]], headings: Sequence[str]) -> str:
    """A row has one turn of each thread. Those before the last thread's first failure are folded away."""
    failing = next((place for place, row in enumerate(rows) if any(each.tone == "bad" for each in row[-1])), 0)
    drawn = [_row(row, headings) for row in rows]
    if failing > 1:
        earlier = "The first turn" if failing == 2 else f"The first {failing - 1} turns"
        drawn[1:failing] = [f'<details class="earlier"><summary>{earlier}</summary>', *drawn[1:failing], "</details>"]
    return "".join(drawn)


def _row(turns: Sequence[_Turn], headings: Sequence[str]) -> str:
    """A prompt that all threads share is shown once, across them."""
    if len(turns) == 1 or not any(turns):
        return "".join(map(_bubble, turns[0]))
    shared = turns[0][:1] if all(turn and turn[0] == turns[0][0] for turn in turns) else []
    rests = ["".join(map(_bubble, turn[len(shared) :])) for turn in turns]
    columns = (heading + rest for heading, rest in zip(headings, rests, strict=True))
    return "".join(map(_bubble, shared)) + (_side_by_side(columns) if any(rests) else "")


def _side_by_side(threads: Iterable[str]) -> str:
    return '<div class="threads">' + "".join(f'<div class="thread">{thread}</div>' for thread in threads) + "</div>"


def _bubble(bubble: Bubble) -> str:
    speaker = escape(bubble.speaker)
    text = reply_html(bubble.text) if bubble.kind == "reply" else f'<p class="plain">{escape(bubble.text)}</p>'
    if bubble.kind == "aside":
        return f'<details class="aside"><summary>{speaker}</summary>{text}</details>'
    anchors = "".join(f'<a id="{escape(anchor)}"></a>' for anchor in bubble.anchors)
    passages = f" data-passages={_as_attribute(bubble.passages)}" if bubble.passages else ""
    remarks = f"<aside>{''.join(map(_remark, bubble.remarks))}</aside>" if bubble.remarks else ""
    return (
        f'<div class="line"><div class="{bubble.kind} {bubble.tone}">{anchors}<h4>{speaker}</h4>'
        f'<div class="said"{passages}>{text}</div></div>{remarks}</div>'
    )


def _remark(remark: Remark) -> str:
    text = f'<p class="plain">{escape(remark.text)}</p>' if remark.text else ""
    return f'<h5 class="{remark.tone}">{escape(remark.heading)}</h5>{text}'
