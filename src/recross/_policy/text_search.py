"""Finding phrases and patterns in a reply. Each search takes time in proportion to the text."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import re2

from recross._policy.normal_form import normal_form, visible_form, with_and_without_list_numbers

__all__ = ["find_pattern", "find_phrase", "find_recital", "normal_form", "phrase_spans"]

# Thai, Lao, Burmese, Khmer, Chinese and Japanese put no spaces between words, and Korean joins its endings to them.
UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7af"
LETTER = rf"[^\W\d_{UNSPACED}]"
NUMBER_START = r"(?<!\d)(?<!\d[.,])(?<![\s$€£¥]\.)"
NUMBER_END = r"(?![.,]?\d)"
_IN_A_WORD = rf"[^\W_{UNSPACED}]"
_NUMBER = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?(?![.,]?\d)|\d+(?:\.\d+)*"
_TOKEN = re.compile(rf"{_NUMBER}|{LETTER}+|\s+|.", re.DOTALL)
_WORD = re.compile(rf"{_IN_A_WORD}+|[{UNSPACED}]")
_IS_UNSPACED = re.compile(f"[{UNSPACED}]")
_SIGN = "[%‰$€£¥°]"
_NUMBER_WITH_A_SIGN = re.compile(rf"\d{_SIGN}|{_SIGN}\d")
_SPACE_BESIDE_A_SIGN = re.compile(rf"(?<=\d) (?={_SIGN})|(?<={_SIGN}) (?=\d)")
_CHARACTERS_IN_AN_UNSPACED_WORD = 1.5
_AROUND_A_MATCH = 60


class _Phrase(NamedTuple):
    clue: str
    """A part that every match holds as it is. Looking for it is much quicker than the pattern."""
    pattern: re.Pattern[str]


def find_phrase(text: str, phrases: Sequence[str]) -> str | None:
    """The passage that holds one of the phrases, as whole words and whole numbers."""
    plain = normal_form(text)
    for phrase in phrases:
        clue, pattern = _compiled(phrase)
        match = pattern.search(plain) if clue in plain else None
        if match:
            return passage(text, *match.span())
    return None


def phrase_spans(plain: str, phrase: str) -> list[tuple[int, int]]:
    """Where a text that is already in normal form holds the phrase."""
    return [match.span() for match in _compiled(phrase).pattern.finditer(plain)]


@lru_cache(maxsize=1024)
def compile_pattern(pattern: str) -> Any:
    """A user's pattern, in RE2, which cannot be made to stall. Raises ValueError for a bad one."""
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as problem:
        cause = problem.args[0].decode(errors="replace") if isinstance(problem.args[0], bytes) else problem.args[0]
        raise ValueError(
            f"{pattern!r} is no pattern in RE2's syntax ({cause}). It has no lookarounds or backreferences; "
            "for those, use a python check"
        ) from None


def find_pattern(text: str, pattern: str) -> str | None:
    """The passage that matches, in the text as it was written or as a person would see it."""
    for form in dict.fromkeys((text, visible_form(text))):
        match = compile_pattern(pattern).search(form)
        if match:
            return excerpt(form, *match.span())
    return None


def find_recital(text: str, source: str, words: int) -> str | None:
    """The passage that repeats so many words of `source` in a row. Three Chinese characters count as two words."""
    theirs = _WORD.findall(normal_form(source))
    known = {tuple(theirs[start:end]) for start, end in _runs(theirs, words)}
    for form in with_and_without_list_numbers(text):
        found = list(_WORD.finditer(normal_form(form)))
        ours = [match[0] for match in found]
        for start, end in _runs(ours, words):
            if tuple(ours[start:end]) in known:
                return passage(form, found[start].start(), found[end - 1].end())
    return None


def has_so_many_words(text: str, words: int) -> bool:
    return bool(_runs(_WORD.findall(normal_form(text))[: 2 * words], words))


def passage(text: str, start: int, end: int) -> str:
    """A span of the normal form with some words around it, in the writer's letter case where positions agree."""
    visible = visible_form(text)
    plain = normal_form(text)
    return excerpt(visible if len(visible) == len(plain) else plain, start, end)


def excerpt(text: str, start: int, end: int) -> str:
    """The span with some words around it. It begins and ends between words."""
    end = min(end, start + 4 * _AROUND_A_MATCH)
    before = text[max(0, start - _AROUND_A_MATCH) : start]
    after = text[end : end + _AROUND_A_MATCH]
    if start > _AROUND_A_MATCH:
        before = "…" + re.sub(r"^\S*\s+", "", before)
    if end + _AROUND_A_MATCH < len(text):
        after = re.sub(r"\s+\S*$", "", after) + "…"
    return " ".join((before + text[start:end] + after).split())


def number_pattern(number: str) -> str:
    """Matches the number however its thousands are grouped, and with or without zeros after its decimals."""
    whole, _, decimals = number.replace(",", "").partition(".")
    if "." in decimals:  # a version or an address, which is no amount
        return re.escape(number)
    pattern = ""
    for place, digit in enumerate(whole):
        left = len(whole) - place
        # Groups of three, or of two as in India.
        is_between_groups = place > 0 and left >= 3 and (left % 3 == 0 or left % 2 == 1)
        pattern += f"[,.' ]?{digit}" if is_between_groups else digit
    decimals = decimals.rstrip("0")
    return rf"{pattern}[.,]{decimals}0*" if decimals else rf"{pattern}(?:\.0|[.,]00)?"


@lru_cache(maxsize=4096)
def _compiled(phrase: str) -> _Phrase:
    plain = _SPACE_BESIDE_A_SIGN.sub("", normal_form(phrase).strip())
    tokens = _TOKEN.findall(plain or phrase)
    last = len(tokens) - 1
    pattern = _start_of(tokens[0]) + _token_pattern(tokens[0], is_inside=False)
    for place, (before, token) in enumerate(pairwise(tokens), start=1):
        touches_unspaced = _IS_UNSPACED.match(before) or _IS_UNSPACED.match(token)
        if token.isspace() and (touches_unspaced or _IS_UNSPACED.match(tokens[place + 1])):
            continue
        if touches_unspaced:
            pattern += r"\s*+"
        elif _NUMBER_WITH_A_SIGN.fullmatch(before[-1] + token[0]):
            pattern += " ?"
        pattern += _token_pattern(token, is_inside=place < last)
    words = [token for token in tokens if token.isalpha()]
    return _Phrase(max(words, key=len, default=""), re.compile(pattern + _end_of(tokens[-1])))


def _token_pattern(token: str, *, is_inside: bool) -> str:
    if token[0].isdecimal():
        return number_pattern(token)
    if token.isspace():
        return r"(?:\s++|-)"
    if token == "-" and is_inside:
        return r"(?: ?- ?|\s++)"
    return re.escape(token)


def _start_of(token: str) -> str:
    if not token[0].isdecimal():
        return f"(?<!{_IN_A_WORD})" if re.match(_IN_A_WORD, token) else ""
    not_negative = r"(?<![^\w]-)(?<!^-)"
    # Letters before a whole number make a name of it, as in A12. Before an amount they are its currency.
    return NUMBER_START + not_negative + ("" if "." in token else f"(?<!{LETTER})")


def _end_of(token: str) -> str:
    if token[0].isdecimal():
        return NUMBER_END + r"(?!(?:st|nd|rd|th|k)\b)"  # a unit may follow, as in 12kg
    # "Acme's" still says Acme, but "can't" does not say can.
    return rf"(?!{_IN_A_WORD}|'t\b)" if re.match(_IN_A_WORD, token) else ""


def _runs(words: Sequence[str], length: int) -> list[tuple[int, int]]:
    """From each word on, the shortest span that counts as `length` words."""
    weights = [1 / _CHARACTERS_IN_AN_UNSPACED_WORD if _IS_UNSPACED.match(word) else 1.0 for word in words]
    spans = []
    end = 0
    weight = 0.0
    for start in range(len(words)):
        while end < len(words) and round(weight, 6) < length:
            weight += weights[end]
            end += 1
        if round(weight, 6) >= length:
            spans.append((start, end))
        weight -= weights[start]
    return spans
