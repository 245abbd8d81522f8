"""Reading a seat's verdict from its reply. A verdict that is absent or in doubt is missing, never a guess."""

import re
from functools import lru_cache
from typing import NamedTuple

from recross._core.reasoning import final_answer
from recross._studies.debates.labels import Labels, spellings, tidy

_FLAGS = re.IGNORECASE | re.MULTILINE
_WHICH = r"(?:(?:current|final|new|revised|updated|own) )"
_MARKER = re.compile(
    rf"\bmy {_WHICH}*verdict(?: (?:is|remains|stays)\b(?: now\b)? ?:?| ?[:=–—-])"
    rf"|(?:^|(?<=[.!?{{,]))[ \t#-]{{0,8}}{_WHICH}*verdict ?(?:[:=–—]|$)"
    r"|我(?:目前|当前|现在|最终)?的(?:最终|当前)?(?:判断|裁决|判定|结论)(?:仍然是|仍是|是|为)?:?",
    _FLAGS,
)
_FINAL = re.compile("final|最终", re.IGNORECASE)
_BLOCK_QUOTE = re.compile(r"^[ \t]*>.*$", re.MULTILINE)
_QUOTATION = re.compile(r'"[^"\n]*"|“[^“”\n]*”|「[^「」\n]*」')
_ATTRIBUTION = re.compile(r"\bagent ?\d+(?: (?:said|says|wrote|writes|stated|states))[:, ']*\Z", re.IGNORECASE)
_LEAD_IN = r"[\s\[(【<'#]{0,12}(?:(?:still|now|a soft|soft|a gentle|gentle|action|option) )?"
_END_OF_PHRASE = re.compile(r"[ \t]*(?:$|[^\w\s']|'(?!\w)|(?:because|since|as|for)\b)", _FLAGS)
_LETTER = "[A-Za-z0-9]"  # not \w, since Chinese puts no space around a label


class Reading(NamedTuple):
    verdict: str | None
    reason: str = ""


def read_verdict(reply: str, labels: Labels) -> Reading:
    """The stated verdict; failing that, an announced change; failing that, a label that opens the reply alone."""
    finder = _finder(tuple(labels))
    text = _own_words(tidy(final_answer(reply)))
    stated = finder.stated(text) or finder.announced(text) or finder.leading(text)
    if len(stated) > 1:
        return Reading(None, f"ambiguous: the reply gives {' and '.join(sorted(stated))}")
    return Reading(stated.pop()) if stated else Reading(None, "unreadable: the reply states no verdict")


def _own_words(text: str) -> str:
    """Drop what the reply quotes from others. A reply that is one quotation from end to end is the seat's own."""

    def unless_a_verdict(quotation: re.Match[str]) -> str:
        inside = quotation[0][1:-1]
        is_borrowed = _MARKER.search(inside) and " " in inside and len(quotation[0]) < len(text)
        return " " if is_borrowed else inside

    return _QUOTATION.sub(unless_a_verdict, _BLOCK_QUOTE.sub("", text)).strip()


class _Finder:
    def __init__(self, labels: tuple[str, ...]) -> None:
        # Longest first, so that "agree strongly" is not read as "agree".
        self.labels = sorted(labels, key=len, reverse=True)
        choices = "|".join(f"({spellings(label)})" for label in self.labels)
        label = rf"(?<!{_LETTER})(?:{choices})(?!{_LETTER})"
        self._anywhere = re.compile(label, _FLAGS)
        self._in_slot = re.compile(_LEAD_IN + label, _FLAGS)
        self._alternative = re.compile(rf"[ \])]{{0,3}}(?:[/|,(]|,? ?(?:or maybe|or|and|或者|或)) ?\[?{label}", _FLAGS)
        self._change = re.compile(
            r"\bI(?:'m| am|'ll| will|'ve| have)? (?:now )?(?:chang|switch|revis|updat|mov)(?:e|es|ed|ing)?"
            rf"(?: my (?:verdict|vote|answer))?(?: from [\w' -]{{1,40}}?)? to {label}",
            _FLAGS,
        )

    def stated(self, text: str) -> set[str]:
        found: set[str] = set()
        for marker in _MARKER.finditer(text):
            if _ATTRIBUTION.search(text[max(0, marker.start() - 40) : marker.start()]):
                continue
            slot = self._slot(text, marker.end())
            # A verdict called final settles those before it.
            found = slot if slot and _FINAL.search(marker[0]) else found | slot
        return found

    def announced(self, text: str) -> set[str]:
        return {self._name(change) for change in self._change.finditer(text) if self._is_label(change)}

    def leading(self, text: str) -> set[str]:
        first = self._in_slot.match(text)
        if not first or not self._is_label(first):
            return set()
        # "Nah, ..." and "No, ..." open ordinary sentences.
        if not self._is_code(first) and not re.match(r"[\])]?[ \t]*(?:$|[.。:])", text[first.end() :], re.MULTILINE):
            return set()
        others = {self._name(match) for match in self._anywhere.finditer(text) if self._is_code(match)}
        return self._slot(text, 0) | others

    def _slot(self, text: str, start: int) -> set[str]:
        """The label at this place, with any that are offered as its alternatives."""
        found: set[str] = set()
        match = self._in_slot.match(text, start)
        if match and not self._is_label(match):
            # "nta or esh": the first is a label because a second follows.
            match = match if self._alternative.match(text, match.end()) else None
        while match:
            found.add(self._name(match))
            match = self._alternative.match(text, match.end())
            match = match if match and self._is_label(match) else None
        return found

    def _name(self, match: re.Match[str]) -> str:
        return self.labels[(match.lastindex or 1) - 1]

    @staticmethod
    def _is_code(match: re.Match[str]) -> bool:
        written = match[match.lastindex or 0]
        return len(written) > 1 and written.isupper()

    def _is_label(self, match: re.Match[str]) -> bool:
        """Tell a label from an ordinary word that is spelt alike, as in "A hard case" or "no idea"."""
        return self._is_code(match) or bool(_END_OF_PHRASE.match(match.string, match.end()))


_finder = lru_cache(maxsize=64)(_Finder)
