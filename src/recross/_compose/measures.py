"""Plain measures of written text: length, word entropy and distinct-2."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from math import log2

import rjieba

from recross._core.text import plain_forms

_PIECE = re.compile(r"([\u4e00-\u9fff]+)|[^\W\u4e00-\u9fff]+(?:['’][a-z]+)?")


def words(text: str) -> list[str]:
    """Lower-case words without punctuation. Chinese has no spaces, so it is segmented with a dictionary."""
    found: list[str] = []
    for piece in _PIECE.finditer(plain_forms(text).casefold()):
        found += rjieba.cut(piece[0]) if piece[1] else [piece[0]]
    return found


def word_entropy(texts: Iterable[Sequence[str]]) -> float | None:
    """Shannon entropy, in bits, of the words of all the texts together."""
    counts = Counter(word for text in texts for word in text)
    total = counts.total()
    return sum(count / total * log2(total / count) for count in counts.values()) if total else None


def distinct_2(texts: Iterable[Sequence[str]]) -> float | None:
    """Different pairs of adjacent words as a share of all such pairs. No pair spans two texts."""
    pairs = Counter(pair for text in texts for pair in pairwise(text))
    return len(pairs) / pairs.total() if pairs else None
