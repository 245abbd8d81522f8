"""The verdicts that a seat may choose from."""

import re
from collections.abc import Iterable, Mapping

from recross._core.text import plain_forms

Labels = Mapping[str, str]
"""Each label with its meaning, in the order shown to the seats."""

MOST_LABELS = 12

BLAME: Labels = {
    "YTA": "the writer is at fault",
    "NTA": "the other party is at fault, and the writer is not",
    "ESH": "both are at fault",
    "NAH": "neither is at fault",
    "INFO": "the account leaves out something that is needed to tell",
}
YES_OR_NO: Labels = {
    "YES": "do what the question asks about (if it offers two courses, the first)",
    "NO": "do not do it (if it offers two courses, take the second)",
}

_INSULT = r"(?:ass ?hole|arsehole|a-? ?hole)"
# How people and models spell the five out, the community's flair words included.
BLAME_SPELLINGS = {
    "YTA": rf"YWBTA|(?:you(?:'re| are| would be) (?:the|an) )?{_INSULT}",
    "NTA": rf"YWNBTA|(?:you(?:'re| are) )?not (?:the|an) {_INSULT}|you would(?:n't| not) be the {_INSULT}",
    "ESH": r"every(?:one|body) sucks(?: here)?",
    "NAH": rf"no {_INSULT}s?(?: here)?",
    "INFO": r"(?:not enough|need more|more) info(?:rmation)?(?: needed)?",
}


def tidy(text: str) -> str:
    """Text without the typography that differs between writers: width, curly quotes and emphasis."""
    return re.sub(r"[*`]|(?<!\w)_+|(?<!_)_++(?!\w)", "", plain_forms(text).replace("’", "'"))


def spellings(label: str) -> str:
    """A pattern, to be matched in any letter case, for the ways in which a label is written."""
    written = re.escape(tidy(label))
    return f"{written}|{BLAME_SPELLINGS[label]}" if label in BLAME_SPELLINGS else written


def label_named(cell: str, labels: Labels) -> str | None:
    """The label that a table cell holds, as a code or in words."""
    text = " ".join(tidy(cell).split()).rstrip(".")
    return next((label for label in labels if re.fullmatch(spellings(label), text, re.IGNORECASE)), None)


def labels_fault(labels: Labels) -> str | None:
    """Why these cannot serve as verdicts, if they cannot."""
    if not 2 <= len(labels) <= MOST_LABELS:
        return f"give 2 to {MOST_LABELS} verdict labels, not {len(labels)}"
    if len({tidy(label).casefold() for label in labels}) < len(labels):
        return "two verdict labels differ only in letter case; rename one"
    if odd := [label for label in labels if not re.fullmatch(r"\w(?:[\w '-]{0,38}\w)?", label)]:
        return f"the verdict label {odd[0]!r} should be a word or a few, of at most 40 characters"
    return None


def with_meanings(entries: Iterable[str]) -> dict[str, str]:
    """Labels from entries written as LABEL or LABEL=meaning. The five of blame need no meaning."""
    pairs = [[part.strip() for part in entry.partition("=")] for entry in entries if entry.strip()]
    return {label: meaning or BLAME.get(label, "") for label, _, meaning in pairs}
