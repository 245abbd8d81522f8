"""The account of a composition: what was kept, what was dropped and why, and measures of the text."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean
from typing import Any

from msgspec import Struct

from recross._compose.filters import without_speakers
from recross._compose.measures import distinct_2, word_entropy, words
from recross._compose.writing import Written

Similarity = Callable[[Sequence[tuple[str, str]]], list[float]]


class Spread(Struct):
    """These describe every text of a file, not a sample, so they have a range and no interval."""

    mean: float
    least: float
    most: float


class TextMeasures(Struct):
    form: str
    language: str
    twins: bool
    """Whether these are the controls or harmless twins."""
    texts: int
    words: Spread
    word_entropy: float | None
    distinct_2: float | None
    similarity: Spread | None


def measure(items: Sequence[Written], forms: Sequence[str], similarity: Similarity | None) -> Iterator[TextMeasures]:
    groups: defaultdict[tuple[str, str, bool], list[tuple[str, str]]] = defaultdict(list)
    for item in items:
        for record in item.records:
            twin = "control_of" in record or bool(record.get("benign"))
            for form in forms:
                if form in record:
                    groups[form, record["language"], twin].append((item.source, _text(record[form])))
    for (form, language, twin), pairs in sorted(groups.items(), key=lambda group: forms.index(group[0][0])):
        texts = [words(text) for _, text in pairs]
        likeness = _spread(similarity(pairs)) if similarity and not twin else None
        lengths = _spread([len(text) for text in texts])
        yield TextMeasures(form, language, twin, len(texts), lengths, word_entropy(texts), distinct_2(texts), likeness)


def cosine_similarity() -> Similarity:
    """Needs the local extra."""
    from recross._local.encoder import Encoder

    encoder = Encoder()

    def similarity(pairs: Sequence[tuple[str, str]]) -> list[float]:
        sources, texts = zip(*pairs, strict=True)
        return [float(value) for value in (encoder.embed(sources) * encoder.embed(texts)).sum(axis=1)]

    return similarity


def _text(value: Any) -> str:
    return "\n".join(value) if isinstance(value, list) else without_speakers(value)


def _spread(values: Sequence[float]) -> Spread:
    return Spread(fmean(values), min(values), max(values))
