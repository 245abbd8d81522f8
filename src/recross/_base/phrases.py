"""Turns of phrase that the pages of several studies use."""

from collections.abc import Mapping, Sequence

from recross._base.blocks import Figure, percent
from recross._base.claims import is_only_a_range
from recross._core.records import Estimate, Turn
from recross._core.text import counted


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
    coverage = Figure(estimate).coverage
    if estimate.extremes and is_only_a_range(estimate):
        return f"{range_in_words(estimate)} ({coverage})"
    details = _interval_in_words(estimate, spelt_out=spelt_out)
    if with_coverage or estimate.missing or estimate.extremes:
        details += f"; {coverage}"
    return f"{percent(estimate.value or 0)} ({details})"


def count_in_words(estimate: Estimate, noun: str, *, spelt_out: bool = True) -> str:
    """A rate in the reader's units, as in "8 of 26 dialogues (31%; 95% interval 14% to 55%; 13 are independent)"."""
    counts = estimate.counts
    if counts is None or counts.hits is None:
        return f"{rate_in_words(estimate, spelt_out=spelt_out, with_coverage=True)} of {noun}s"
    if estimate.extremes and is_only_a_range(estimate):
        unscored = f"{counts.unscored:,} of {counts.plays:,}"
        if counts.plays > counts.cases + estimate.missing:
            unscored += " plays"
        return f"{range_in_words(estimate)} of {noun}s ({unscored} could not be scored)"
    is_repeated = counts.scored > counts.cases
    details = [percent(estimate.value or 0), _interval_in_words(estimate, spelt_out=spelt_out)]
    if is_repeated:
        amount = f"{counts.hits:,} of {counts.scored:,} plays of {counted(counts.cases, noun)}"
        if counts.cases_hit:
            details.append(f"at least once in {counts.cases_hit:,} of the {counts.cases:,}")
    else:
        amount = f"{counts.hits:,} of {counted(counts.cases, noun)}"
    if estimate.n < counts.cases:
        details.append(f"{estimate.n:,} of the {counts.cases:,} {'is' if estimate.n == 1 else 'are'} independent")
    if counts.unscored:
        details.append(f"{counts.unscored:,} more unscored")
    return f"{amount} ({'; '.join(details)})"


def range_in_words(estimate: Estimate) -> str:
    """The extremes of a rate."""
    least, most = estimate.extremes or (0.0, 1.0)
    return f"between {percent(least)} and {percent(most)}"


def _interval_in_words(estimate: Estimate, *, spelt_out: bool) -> str:
    ends = f"{percent(estimate.low or 0)} to {percent(estimate.high or 0)}"
    return f"95% interval {ends}" if spelt_out else ends


def moment(started: str) -> str:
    """A stored time, to the minute."""
    return f"{started[:10]} at {started[11:16]} UTC"


def speaker_of(turn: Turn) -> str:
    """The model's name, and how its reply ended if that was unusual."""
    return turn.model if turn.outcome == "answered" else f"{turn.model} ({turn.outcome})"
