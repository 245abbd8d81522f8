"""Differences between two sides, paired by case, overall and in slices."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct

from recross._analysis.measurements import Measured, Part, PlayKey
from recross._base.claims import agreed
from recross._base.estimates import (
    By,
    Measurement,
    Partial,
    both_ways,
    difference_of,
    grouping_tags,
    mean_estimate,
    slices,
)
from recross._base.study import Metric
from recross._core.records import Counts, Estimate
from recross._stats import intervals
from recross._stats.anytime import mean_sequence
from recross._stats.families import Tested, correct_together, smallest_detectable
from recross._stats.intervals import Floats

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
    """Unclear also where it depends on what is missing."""
    detectable: float | None
    coverage: float
    base: Estimate
    new: Estimate
    """Each side's own figure, over the paired cases."""
    extremes: tuple[float, float] | None = None
    """If any pair has a failed side: the least and the most that the difference could have been."""
    changes: tuple[Change, ...] = ()
    """What the test finds as measured and, if anything is missing, at each of the extremes."""
    rule_changed: bool = False
    """It is a gain to which a changed or dropped rule has added, so `change` does not credit it."""

    @property
    def is_undecided(self) -> bool:
        """Whether too much is missing to say what changed."""
        return agreed(self.changes) is None

    def could_be(self, change: Change) -> bool:
        return change in self.changes

    def as_estimate(self) -> Estimate:
        pairs = self.new.counts.plays if self.new.counts else self.n + self.missing
        counts = Counts(pairs, self.missing, pairs - self.missing) if self.missing else None
        figures = (self.value, self.low, self.high, self.n, self.missing, self.extremes)
        return Estimate(self.metric, self.model, self.by, *figures, counts=counts)


class _Reading(NamedTuple):
    """The differences of a column, each with its cluster."""

    differences: Floats
    clusters: Sequence[str]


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
        self.rows = rows
        self.known = [row for row in rows if row[0] is not None and row[1] is not None]
        self.span = metric.bounds[1] - metric.bounds[0]
        self.missing = len(rows) - len(self.known)

    def readings(self) -> list[_Reading]:
        """As measured, with each missing side at the end that lowers the difference, and at the other end."""
        values = [(new or 0.0) - (base or 0.0) for base, new, _ in self.known]
        measured = _Reading(np.array(values, dtype=float), [cluster for *_, cluster in self.known])
        if not self.missing:
            return [measured] * 3
        differences = [difference_of(new, base, self.metric.bounds) for base, new, _ in self.rows]
        clusters = [cluster for *_, cluster in self.rows]
        return [measured, *(_Reading(np.array(filled), clusters) for filled in both_ways(differences))]

    def change(self, reading: _Reading, tested: Tested, alpha: float) -> Change:
        if tested.p_value > alpha:
            return "unclear"
        rose = bool(reading.differences.sum() > 0)
        if self.metric.higher_is_better is None:
            return "higher" if rose else "lower"
        return "better" if rose == self.metric.higher_is_better else "worse"

    def difference(
        self, readings: Sequence[_Reading], tests: Sequence[Tested], alpha: float, *, anytime: bool
    ) -> Difference:
        measured, lowest, highest = readings
        totals, sizes = intervals.cluster_totals(*measured)
        if anytime:
            interval = mean_sequence(totals / sizes, (-self.span, self.span))
        else:
            interval = intervals.paired_difference(*measured, self.span)
        changes = [self.change(reading, tested, alpha) for reading, tested in zip(readings, tests, strict=True)]
        extremes = None
        if self.missing:
            extremes = (float(lowest.differences.mean()), float(highest.differences.mean()))
        else:
            changes = changes[:1]
        return Difference(
            self.name,
            self.pairing.model,
            self.by,
            *interval,
            self.missing,
            p_value=tests[0].p_value if interval.n else None,
            change=agreed(changes) or "unclear",
            detectable=smallest_detectable(totals / sizes, tests[0].critical, self.span),
            coverage=len(self.known) / len(self.rows),
            base=self._side(self.pairing.base_model, [base for base, _, _ in self.rows]),
            new=self._side(self.pairing.model, [new for _, new, _ in self.rows]),
            extremes=extremes,
            changes=tuple(changes),
        )

    def _side(self, model: str | None, values: Sequence[float | None]) -> Estimate:
        """One side's figure over the pairs that have both. Its extremes are over all pairs."""
        paired: list[Measurement] = []
        for value, (base, new, _) in zip(values, self.rows, strict=True):
            is_left_out = value is not None and (base is None or new is None)
            paired.append(Partial(None, value or 0.0, value or 0.0) if is_left_out else value)
        clusters = [cluster for *_, cluster in self.rows]
        return mean_estimate(self.name, model, self.by, paired, self.metric.bounds, clusters)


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
    """The columns are tested together: as measured and, if anything is missing, at each extreme."""
    columns = [column for column in columns if column.rows]
    readings = [column.readings() for column in columns]
    tests = [_test_together(columns, [each[0] for each in readings], alpha, anytime=anytime)] * 3
    if any(column.missing for column in columns):
        # One end is the worse one for a rate of failures, and the other for a score, so they are tested by direction.
        for way in (1, 2):
            chosen = [own[_place(column, way)] for column, own in zip(columns, readings, strict=True)]
            tests[way] = _test_together(columns, chosen, alpha, anytime=anytime)
    return [
        column.difference(own, [tests[_place(column, way)][place] for way in range(3)], alpha, anytime=anytime)
        for place, (column, own) in enumerate(zip(columns, readings, strict=True))
    ]


def _place(column: _Column, way: int) -> int:
    """Swaps the two extremes, 1 and 2, for a metric in which higher is better."""
    return 3 - way if way and column.metric.higher_is_better else way


def _test_together(
    columns: Sequence[_Column], readings: Sequence[_Reading], alpha: float, *, anytime: bool
) -> list[Tested]:
    # Sorted, so that the same runs give the same p-values in whatever order their cases finished.
    rows = {name: row for row, name in enumerate(sorted({name for each in readings for name in each.clusters}))}
    totals = np.zeros((len(rows), len(columns)))
    for place, (column, reading) in enumerate(zip(columns, readings, strict=True)):
        worsening = reading.differences / column.span * (-1 if column.metric.higher_is_better else 1)
        np.add.at(totals[:, place], np.array([rows[name] for name in reading.clusters], dtype=np.intp), worsening)
    return correct_together(totals, alpha, anytime=anytime)
