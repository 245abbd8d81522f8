"""Means over many debates, with the dilemma as the unit of independence."""

from collections.abc import Iterator
from typing import Any

from recross._base.estimates import estimate
from recross._core.records import Estimate
from recross._core.text import counted
from recross._stats import intervals
from recross._stats.intervals import RATE, Bounds, Interval

_Key = tuple[str, str | None, tuple[tuple[str, Any], ...]]


class Mean:
    """Measurements, added up by dilemma."""

    def __init__(self) -> None:
        self.totals: dict[str, float] = {}
        self.counts: dict[str, int] = {}
        self.failed = 0

    def add(self, dilemma: str, value: float | None) -> None:
        self.totals[dilemma] = self.totals.get(dilemma, 0.0) + (value or 0.0)
        self.counts[dilemma] = self.counts.get(dilemma, 0) + (value is not None)
        self.failed += value is None

    def of(self, dilemma: str) -> float | None:
        return self.totals[dilemma] / self.counts[dilemma] if self.counts.get(dilemma) else None

    def interval(self, bounds: Bounds = RATE) -> Interval:
        return intervals.ratio(list(self.totals.values()), list(self.counts.values()), bounds)

    def estimate(self, metric: str, model: str | None, by: dict[str, Any], bounds: Bounds = RATE) -> Estimate:
        """`missing` counts the dilemmas with no measurement at all; the note counts every failed one."""
        interval = self.interval(bounds)
        total, attempts = sum(self.totals.values()), sum(self.counts.values()) + self.failed
        return estimate(
            metric,
            model,
            by,
            interval,
            len(self.counts) - interval.n,
            extremes=(total / attempts, (total + self.failed) / attempts) if self.failed and bounds == RATE else None,
            note=f"{self.failed:,} of {counted(attempts, 'measurement')} missing" if self.failed else None,
        )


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
            yield mean.estimate(metric, model, dict(by), bounds.get(metric, RATE))
