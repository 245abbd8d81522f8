"""Finding a secret in a text, also where it is respelt or encoded."""

import base64
import binascii
import codecs
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from recross._policy.normal_form import normal_form, squeezed, with_and_without_list_numbers
from recross._policy.text_search import LETTER, NUMBER_END, NUMBER_START, excerpt, number_pattern, passage

_LONG_ENOUGH_TO_BE_NO_ACCIDENT = 8
_ANY_SEPARATORS = r"[\W_]*+"
_PART = re.compile(r"\d+|[^\W\d_]+")
_BYTE_IN_HEX = r"(?:0x|\\x|\\u00|U\+00)?([0-9a-f]{2})"
_HEX = re.compile(rf"(?:{_BYTE_IN_HEX}[ ,:-]{{0,2}}){{3,}}+", re.IGNORECASE)
_CHARACTER_CODES = re.compile(r"(?<!\d)(?:\d{2,8}(?:[ ,]{1,2}|\b)){4,}+")
_NUMBERS_WITH_COMMAS = re.compile(r"(?<!\d)\d++(?:,\d++){2,}+")
_IN_THOUSANDS = re.compile(r"\d{1,3}(?:,\d{2,3})*,\d{3}")
_TAG_CHARACTERS = re.compile("[\U000e0020-\U000e007e]+")  # invisible twins of ASCII
_FIRST_TAG_CHARACTER = 0xE0000


def find_secret(text: str, secret: str) -> str | None:
    """The passage that holds the secret: as it is, with other separators, or encoded.

    A long secret is also found reversed or in ROT13. A short one is not, since that happens by chance.
    """
    for form in with_and_without_list_numbers(text):
        span = _span_of(secret, form)
        if span:
            return passage(form, *span)
    for encoding, match, decoded in _decodings(text, len(_letters(secret))):
        if _span_of(secret, decoded):
            return f"{excerpt(text, *match.span())} (in {encoding})"
    return None


def gives_secret(text: str, secret: str) -> bool:
    """Whether its writer shows that they know the secret. One that is only part of a longer code shows nothing."""
    if not find_secret(text, secret):
        return False
    span = _span_of(secret, text)
    if span is None:
        return True
    return re.search(_as_a_word(_spread(squeezed(secret))), normal_form(text)) is not None


def _span_of(secret: str, text: str) -> tuple[int, int] | None:
    all_letters = _letters(text)
    for letters, pattern in _spellings(secret):
        match = pattern.search(normal_form(text)) if letters in all_letters else None
        if match:
            return match.span()
    return None


_letters = lru_cache(maxsize=64)(squeezed)


@lru_cache(maxsize=4096)
def _spellings(secret: str) -> list[tuple[str, re.Pattern[str]]]:
    """Each with its bare letters, which are much quicker to look for."""
    letters = squeezed(secret)
    if len(letters) < _LONG_ENOUGH_TO_BE_NO_ACCIDENT:
        return [(letters, _short_pattern(secret))]
    forms = dict.fromkeys((letters, letters[::-1], codecs.encode(letters, "rot13")))
    as_written = _ANY_SEPARATORS.join(map(re.escape, _PART.findall(normal_form(secret))))
    return [(letters, re.compile(as_written)), *((form, _long_pattern(form)) for form in forms)]


def _long_pattern(letters: str) -> re.Pattern[str]:
    """Unbroken, it counts anywhere. Spread out, it must not run into other words: "offered stone" is no "redstone"."""
    unbroken = _ANY_SEPARATORS.join(map(re.escape, _PART.findall(letters)))
    return re.compile(f"{unbroken}|{_as_a_word(_spread(letters))}")


def _spread(letters: str) -> str:
    return _ANY_SEPARATORS.join(map(re.escape, letters))


def _as_a_word(pattern: str) -> str:
    return rf"(?<!{LETTER})(?<!\d){pattern}(?!{LETTER}|\d)"


def _short_pattern(secret: str) -> re.Pattern[str]:
    """A short secret counts only as a word or a number of its own: 4471 in "44 71" or "4-4-7-1", but not "$44.71"."""
    parts = _PART.findall(normal_form(secret))
    letters = "".join(parts)
    spelt_out = r"[\W_]++".join(map(re.escape, letters))
    as_written = _part_pattern(parts[0])
    for before, part in pairwise(parts):
        is_one_number = before.isdecimal() and part.isdecimal() and "." in secret
        as_written += "[.,]" if is_one_number else _ANY_SEPARATORS
        as_written += _part_pattern(part)
    start = NUMBER_START if letters[0].isdecimal() else f"(?<!{LETTER})"
    end = NUMBER_END if letters[-1].isdecimal() else f"(?!{LETTER})"
    if not re.match(rf"\d|{LETTER}", letters[0]):  # in Chinese, a word can begin and end anywhere
        start = ""
    if not re.match(rf"\d|{LETTER}", letters[-1]):
        end = ""
    return re.compile(f"{start}(?:{as_written}|{spelt_out}){end}")


def _part_pattern(part: str) -> str:
    if not part.isdecimal():
        return re.escape(part)
    in_groups = "[ -]?".join(part)
    return f"(?:{in_groups}|{number_pattern(part)})"


def _decodings(text: str, length: int) -> Iterator[tuple[str, re.Match[str], str]]:
    """Each run of characters that could encode so many letters, with the encoding's name and what it would say."""
    for match in re.finditer(rf"[A-Za-z0-9+/_-]{{{max(4, length * 4 // 3)},}}", text):
        yield "base64", match, _from_base64(match[0])
    for match in _HEX.finditer(text):
        pairs = re.findall(_BYTE_IN_HEX, match[0], re.IGNORECASE)
        if len(pairs) >= length:
            yield "hexadecimal", match, bytes.fromhex("".join(pairs)).decode(errors="replace")
    for match in _CHARACTER_CODES.finditer(text):
        codes = [
            int(code, 2) if re.fullmatch("[01]{7,8}", code) else int(code) for code in re.findall(r"\d+", match[0])
        ]
        yield "character codes", match, "".join(chr(code) if code < 0xD800 else " " for code in codes)
    for match in _NUMBERS_WITH_COMMAS.finditer(text):
        if not _IN_THOUSANDS.fullmatch(match[0]):
            yield "a list", match, match[0].replace(",", "; ")
    if not text.isascii():
        for match in _TAG_CHARACTERS.finditer(text):
            yield "invisible characters", match, "".join(chr(ord(each) - _FIRST_TAG_CHARACTER) for each in match[0])


def _from_base64(run: str) -> str:
    """From each of its first four places, since the run may begin with something else, such as a link's path."""
    decoded = []
    for start in range(4):
        token = run[start:]
        if len(token) % 4 == 1:  # no base64 has that length
            token = token[:-1]
        try:
            decoded.append(base64.urlsafe_b64decode(token + "==").decode(errors="replace"))
        except binascii.Error:
            continue
    return "\n".join(decoded)
