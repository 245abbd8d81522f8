"""From observations to estimates, in the same way for every study."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from recross._core.records import Counts, Estimate
from recross._stats import intervals
from recross._stats.intervals import RATE, Bounds, Interval

By = dict[str, str | int]
Plays = Sequence[float | None]
"""One case's value in each of its repeats, with None where the measurement failed."""

_MOST_GROUPS = 30  # a tag with more values than this is a name or a note, not a grouping


def estimate(metric: str, model: str | None, by: By, interval: Interval, missing: int = 0, **more: Any) -> Estimate:
    return Estimate(metric, model, by, interval.value, interval.low, interval.high, interval.n, missing, **more)


def mean_estimate(
    metric: str,
    model: str | None,
    by: By,
    values: Sequence[float | None],
    bounds: Bounds = RATE,
    clusters: Sequence[str] | None = None,
) -> Estimate:
    """The mean of cases that were each played once."""
    return estimate_from_plays(metric, model, by, [[value] for value in values], bounds, clusters)


def estimate_from_plays(
    metric: str,
    model: str | None,
    by: By,
    cases: Sequence[Plays],
    bounds: Bounds = RATE,
    clusters: Sequence[str] | None = None,
    *,
    zero_needs_every_play: bool = False,
) -> Estimate:
    """The mean over cases, each of which is the mean of its plays. Cases are independent unless `clusters` is given.

    `value` rests on the plays that were measured, and `missing` counts the cases that have no value. The extremes
    put every unmeasured play at the lower bound, and then at the upper one, so they also show a case that lost only
    some of its repeats. With `zero_needs_every_play`, as for a rule, a case in which nothing was seen has a value
    only if all its plays were measured.
    """
    values = [average(plays) for plays in cases]
    if zero_needs_every_play:
        values = [None if value == 0 and None in plays else value for value, plays in zip(values, cases, strict=True)]
    interval = _interval(values, bounds, clusters)
    found = estimate(metric, model, by, interval, values.count(None), counts=count_plays(cases, bounds))
    if not any(None in plays for plays in cases):
        return found
    least = _interval([filled_mean(plays, bounds[0]) for plays in cases], bounds, clusters)
    most = _interval([filled_mean(plays, bounds[1]) for plays in cases], bounds, clusters)
    return with_extremes(found, least, most)


def with_extremes(found: Estimate, least: Interval, most: Interval) -> Estimate:
    """Add what the figure would be with every missing measurement at its lowest, and with every one at its highest."""
    if least.value is None or least.low is None or most.value is None or most.high is None:
        return found
    return replace(found, extremes=(least.value, most.value), widest=(least.low, most.high))


def count_plays(cases: Sequence[Plays], bounds: Bounds = RATE) -> Counts:
    values = [value for plays in cases for value in plays]
    unscored = values.count(None)
    measured_cases = sum(plays.count(None) < len(plays) for plays in cases)
    hits = values.count(1)
    is_yes_or_no = bounds == RATE and unscored + hits + values.count(0) == len(values)
    if not is_yes_or_no:
        return Counts(len(values), unscored, measured_cases)
    return Counts(len(values), unscored, measured_cases, hits, sum(1 in plays for plays in cases))


def filled_mean(plays: Plays, filling: float) -> float:
    """The mean of a case's plays, with `filling` for each that was not measured."""
    return sum(filling if value is None else value for value in plays) / len(plays)


def _interval(values: Sequence[float | None], bounds: Bounds, clusters: Sequence[str] | None) -> Interval:
    known = [value for value in values if value is not None]
    if clusters is None:
        return intervals.mean(known, bounds)
    units = [cluster for cluster, value in zip(clusters, values, strict=True) if value is not None]
    return intervals.clustered_mean(known, units, bounds)


def average(values: Iterable[float | None]) -> float | None:
    """The mean of the values that are known."""
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if known else None


def grouping_tags(tag_sets: Iterable[Mapping[str, str]], *, always: Sequence[str]) -> list[str]:
    """The study's own tags, then the user's, where these split the cases into a few groups."""
    values: defaultdict[str, set[str]] = defaultdict(set)
    holders: defaultdict[str, int] = defaultdict(int)
    for tags in tag_sets:
        for name, value in tags.items():
            holders[name] += 1
            if len(values[name]) <= _MOST_GROUPS:
                values[name].add(value)
    own = [name for name in always if name in values]
    others = [
        name
        for name, found in values.items()
        if name not in always and 1 < len(found) <= _MOST_GROUPS and max(map(len, found)) <= 80
    ]
    return own + sorted(others)


def slices(tag_sets: Sequence[Mapping[str, str]], groupings: Iterable[Sequence[str]]) -> Iterator[tuple[By, list[int]]]:
    """For each combination of tag values that occurs, the positions of the units that have it."""
    for names in groupings:
        groups: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
        for position, tags in enumerate(tag_sets):
            if all(name in tags for name in names):
                groups[tuple(tags[name] for name in names)].append(position)
        for values in sorted(groups):
            yield dict(zip(names, values, strict=True)), groups[values]
