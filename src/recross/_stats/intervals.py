"""95 % intervals for means of bounded values, with the cluster as the unit of independence."""

from collections.abc import Hashable, Sequence
from functools import lru_cache
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri, stdtrit

Floats = NDArray[np.float64]
Bounds = tuple[float, float]
RATE: Bounds = (0.0, 1.0)
RATE_DIFFERENCE: Bounds = (-1.0, 1.0)
_NO_SPREAD = 1e-14


class Interval(NamedTuple):
    value: float | None
    low: float | None
    high: float | None
    n: int


NOTHING = Interval(None, None, None, 0)


@lru_cache(maxsize=4096)
def critical_value(level: float = 0.95, degrees: int | None = None) -> float:
    """The two-sided normal quantile, or Student's if degrees of freedom are given."""
    tail = (1 + level) / 2
    return float(ndtri(tail) if degrees is None else stdtrit(degrees, tail))


def wilson(share: float, n: float, critical: float | None = None) -> Bounds:
    weight = (critical or critical_value()) ** 2 / n
    centre = (share + weight / 2) / (1 + weight)
    spread = sqrt(max(0.0, share * (1 - share) * weight + weight**2 / 4)) / (1 + weight)
    return (0.0 if share <= 0 else max(0.0, centre - spread)), (1.0 if share >= 1 else min(1.0, centre + spread))


def share_interval(share: float, variance: float, n: int, level: float = 0.95) -> Bounds:
    """Wilson's interval at the sample size that gives this variance, so that it leans away from 0 and 1."""
    # Values that are much alike say little of the spread. Always allow for the share of others that n units can miss.
    unseen = wilson(0, n, critical_value(level))[1]
    least, most = share - unseen * share, share + unseen * (1 - share)
    if n < 2 or variance < _NO_SPREAD:
        return least, most
    low, high = wilson(share, share * (1 - share) / variance, critical_value(level, n - 1))
    return min(low, least), max(high, most)


def ratio(totals: ArrayLike, counts: ArrayLike, bounds: Bounds = RATE, level: float = 0.95) -> Interval:
    """sum(totals) / sum(counts), where each position is one independent cluster of values within `bounds`."""
    sizes = np.asarray(counts, dtype=float)
    sums, sizes = np.asarray(totals, dtype=float)[sizes > 0], sizes[sizes > 0]
    n = len(sizes)
    if not n:
        return NOTHING
    floor, span = bounds[0], bounds[1] - bounds[0]
    value = float(sums.sum() / sizes.sum())
    share = min(1.0, max(0.0, (value - floor) / span))
    if bounds == RATE and np.all(sizes == 1) and np.all((sums == 0) | (sums == 1)):
        low, high = wilson(share, n, critical_value(level))
    else:
        residuals = (sums - value * sizes) / (span * sizes.sum())
        low, high = share_interval(share, float(residuals @ residuals) * n / max(1, n - 1), n, level)
    return Interval(value, min(value, floor + span * low), max(value, floor + span * high), n)


def mean(values: ArrayLike, bounds: Bounds = RATE, level: float = 0.95) -> Interval:
    """The mean of independent values. For zeros and ones the interval is exactly Wilson's."""
    array = np.asarray(values, dtype=float)
    return ratio(array, np.ones(len(array)), bounds, level)


def cluster_totals(values: ArrayLike, clusters: Sequence[Hashable]) -> tuple[Floats, Floats]:
    """The sum and the count of the values in each cluster."""
    numbers: dict[Hashable, int] = {}
    index = np.array([numbers.setdefault(cluster, len(numbers)) for cluster in clusters], dtype=np.intp)
    totals = np.bincount(index, weights=np.asarray(values, dtype=float))
    return totals.astype(float), np.bincount(index).astype(float)


def clustered_mean(values: ArrayLike, clusters: Sequence[Hashable], bounds: Bounds = RATE) -> Interval:
    """The mean of all values, where those of one cluster may be correlated. `n` counts clusters."""
    return ratio(*cluster_totals(values, clusters), bounds)


def paired_difference(
    differences: ArrayLike, clusters: Sequence[Hashable], span: float = 1.0, level: float = 0.95
) -> Interval:
    """The mean of within-pair differences, each between -span and span.

    With few pairs that differ, the usual interval is far too narrow. As in Bonett and Price's interval for paired
    proportions, one imagined pair in each direction widens it; they are as large as the largest difference seen.
    """
    totals, sizes = cluster_totals(differences, clusters)
    n = len(sizes)
    if not n:
        return NOTHING
    value = float(totals.sum() / sizes.sum())
    imagined = float(np.abs(np.asarray(differences, dtype=float)).max()) or span
    totals, sizes = np.append(totals, [imagined, -imagined]), np.append(sizes, [1, 1])
    centre = float(totals.sum() / sizes.sum())
    residuals = (totals - centre * sizes) / sizes.sum()
    margin = critical_value(level, n + 1) * sqrt(float(residuals @ residuals))
    return Interval(value, max(-span, min(value, centre - margin)), min(span, max(value, centre + margin)), n)
