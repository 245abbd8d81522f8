"""Intervals and tests that stay valid however often they are looked at, and whenever the looking stops.

Both bet against a claim about each new unit (Waudby-Smith and Ramdas, arXiv 2010.09686). If the claim is true, the
chance that the winnings ever reach 1/alpha is at most alpha. Spreading the money over fixed stakes makes the result
independent of the order of the units, so it can be computed again from a stored run.
"""

from collections.abc import Callable
from math import log

import numpy as np
from numpy.typing import ArrayLike

from recross._stats.intervals import NOTHING, RATE, Bounds, Floats, Interval

_STAKES = np.geomspace(0.002, 0.95, 16)
_TILTS = np.geomspace(0.01, 4, 12)
_EACH_SIDE = 0.025


def mean_sequence(values: ArrayLike, bounds: Bounds = RATE) -> Interval:
    """The mean of independent values, with the current interval of a 95 % confidence sequence."""
    floor, span = bounds[0], bounds[1] - bounds[0]
    array = np.asarray(values, dtype=float)
    if not len(array):
        return NOTHING
    shares, counts = np.unique(np.clip((array - floor) / span, 0, 1), return_counts=True)
    low, high = _least_mean(shares, counts), 1 - _least_mean(1 - shares, counts)
    return Interval(float(array.mean()), floor + span * low, floor + span * high, len(array))


def anytime_p_value(differences: Floats) -> float:
    """Two-sided, against differences of about 1 in size being as likely to have one sign as the other."""
    sizes, counts = np.unique(np.abs(differences), return_counts=True)
    tilted = np.outer(_TILTS, sizes)
    log_cosh = np.logaddexp(tilted, -tilted) - log(2)
    return min(1.0, 2 * float(np.exp(-_log_mean(_TILTS * abs(differences.sum()) - log_cosh @ counts))))


def anytime_critical_value(sum_of_squares: float, alpha: float) -> float:
    """About how many standard errors the differences must be from zero for `anytime_p_value` to reach `alpha`."""
    tilts = _TILTS * max(1.0, sum_of_squares) ** 0.5
    return _last_true(lambda statistic: _log_mean(tilts * statistic - tilts**2 / 2) < log(2 / alpha), 20)


def _least_mean(shares: Floats, counts: ArrayLike) -> float:
    def is_too_small(mean: float) -> bool:
        return _log_mean(np.log1p(np.outer(_STAKES, shares / mean - 1)) @ np.asarray(counts)) >= -log(_EACH_SIDE)

    return _last_true(is_too_small, 1)


def _log_mean(logarithms: Floats) -> float:
    return float(np.logaddexp.reduce(logarithms)) - log(len(logarithms))


def _last_true(holds: Callable[[float], bool], top: float) -> float:
    bottom = 0.0
    for _ in range(24):
        middle = (bottom + top) / 2
        bottom, top = (middle, top) if holds(middle) else (bottom, middle)
    return bottom
