"""The Kaplan-Meier curve, with intervals by cluster."""

import numpy as np
from numpy.typing import ArrayLike

from recross._stats.intervals import Interval, share_interval


def kaplan_meier(last_seen: ArrayLike, broke: ArrayLike, cluster: ArrayLike) -> list[Interval]:
    """The share unbroken after each step, from 1.

    A subject was watched up to step `last_seen`, and either broke there or was lost from view. The subjects of a
    cluster (numbered from 0) share a weight of one. `n` counts the clusters still at risk at the step.
    """
    steps, events = np.asarray(last_seen, dtype=int), np.asarray(broke, dtype=bool)
    owner = np.asarray(cluster, dtype=np.intp)[steps > 0]
    events, steps = events[steps > 0], steps[steps > 0]
    if not len(steps):
        return []
    weights = 1 / np.bincount(owner)[owner]
    clusters = len(np.unique(owner))
    unbroken, influence = 1.0, np.zeros(len(steps))
    curve = []
    for step in range(1, int(steps.max()) + 1):
        at_risk = weights * (steps >= step)
        broke_now = events & (steps == step)
        hazard = float(at_risk @ broke_now / at_risk.sum())
        # Each subject's pull on the estimate; its spread over clusters is Greenwood's variance, made robust.
        influence = influence * (1 - hazard) - unbroken * at_risk * (broke_now - hazard) / at_risk.sum()
        before, unbroken = unbroken, max(0.0, unbroken * (1 - hazard))
        by_cluster = np.bincount(owner, weights=influence)
        variance = float(by_cluster @ by_cluster) * clusters / max(1, clusters - 1)
        watched = len(np.unique(owner[steps >= step]))
        low, high = share_interval(unbroken, variance, clusters)
        # Greenwood's variance ignores how few are left when none of them breaks, or all do.
        if hazard < 1e-12 or hazard > 1 - 1e-12:
            step_low, step_high = share_interval(round(1 - hazard), 0, watched)
            low, high = min(low, before * step_low), max(high, before * step_high)
        curve.append(Interval(unbroken, low, high, watched))
    return curve
