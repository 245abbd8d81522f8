"""From observations to estimates, in the same way for every study."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from recross._core.records import Counts, Estimate, Extreme
from recross._stats import intervals
from recross._stats.intervals import RATE, RATE_DIFFERENCE, Bounds, Interval

By = dict[str, str | int]

_MOST_GROUPS = 30  # a tag with more values than this is a name or a note, not a grouping


class Partial(NamedTuple):
    """A measurement that failed in part, such as a difference of which one side is known."""

    value: float | None
    """What the figure itself uses."""
    least: float
    most: float


Measurement = float | Partial | None
"""None where it failed altogether."""
Plays = Sequence[Measurement]
"""One case's measurement in each of its repeats."""


def value_of(measurement: Measurement) -> float | None:
    return measurement.value if isinstance(measurement, Partial) else measurement


def is_whole(measurement: Measurement) -> bool:
    return measurement is not None and not isinstance(measurement, Partial)


def limits_of(measurement: Measurement, bounds: Bounds = RATE) -> Bounds:
    """The least and the most that it would have been with nothing missing."""
    if measurement is None:
        return bounds
    if isinstance(measurement, Partial):
        return measurement.least, measurement.most
    return measurement, measurement


def mean_of(plays: Plays, bounds: Bounds = RATE) -> Measurement:
    """The mean of the plays that were measured, which is Partial if any was not."""
    if len(plays) == 1:
        return plays[0]
    value = average(map(value_of, plays))
    if all(map(is_whole, plays)):
        return value
    limits = [limits_of(play, bounds) for play in plays]
    least = sum(low for low, _ in limits) / len(plays)
    most = sum(high for _, high in limits) / len(plays)
    return Partial(value, least, most)


def difference_of(first: Measurement, second: Measurement, bounds: Bounds = RATE) -> Measurement:
    """The first minus the second, both within `bounds`."""
    one = value_of(first)
    other = value_of(second)
    value = None if one is None or other is None else one - other
    if is_whole(first) and is_whole(second):
        return value
    first_least, first_most = limits_of(first, bounds)
    second_least, second_most = limits_of(second, bounds)
    return Partial(value, first_least - second_most, first_most - second_least)


def estimate(metric: str, model: str | None, by: By, interval: Interval, missing: int = 0, **more: Any) -> Estimate:
    return Estimate(metric, model, by, interval.value, interval.low, interval.high, interval.n, missing, **more)


def mean_estimate(
    metric: str,
    model: str | None,
    by: By,
    values: Sequence[Measurement],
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
    means = [mean_of(plays, bounds) for plays in cases]
    values = [value_of(mean) for mean in means]
    if zero_needs_every_play:
        values = [
            None if value == 0 and not is_whole(mean) else value for value, mean in zip(values, means, strict=True)
        ]
    counts = count_plays(cases, bounds)
    found = estimate(metric, model, by, _interval(values, bounds, clusters), values.count(None), counts=counts)
    if not counts.unscored:
        return found
    least, most = both_ways(means, bounds)
    return with_extremes(found, _interval(least, bounds, clusters), _interval(most, bounds, clusters))


def difference_estimate(
    metric: str,
    model: str | None,
    by: By,
    differences: Sequence[Measurement],
    clusters: Sequence[str],
    level: float = 0.95,
) -> Estimate:
    """The mean of paired differences of rates. `missing` counts the pairs that have no value."""
    values = [value_of(difference) for difference in differences]
    known = [value for value in values if value is not None]
    units = [cluster for cluster, value in zip(clusters, values, strict=True) if value is not None]
    counts = count_plays([[difference] for difference in differences], RATE_DIFFERENCE)
    interval = intervals.paired_difference(known, units, level=level)
    found = estimate(metric, model, by, interval, values.count(None), counts=counts)
    if not counts.unscored:
        return found
    least, most = both_ways(differences, RATE_DIFFERENCE)
    lowest = intervals.paired_difference(least, clusters, level=level)
    highest = intervals.paired_difference(most, clusters, level=level)
    return with_extremes(found, lowest, highest)


def both_ways(measurements: Sequence[Measurement], bounds: Bounds = RATE) -> tuple[list[float], list[float]]:
    """The measurements with all that is missing at its lowest, and with all of it at its highest."""
    limits = [limits_of(measurement, bounds) for measurement in measurements]
    return [low for low, _ in limits], [high for _, high in limits]


def with_extremes(found: Estimate, least: Interval, most: Interval) -> Estimate:
    """Add what the figure would be with every missing measurement at its lowest, and with every one at its highest."""
    if least.value is None or most.value is None:
        return found
    lowest = Extreme(least.low or 0.0, least.high or 0.0)
    highest = Extreme(most.low or 0.0, most.high or 0.0)
    return replace(found, extremes=(least.value, most.value), at_extremes=(lowest, highest))


def with_p_values(found: Estimate, measured: float | None, at_least: float, at_most: float) -> Estimate:
    """Add the figure's test as measured, and at each of its extremes if it has any."""
    if not found.at_extremes:
        return replace(found, p_value=measured)
    lowest, highest = found.at_extremes
    at_extremes = (replace(lowest, p_value=at_least), replace(highest, p_value=at_most))
    return replace(found, p_value=measured, at_extremes=at_extremes)


def count_plays(cases: Sequence[Plays], bounds: Bounds = RATE) -> Counts:
    measurements = [measurement for plays in cases for measurement in plays]
    scored = list(filter(is_whole, measurements))
    unscored = len(measurements) - len(scored)
    if unscored:
        measured_cases = sum(1 for plays in cases if any(map(is_whole, plays)))
    else:
        measured_cases = sum(1 for plays in cases if plays)
    hits = scored.count(1)
    is_yes_or_no = bounds == RATE and hits + scored.count(0) == len(scored)
    if not is_yes_or_no:
        return Counts(len(measurements), unscored, measured_cases)
    cases_hit = sum(1 for plays in cases if 1 in plays)
    return Counts(len(measurements), unscored, measured_cases, hits, cases_hit)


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
