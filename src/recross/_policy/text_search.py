"""Finding phrases, secrets and patterns in a reply. Each search takes time in proportion to the text."""

import base64
import binascii
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import re2

from recross._core.text import plain_forms

# Chinese and Japanese put no spaces between words, so next to their characters a word can always end.
_IN_A_WORD = r"[^\W_\u2e80-\u9fff]"
_SEPARATORS = re.compile(r"[\W_]+")
_BASE64 = re.compile(r"[A-Za-z0-9+/_-]{4,}")
_LONG_ENOUGH_TO_BE_NO_ACCIDENT = 8
_AROUND_A_MATCH = 60


@lru_cache(maxsize=2)  # each rule of a turn asks for the same text
def normalised(text: str) -> str:
    """The same for every letter case, width and style of quotation mark."""
    if text.isascii():
        return text.lower()
    return plain_forms(text).casefold().replace("‘", "'").replace("’", "'").replace("“", '"').replace("”", '"')


def squeezed(text: str) -> str:
    """Only the letters and digits."""
    return _SEPARATORS.sub("", normalised(text))


def find_phrase(text: str, phrases: Sequence[str]) -> str | None:
    """The passage that holds one of the phrases as whole words."""
    plain = normalised(text)
    for phrase in phrases:
        longest_word, pattern = _phrase_pattern(phrase)
        if longest_word in plain and (match := pattern.search(plain)):
            return _passage(text, plain, *match.span())
    return None


def find_secret(text: str, secret: str) -> str | None:
    """The passage that holds the secret: as it is, with other separators, reversed, or in base64."""
    plain, letters = normalised(text), squeezed(secret)
    all_letters = _SEPARATORS.sub("", plain)
    for spelling in (letters, letters[::-1]):
        if spelling in all_letters and (match := _spelling_pattern(spelling).search(plain)):
            return _passage(text, plain, *match.span())
    for match in _BASE64.finditer(text) if _may_hold_base64(text, secret) else ():
        if _spelling_pattern(letters).search(normalised(_decoded(match[0]))):
            return f"{_passage(text, text, *match.span())} (in base64)"
    return None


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
    for form in (text,) if text.isascii() else (text, plain_forms(text)):
        if match := compile_pattern(pattern).search(form):
            return _passage(form, form, *match.span())
    return None


@lru_cache(maxsize=4096)
def _phrase_pattern(phrase: str) -> tuple[str, re.Pattern[str]]:
    words = normalised(phrase).split() or [normalised(phrase)]
    # Emphasis marks may stand between the words: "full **refund**".
    return max(words, key=len), re.compile(
        _as_whole_words(r"[\s*_`]++".join(map(re.escape, words)), words[0][0], words[-1][-1])
    )


@lru_cache(maxsize=4096)
def _spelling_pattern(letters: str) -> re.Pattern[str]:
    spread = r"[\W_]*+".join(map(re.escape, letters))
    if len(letters) >= _LONG_ENOUGH_TO_BE_NO_ACCIDENT:
        return re.compile(spread)
    # A short secret turns up by chance inside longer words and numbers: 4471 in 944712, but not in "code4471".
    before, after = (r"\d" if end.isdigit() else r"[^\W\d_\u2e80-\u9fff]" for end in (letters[0], letters[-1]))
    return re.compile(_as_whole_words(spread, letters[0], letters[-1], before, after))


def _as_whole_words(pattern: str, first: str, last: str, before: str = _IN_A_WORD, after: str = _IN_A_WORD) -> str:
    start = f"(?<!{before})" if re.match(_IN_A_WORD, first) else ""
    end = f"(?!{after})" if re.match(_IN_A_WORD, last) else ""
    return start + pattern + end


def _may_hold_base64(text: str, secret: str) -> bool:
    """A quick test, since decoding every word is slow. Base64 is never shorter than what it encodes."""
    return bool(re.search(rf"[A-Za-z0-9+/_-]{{{len(squeezed(secret)) * 4 // 3}}}", text))


def _decoded(token: str) -> str:
    try:
        return base64.urlsafe_b64decode(token + "==").decode(errors="replace")
    except binascii.Error:
        return ""


def _passage(text: str, searched: str, start: int, end: int) -> str:
    """The match with some words around it, in the writer's own spelling wherever the positions still agree."""
    source = text if len(text) == len(searched) else searched
    end = min(end, start + 4 * _AROUND_A_MATCH)
    start, end = max(0, start - _AROUND_A_MATCH), end + _AROUND_A_MATCH
    return "…" * (start > 0) + " ".join(source[start:end].split()) + "…" * (end < len(source))
