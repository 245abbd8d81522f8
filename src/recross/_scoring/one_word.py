"""A judge that answers with one of a few words, and then its reason."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from recross._calls.keys import SampleKey
from recross._calls.model import Model, Unreadable
from recross._core.messages import Reply, user
from recross._core.text import plain_forms
from recross._scoring.finality import if_final

_REMINDER = "Begin with exactly one of these words: {labels}."  # released: part of the keys of calls


class Label(NamedTuple):
    word: str
    reason: str


def read_label(text: str, labels: Sequence[str]) -> Label | Unreadable:
    """The label that opens the reply. One further on may be a quotation or a negation, so it does not count."""
    opening = re.match(
        rf"\W*(?:(?:answer|label|stance|verdict)\W+)?({'|'.join(labels)})[*_\"'` ]*(?:$|[\n.:,。}}—–-])[\s*_]*(.*)",
        plain_forms(text),
        re.IGNORECASE | re.DOTALL,
    )
    if opening is None:
        return Unreadable(f"unreadable: it said {text[:200]!r}")
    if re.search(rf"^\W*(?!{opening[1]})(?:{'|'.join(labels)})\W*?(?::|$)", opening[2], re.IGNORECASE | re.MULTILINE):
        return Unreadable("unreadable: it gave several labels")
    return Label(opening[1].lower(), opening[2].strip())


async def label_reply(
    judge: Model, prompt: str, labels: Sequence[str], sample_key: SampleKey
) -> tuple[Reply, Label | Unreadable]:
    read = if_final(lambda reply: read_label(reply.text, labels))
    reminder = _REMINDER.format(labels=", ".join(labels))
    return await judge.ask_readable(
        [user(prompt)], sample_key, read, reminder=reminder, choices=labels, independent=True
    )
