"""From observations to estimates, in the same way for every study."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from recross._core.records import Estimate
from recross._stats import intervals
from recross._stats.intervals import RATE, Bounds, Interval

By = dict[str, str | int]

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
    """The mean of the values, which are independent unless `clusters` says otherwise. None is counted as missing."""
    known = [value for value in values if value is not None]
    missing = len(values) - len(known)
    extremes = (sum(known) / len(values), (sum(known) + missing) / len(values)) if missing and bounds == RATE else None
    if clusters is None:
        return estimate(metric, model, by, intervals.mean(known, bounds), missing, extremes=extremes)
    units = [cluster for cluster, value in zip(clusters, values, strict=True) if value is not None]
    return estimate(metric, model, by, intervals.clustered_mean(known, units, bounds), missing, extremes=extremes)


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
