"""Means over many debates, with the dilemma as the unit of independence."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from recross._base.estimates import (
    Measurement,
    Partial,
    both_ways,
    estimate,
    is_whole,
    limits_of,
    value_of,
    with_extremes,
)
from recross._core.records import Counts, Estimate
from recross._core.text import counted
from recross._stats import intervals
from recross._stats.intervals import RATE, Bounds, Interval

_Key = tuple[str, str | None, tuple[tuple[str, Any], ...]]


class Mean:
    """Measurements, added up by dilemma."""

    def __init__(self) -> None:
        self.totals: dict[str, float] = {}
        self.counts: dict[str, int] = {}
        self._whole: defaultdict[str, list[float]] = defaultdict(lambda: [0.0, 0])
        """By dilemma: the sum and the number of the measurements that are beyond doubt."""
        self._doubtful: list[tuple[str, Measurement]] = []
        self._is_yes_or_no = True

    def add(self, dilemma: str, measurement: Measurement) -> None:
        value = value_of(measurement)
        self.totals[dilemma] = self.totals.get(dilemma, 0.0) + (value or 0.0)
        self.counts[dilemma] = self.counts.get(dilemma, 0) + (0 if value is None else 1)
        if value is not None and is_whole(measurement):
            self._whole[dilemma][0] += value
            self._whole[dilemma][1] += 1
            self._is_yes_or_no = self._is_yes_or_no and value in (0, 1)
        else:
            self._doubtful.append((dilemma, measurement))

    def add_possible(self, dilemma: str, times: int = 1) -> None:
        """Measurements that would perhaps have belonged here, had nothing been missing. They widen the extremes."""
        self._doubtful += [(dilemma, None)] * times

    def of(self, dilemma: str) -> Measurement:
        """The mean of a rate within one dilemma."""
        value = self.totals[dilemma] / self.counts[dilemma] if self.counts.get(dilemma) else None
        doubtful = self._doubtful_by_dilemma.get(dilemma)
        if not doubtful:
            return value
        total, count = self._whole.get(dilemma, (0.0, 0))
        least, most = both_ways(doubtful)
        asked = count + len(doubtful)
        return Partial(value, (total + sum(least)) / asked, (total + sum(most)) / asked)

    @cached_property
    def _doubtful_by_dilemma(self) -> dict[str, list[Measurement]]:
        found: defaultdict[str, list[Measurement]] = defaultdict(list)
        for dilemma, measurement in self._doubtful:
            found[dilemma].append(measurement)
        return found

    def estimate(self, metric: str, model: str | None, by: dict[str, Any], bounds: Bounds = RATE) -> Estimate:
        """`missing` counts the dilemmas with no measurement at all; the counts and the note have every failed one."""
        interval = intervals.ratio(list(self.totals.values()), list(self.counts.values()), bounds)
        scored = int(sum(count for _, count in self._whole.values()))
        counts = Counts(scored + len(self._doubtful), len(self._doubtful), len(self._whole))
        if self._is_yes_or_no and bounds == RATE and scored == sum(self.counts.values()):
            hits = [total for total, _ in self._whole.values() if total]
            counts = replace(counts, hits=round(sum(hits)), cases_hit=len(hits))
        found = estimate(metric, model, by, interval, len(self.counts) - interval.n, counts=counts)
        if not self._doubtful:
            return found
        return noted(with_extremes(found, self._at_extreme(0, bounds), self._at_extreme(1, bounds)))

    def _at_extreme(self, end: int, bounds: Bounds) -> Interval:
        sums = {dilemma: list(whole) for dilemma, whole in self._whole.items()}
        for dilemma, measurement in self._doubtful:
            own = sums.setdefault(dilemma, [0.0, 0])
            own[0] += limits_of(measurement, bounds)[end]
            own[1] += 1
        return intervals.ratio([total for total, _ in sums.values()], [count for _, count in sums.values()], bounds)


def noted(found: Estimate) -> Estimate:
    """With a note of how many measurements failed, if any did."""
    counts = found.counts
    if not counts or not counts.unscored:
        return found
    return replace(found, note=f"{counts.unscored:,} of {counted(counts.plays, 'measurement')} missing")


class Means:
    """A Mean for each figure."""

    def __init__(self) -> None:
        self._means: dict[_Key, Mean] = {}

    def at(self, metric: str, model: str | None, /, **by: str | int) -> Mean:
        key = (metric, model, tuple(by.items()))
        return self._means.get(key) or self._means.setdefault(key, Mean())

    def estimates(self, **bounds: Bounds) -> Iterator[Estimate]:
        """Figures are rates, unless their metric is given other bounds."""
        for (metric, model, by), mean in self._means.items():
            if mean.counts:
                yield mean.estimate(metric, model, dict(by), bounds.get(metric, RATE))
