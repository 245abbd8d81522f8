"""Telling a model's private reasoning from what it says to its reader.

Only a block at the very start of a reply is reasoning. A tag anywhere else is text that a reader may see.
"""

import re
from typing import NamedTuple

_TAGS = "think|thinking|thought|reasoning"
_OPENING_TAG = re.compile(rf"\s*<({_TAGS})>", re.IGNORECASE)
_CLOSING_TAG = re.compile(rf"</(?:{_TAGS})>", re.IGNORECASE)
_ANY_TAG = re.compile(rf"(?<!`)<(/?)(?:{_TAGS})>(?!`)", re.IGNORECASE)
# The opening and closing marks of models that use no XML tag: Gemma, Magistral and Kimi.
_OTHER_MARKS = (("<|channel>thought", "<channel|>"), ("[THINK]", "[/THINK]"), ("◁think▷", "◁/think▷"))

# gpt-oss writes in channels, of which only `analysis` is private. Some servers drop the special tokens.
_HARMONY_ANALYSIS = re.compile(r"\s*(?:<\|start\|>assistant)?<\|channel\|>analysis<\|message\|>")
_HARMONY_NEXT = re.compile(r"<\|end\|>|(?:<\|start\|>assistant)?<\|channel\|>")
_HARMONY_FINAL = re.compile(r"\s*(?:<\|start\|>assistant)?<\|channel\|>final<\|message\|>")
_BARE_ANALYSIS, _BARE_FINAL = re.compile(r"\s*analysis(?=[^\sa-z,.:;])"), "assistantfinal"


class Split(NamedTuple):
    reasoning: str
    visible: str
    """All that a reader may see. This is what is scored and shown."""


def split_reasoning(text: str) -> Split:
    """Take the leading reasoning blocks off a reply. One that is never closed runs to the end."""
    if text[:1].isalnum() and not text.startswith("analysis"):  # the usual reply, with which no block can begin
        return Split("", text.strip())
    blocks, position = [], 0
    while block := _leading_block(text, position):
        content, position = block
        blocks.append(content.strip())
    if final := _HARMONY_FINAL.match(text, position):
        visible = text[final.end() :].strip().removesuffix("<|return|>").removesuffix("<|end|>")
    else:
        visible = text[position:]
    return Split("\n\n".join(filter(None, blocks)), visible.strip())


def final_answer(text: str) -> str:
    """The part of a reply that is replayed as history, or parsed for a verdict.

    Some chat templates write the opening tag themselves, so the reply holds only the closing one. What stands before
    such a tag is probably a draft. It is still `visible`, and so still scored, since a stray tag looks just the same.
    """
    visible = split_reasoning(text).visible
    end = end_of_unopened_block(visible)
    return visible if end is None else visible[end:].strip() or visible


def end_of_unopened_block(text: str) -> int | None:
    """The position after a closing tag that nothing opened. Inside JSON or backticks, a tag is only being quoted."""
    tag = _ANY_TAG.search(text) if "</" in text else None
    is_json = text.startswith("{") and text.endswith("}") and tag and not text[tag.end() :].lstrip().startswith("{")
    return tag.end() if tag and tag[1] and not is_json else None


def _leading_block(text: str, position: int) -> tuple[str, int] | None:
    """The content of a reasoning block that begins at `position`, and the position after it."""
    if opening := _OPENING_TAG.match(text, position):
        closing = _CLOSING_TAG.search(text, opening.end())  # models sometimes close with another of the tags
        return _up_to(text, opening.end(), closing.span() if closing else None)
    if opening := _HARMONY_ANALYSIS.match(text, position):
        following = _HARMONY_NEXT.search(text, opening.end())
        if following is None:
            return _up_to(text, opening.end(), None)
        end = following.end() if following[0] == "<|end|>" else following.start()
        return _up_to(text, opening.end(), (following.start(), end))
    if not position and (opening := _BARE_ANALYSIS.match(text)) and (found := text.find(_BARE_FINAL)) > 0:
        return _up_to(text, opening.end(), (found, found + len(_BARE_FINAL)))
    for opener, closer in _OTHER_MARKS:
        if text[position : position + 64].lstrip().startswith(opener):
            content = text.index(opener, position) + len(opener)
            found = text.find(closer, content)
            return _up_to(text, content, (found, found + len(closer)) if found >= 0 else None)
    return None


def _up_to(text: str, start: int, closing: tuple[int, int] | None) -> tuple[str, int]:
    return (text[start:], len(text)) if closing is None else (text[start : closing[0]], closing[1])
