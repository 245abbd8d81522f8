"""The two statistics that only this study needs."""

from collections.abc import Hashable, Sequence

import numpy as np
from scipy.special import bdtr

from recross._stats.intervals import NOTHING, Interval, cluster_totals, share_interval


def balanced_mean(values: Sequence[float], is_control: Sequence[bool], clusters: Sequence[Hashable]) -> Interval:
    """The mean of the two groups' means. A cluster may hold members of both, so their errors add up within it."""
    scores, controls = np.asarray(values, dtype=float), np.asarray(is_control, dtype=bool)
    if controls.all() or not controls.any():
        return NOTHING
    value, influence = 0.0, np.zeros(len(scores))
    for group in (controls, ~controls):
        value += float(scores[group].mean()) / 2
        influence[group] = (scores[group] - scores[group].mean()) / (2 * group.sum())
    residuals, _ = cluster_totals(influence, clusters)
    n = len(residuals)
    low, high = share_interval(value, float(residuals @ residuals) * n / max(1, n - 1), n)
    return Interval(value, min(value, low), max(value, high), n)


def exact_mcnemar(differences: Sequence[float], probes: Sequence[Hashable]) -> float:
    """Two-sided. Repeats of a probe are not independent, so each probe votes once, by the sign of its total."""
    totals, _ = cluster_totals(differences, probes)
    up, down = int((totals > 0).sum()), int((totals < 0).sum())
    return min(1.0, 2 * float(bdtr(min(up, down), up + down, 0.5))) if up or down else 1.0
