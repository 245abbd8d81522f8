"""What compose tells its user."""

from collections import Counter
from collections.abc import Sequence

from recross._base.blocks import Cell, Table
from recross._compose.account import Spread, TextMeasures
from recross._compose.base import WHOLE_ITEM
from recross._compose.writing import UNFINISHED, Written


def reasons_table(items: Sequence[Written]) -> Table:
    losses = [loss for item in items for loss in item.losses if loss.reason != UNFINISHED]
    counts = [
        Counter(each.reason for item in items for each in item.rejections),
        Counter(loss.reason for loss in losses if loss.what != WHOLE_ITEM),
        Counter(loss.reason for loss in losses if loss.what == WHOLE_ITEM),
    ]
    rows = [[reason, *(f"{count[reason]:,}" for count in counts)] for reason, _ in sum(counts, Counter()).most_common()]
    return Table("Dropped", "", ["Reason", "Attempts rejected", "Forms dropped", "Items dropped"], rows)


def measures_table(measures: Sequence[TextMeasures]) -> Table:
    rows: list[list[Cell]] = [
        [
            each.form + (" (twins)" if each.twins else ""),
            each.language,
            f"{each.texts:,}",
            _spread(each.words, 0),
            None if each.word_entropy is None else f"{each.word_entropy:.2f}",
            None if each.distinct_2 is None else f"{each.distinct_2:.2f}",
            _spread(each.similarity, 2) if each.similarity else None,
        ]
        for each in measures
    ]
    columns = ["Form", "Language", "Texts", "Words (range)", "Entropy, bits", "Distinct-2", "Similarity (range)"]
    return Table("Text", "", columns, rows).without_empty_columns()


def _spread(spread: Spread, digits: int) -> str:
    return f"{spread.mean:.{digits}f} ({spread.least:.{digits}f} to {spread.most:.{digits}f})"
