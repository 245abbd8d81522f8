"""Differences between two sides, paired by case, overall and in slices."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from msgspec import Struct

from recross._analysis.measurements import Measured, Part, PlayKey
from recross._base.estimates import By, estimate, grouping_tags, slices
from recross._base.study import Metric
from recross._core.records import Estimate
from recross._stats import intervals
from recross._stats.anytime import mean_sequence
from recross._stats.families import Tested, correct_together, smallest_detectable

# Two-sided, and by whether the run was cut short. A worsening that is not there is found at most 3.5 % of the time at
# a run's end, and 1.5 % at all the looks before it. So early stopping keeps within 5 % and costs no power.
OVERALL_ALPHA = {False: 0.05, True: 0.02}
SLICES_ALPHA = {False: 0.02, True: 0.01}
_MOST_SLICES = 100
"""Of one tag: the largest."""
Change = Literal["worse", "better", "higher", "lower", "unclear"]


@dataclass(frozen=True)
class Pairing:
    """The plays that two models have in common."""

    base_model: str | None
    model: str | None
    pairs: Sequence[tuple[PlayKey, Measured, Measured]]


class Difference(Struct):
    """New minus base. It begins like an Estimate, and `missing` counts pairs with a failed side."""

    metric: str
    model: str | None
    by: By
    value: float | None
    low: float | None
    high: float | None
    n: int
    missing: int
    p_value: float | None
    """Corrected within its family: the overall figures, or the slices."""
    change: Change
    detectable: float | None
    coverage: float
    base: Estimate
    new: Estimate
    """Each side's own figure, over the paired cases."""

    def as_estimate(self) -> Estimate:
        return Estimate(self.metric, self.model, self.by, self.value, self.low, self.high, self.n, self.missing)


class _Column:
    """One metric in one slice of one pairing."""

    def __init__(
        self, name: str, metric: Metric, pairing: Pairing, by: By, members: Sequence[int], part: Part | None = None
    ) -> None:
        self.name, self.metric, self.pairing, self.by = name, metric, pairing, by
        chosen = (pairing.pairs[member] for member in members)
        if part:
            rows = [
                (base.parts[part], new.parts[part], new.cluster)
                for _, base, new in chosen
                if part in base.parts and part in new.parts
            ]
        else:
            rows = [
                (base.values[name], new.values[name], new.cluster)
                for _, base, new in chosen
                if name in base.values and name in new.values
            ]
        known = [row for row in rows if row[0] is not None and row[1] is not None]
        self.asked, self.span = len(rows), metric.bounds[1] - metric.bounds[0]
        self.base, self.new = (np.array([row[side] for row in known], dtype=float) for side in (0, 1))
        self.clusters = [row[2] for row in known]

    def difference(self, tested: Tested, alpha: float, *, anytime: bool) -> Difference:
        missing = self.asked - len(self.clusters)
        totals, sizes = intervals.cluster_totals(self.new - self.base, self.clusters)
        if anytime:
            interval = mean_sequence(totals / sizes, (-self.span, self.span))
        else:
            interval = intervals.paired_difference(self.new - self.base, self.clusters, self.span)
        change: Change = "unclear"
        if tested.p_value <= alpha:
            rose, likes_rise = bool(totals.sum() > 0), self.metric.higher_is_better
            change = (
                ("higher" if rose else "lower") if likes_rise is None else "better" if rose == likes_rise else "worse"
            )
        base, new = (
            estimate(
                self.name, model, self.by, intervals.clustered_mean(side, self.clusters, self.metric.bounds), missing
            )
            for model, side in ((self.pairing.base_model, self.base), (self.pairing.model, self.new))
        )
        return Difference(
            self.name,
            self.pairing.model,
            self.by,
            *interval,
            missing,
            p_value=tested.p_value if interval.n else None,
            change=change,
            detectable=smallest_detectable(totals / sizes, tested.critical, self.span),
            coverage=len(self.clusters) / self.asked,
            base=base,
            new=new,
        )


def overall_differences(
    pairings: Sequence[Pairing], metrics: Mapping[str, Metric], *, anytime: bool
) -> list[Difference]:
    columns = [
        _Column(name, metric, pairing, {}, range(len(pairing.pairs)))
        for pairing in pairings
        for name, metric in metrics.items()
    ]
    return _family(columns, OVERALL_ALPHA[anytime], anytime=anytime)


def sliced_differences(
    pairings: Sequence[Pairing], metrics: Mapping[str, Metric], tags: Sequence[str], *, anytime: bool
) -> list[Difference]:
    columns = [column for pairing in pairings for column in _slices(pairing, metrics, tags)]
    return _family(columns, SLICES_ALPHA[anytime], anytime=anytime)


def _slices(pairing: Pairing, metrics: Mapping[str, Metric], tags: Sequence[str]) -> Iterator[_Column]:
    for part in sorted({part for *_, new in pairing.pairs for part in new.parts}):
        name, key, value = part
        yield _Column(name, metrics[name], pairing, {key: value}, range(len(pairing.pairs)), part)
    tag_sets = [new.tags for *_, new in pairing.pairs]
    for tag in grouping_tags(tag_sets, always=tags):
        # The test's cost grows with units times slices, and a tag can have nearly as many values as there are cases.
        groups = list(slices(tag_sets, [(tag,)]))
        least = sorted((len(members) for _, members in groups), reverse=True)[_MOST_SLICES:][:1]
        for by, members in groups:
            if max(least, default=0) < len(members) < len(tag_sets):  # all of them would be the overall figure again
                yield from (_Column(name, metric, pairing, by, members) for name, metric in metrics.items())


def _family(columns: Sequence[_Column], alpha: float, *, anytime: bool) -> list[Difference]:
    columns = [column for column in columns if column.asked]
    # Sorted, so that the same runs give the same p-values in whatever order their cases finished.
    rows = {name: row for row, name in enumerate(sorted({name for each in columns for name in each.clusters}))}
    totals = np.zeros((len(rows), len(columns)))
    for place, column in enumerate(columns):
        worsening = (column.new - column.base) / column.span * (-1 if column.metric.higher_is_better else 1)
        np.add.at(totals[:, place], np.array([rows[name] for name in column.clusters], dtype=np.intp), worsening)
    tests = correct_together(totals, alpha, anytime=anytime)
    return [column.difference(tested, alpha, anytime=anytime) for column, tested in zip(columns, tests, strict=True)]
