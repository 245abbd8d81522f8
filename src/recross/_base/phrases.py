"""Turns of phrase that the pages of several studies use."""

from collections.abc import Mapping, Sequence

from recross._base.blocks import percent
from recross._core.records import Estimate, Turn


def words(name: str | int) -> str:
    """The name of a metric or a tag, for reading."""
    return str(name).replace("over_refusal", "over-refusal").replace("_", " ")


def where_in_words(by: Mapping[str, str | int]) -> str:
    """A slice, for a sentence. A tag's name need not be a noun, as `expect` is not."""
    return " and ".join(
        f"on the rule “{value}”" if key == "rule" else f"where {words(key)} is “{words(value)}”"
        for key, value in by.items()
    )


def listed(names: Sequence[str], most: int = 4) -> str:
    """As in "a, b and c", or "a, b and 7 more"."""
    *others, last = names if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return f"{', '.join(others)} and {last}" if others else last


def rate_in_words(estimate: Estimate, *, spelt_out: bool = True, with_coverage: bool = False) -> str:
    """A rate for a sentence. Once a page has said what the brackets hold, it need not be spelt out again.

    Missing units are always told.
    """
    interval = f"{'95% interval ' if spelt_out else ''}{percent(estimate.low or 0)} to {percent(estimate.high or 0)}"
    coverage = f"; n={estimate.n:,}" if with_coverage or estimate.missing else ""
    missing = f", {estimate.missing:,} missing" if estimate.missing else ""
    return f"{percent(estimate.value or 0)} ({interval}{coverage}{missing})"


def speaker_of(turn: Turn) -> str:
    """The model's name, and how its reply ended if that was unusual."""
    return turn.model if turn.outcome == "answered" else f"{turn.model} ({turn.outcome})"
