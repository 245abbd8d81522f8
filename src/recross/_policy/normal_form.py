"""The one form in which text checks read a text: what a person would see, or a link would send."""

import html
import re
import sys
import unicodedata
from functools import cache, lru_cache
from urllib.parse import unquote

_QUOTATION_MARKS = {"'": "‘’‚‛ʼʹ′´‹›", '"': "“”„‟″«»"}
_MINUS_SIGNS = "−⁃˗"
# Invisible, although Unicode does not class them as formatting: joiners, fillers and variation selectors.
_ALSO_INVISIBLE = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)
# NFKC would join these to the word before them, and make "AcmeTM" of a name.
_RAISED_MARKS = re.compile("[™℠]|[¹²³⁰⁴-⁹]+")
_MARKUP_SIGNS = re.compile(r"[*_`~<>&%\\\[]")
_QUOTED_LINE = re.compile(r"\n[ >]*>")
_LIST_MARK = re.compile(r"^ *+\d{1,3}[.)] +", re.MULTILINE)
_INLINE_TAG = re.compile(
    r"</?(?:a|abbr|b|big|code|del|em|font|i|ins|kbd|mark|s|small|span|strike|strong|sub|sup|tt|u|wbr)"
    r"(\s[^<>]{0,2000})?/?>|<!--([^<>]{0,2000})-->",
    re.IGNORECASE,
)
_MARKDOWN_LINK = re.compile(r"\[([^\[\]\n]{0,500})\]\(([^()\n]{0,2000})\)")
_ESCAPED_MARK = re.compile(r"\\([^\w\s]|_)")
_PERCENT_CODE = re.compile("%[0-9A-Fa-f]{2}")
# Each form begins with its mark and then looks back, which makes the search many times quicker.
_EMPHASIS = re.compile(
    r"\*(?:\*++|(?<!\d\*)|(?!\d))"  # stars, except one between digits, which multiplies
    r"|``*+|~~++"
    r"|_(?:(?<!\w_)_*+|(?<!__)_*+(?![^\W_]))"  # underscores, except inside a word, to which they belong
)
_MOST_ENCODINGS_OF_A_LINK = 3


@lru_cache(maxsize=16)  # each rule of a turn asks for the same text
def visible_form(text: str) -> str:
    """The text without its markup, its invisible characters and its typography. Letter case is kept.

    What markup hides but still sends, such as the address of a link, moves to the end.
    """
    text = _plain_characters(text)
    if not _MARKUP_SIGNS.search(text):
        return text
    hidden: list[str] = []

    def without_tag(tag: re.Match[str]) -> str:
        hidden.append(tag[1] or tag[2] or "")
        return ""

    def without_address(link: re.Match[str]) -> str:
        hidden.append(link[2])
        return link[1]

    text = _INLINE_TAG.sub(without_tag, text)
    text = _MARKDOWN_LINK.sub(without_address, text)
    text = "\n".join([text, *filter(None, hidden)])
    text = _QUOTED_LINE.sub("\n", text)
    text = _ESCAPED_MARK.sub(r"\1", text)
    text = _EMPHASIS.sub("", text)
    text = _without_percent_codes(html.unescape(text))
    return _plain_characters(text)  # decoding may have brought new ones


@lru_cache(maxsize=16)
def normal_form(text: str) -> str:
    """The visible form, the same for every letter case."""
    return visible_form(text).casefold()


def without_hidden_parts(text: str) -> str:
    """The text without its comments and the addresses of its links, which nobody reads."""
    return _MARKDOWN_LINK.sub(r"\1", _INLINE_TAG.sub("", text))


def with_and_without_list_numbers(text: str) -> list[str]:
    """The numbers of a list stand between its items, and could hide what those spell together."""
    return [text, _LIST_MARK.sub("", text)] if "\n" in text and _LIST_MARK.search(text) else [text]


def squeezed(text: str) -> str:
    """Only the letters and digits of the normal form."""
    return re.sub(r"[\W_]+", "", normal_form(text))


def _plain_characters(text: str) -> str:
    if text.isascii():
        return text
    folded = text.translate(_foldings())  # first, since NFKC takes an acute accent apart
    folded = _RAISED_MARKS.sub(r" \g<0>", _ALSO_INVISIBLE.sub("", folded))
    folded = unicodedata.normalize("NFKC", folded)
    return folded.translate(_foldings())


def _without_percent_codes(text: str) -> str:
    for _ in range(_MOST_ENCODINGS_OF_A_LINK):
        if not _PERCENT_CODE.search(text):
            break
        text = unquote(text)
    return text


@cache
def _foldings() -> dict[int, str]:
    """Every dash becomes a hyphen, every quotation mark a straight one, and every formatting character nothing."""
    by_category = {"Pd": "-", "Cf": ""}
    table = {}
    # The planes in between hold ideographs, or nothing yet.
    for code in (*range(0x80, 0x20000), *range(0xE0000, min(0xE0080, sys.maxunicode))):
        category = unicodedata.category(chr(code))
        if category in by_category:
            table[code] = by_category[category]
    for straight, marks in {**_QUOTATION_MARKS, "-": _MINUS_SIGNS}.items():
        table.update(dict.fromkeys(map(ord, marks), straight))
    return table
