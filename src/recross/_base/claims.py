"""The one rule for a sentence that decides, such as "Yes", "clearly ahead" or "passes".

A conclusion is drawn three times: from the measurements that were made, with every missing one at its lowest, and
with every missing one at its highest. It may be stated only if all three agree. Otherwise too much is missing.
"""

from collections.abc import Callable, Iterable
from typing import Literal, TypeVar

from msgspec.structs import replace

from recross._core.records import Estimate

Conclusion = TypeVar("Conclusion")
Side = Literal["above", "below", "unclear"]

TOO_MUCH_MISSING = "Too much is missing to say"
_MOST_MISSING_WITHOUT_EXTREMES = 0.1


def agreed(conclusions: Iterable[Conclusion]) -> Conclusion | None:
    """The conclusion that all readings come to. None means that too much is missing."""
    first, *others = conclusions
    if all(other == first for other in others):
        return first
    return None


def readings(found: Estimate) -> tuple[Estimate, Estimate, Estimate]:
    """The figure as measured, at its lower extreme and at its upper one. With nothing missing, all are the same."""
    if not (found.extremes and found.at_extremes):
        return found, found, found
    lowest, highest = (
        replace(found, value=value, low=at.low, high=at.high, p_value=at.p_value)
        for value, at in zip(found.extremes, found.at_extremes, strict=True)
    )
    return found, lowest, highest


def conclude(found: Estimate, draw: Callable[[Estimate], Conclusion]) -> Conclusion | None:
    """What `draw` makes of the figure whatever is missing, or None if that depends on what is missing.

    A fitted coefficient or a corrected rate has no extremes. Nothing is concluded from one that lost over a tenth.
    """
    if not found.extremes and share_unscored(found) > _MOST_MISSING_WITHOUT_EXTREMES:
        return None
    return agreed(map(draw, readings(found)))


def conclude_between(
    first: Estimate, second: Estimate, draw: Callable[[Estimate, Estimate], Conclusion]
) -> Conclusion | None:
    """The same for a comparison of two figures: each is taken at its lowest while the other is at its highest."""
    _, first_lowest, first_highest = readings(first)
    _, second_lowest, second_highest = readings(second)
    return agreed([draw(first, second), draw(first_lowest, second_highest), draw(first_highest, second_lowest)])


def side_of(found: Estimate, threshold: float = 0.0) -> Side | None:
    """Where the whole interval lies, whatever is missing."""

    def side(reading: Estimate) -> Side:
        if reading.low is not None and reading.low > threshold:
            return "above"
        if reading.high is not None and reading.high < threshold:
            return "below"
        return "unclear"

    return conclude(found, side)


def widest_interval(found: Estimate) -> tuple[float, float] | None:
    """The lowest and the highest that the interval could reach, whatever is missing."""
    ends = [end for reading in readings(found) for end in (reading.low, reading.high) if end is not None]
    return (min(ends), max(ends)) if ends else None


def share_unscored(found: Estimate) -> float:
    """Of all that the figure should rest on, play by play where the plays were counted."""
    if found.counts:
        return found.counts.unscored / max(1, found.counts.plays)
    return found.missing / max(1, found.n + found.missing)


def is_only_a_range(found: Estimate) -> bool:
    """With over half missing, a sentence gives the extremes and no point between them."""
    return found.extremes is not None and share_unscored(found) > 0.5
