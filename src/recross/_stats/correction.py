"""The mean that people would have given, from a judge's values on all items and theirs on a random few.

The estimate is prediction-powered inference with a tuned weight (Angelopoulos et al., arXiv 2311.01453). The interval
is not their normal one, which is too narrow at small n and vanishes when judge and people agree on every labelled
item. It is a score interval: a mean is ruled out by the variance that the data would have if that mean were true.
With no weight on the judge, and labels of 0 and 1, it is Wilson's.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from recross._stats.intervals import NOTHING, RATE, Bounds, Floats, Interval, critical_value

FEWEST_LABELS_TO_WEIGH_A_JUDGE = 10
_NO_SPREAD = 1e-12
_BISECTIONS = 30


def corrected_mean(
    human: ArrayLike,
    judged: ArrayLike,
    bounds: Bounds = RATE,
    *,
    usual: ArrayLike | None = None,
    unanswered: ArrayLike | None = None,
    clusters: ArrayLike | None = None,
) -> Interval:
    """Each array has an entry for every item, with NaN where there is no value. `n` counts the human values.

    `usual` is the judge's mean over an item's repeats, of which `human` and `judged` are about one.
    `unanswered` marks items that were drawn for labelling and got no label. People pass over hard items, not random
    ones, so the interval allows for any answer to them.
    `clusters` names each item's group, if items are not independent. The interval then allows for the worst: that the
    items of a group say no more than one of them. `n` counts the groups with a label.
    """
    floor, span = bounds[0], bounds[1] - bounds[0]
    people, judge, judge_usually = (
        (np.asarray(values, dtype=float) - floor) / span
        for values in (human, judged, judged if usual is None else usual)
    )
    groups = np.arange(len(people)) if clusters is None else np.unique(np.asarray(clusters), return_inverse=True)[1]
    n = len(np.unique(groups[np.isfinite(people)]))
    if not n:
        return NOTHING
    # The judge only predicts. A stand-in for a missing prediction adds no bias, as long as no label sets it.
    stand_in = float(np.nanmean(judge_usually)) if np.isfinite(judge_usually).any() else 0.0
    judge, judge_usually = np.nan_to_num(judge, nan=stand_in), np.nan_to_num(judge_usually, nan=stand_in)

    def fit(values: Floats) -> tuple[float, float, float]:
        return _estimate(values, judge, judge_usually, groups)

    value, low, high = fit(people)
    if unanswered is not None and (gaps := np.asarray(unanswered, dtype=bool)).any():
        low, high = min(low, fit(np.where(gaps, 0.0, people))[1]), max(high, fit(np.where(gaps, 1.0, people))[2])
    return Interval(floor + span * value, floor + span * low, floor + span * high, n)


def _estimate(people: Floats, judge: Floats, usual: Floats, groups: NDArray[np.intp]) -> tuple[float, float, float]:
    labelled = np.isfinite(people)
    y, f = people[labelled], judge[labelled]
    n, total = len(y), len(people)
    slope = _slope(y, f, total)
    value = min(1.0, max(0.0, float(y.mean() + slope * (usual.mean() - f.mean()))))
    residuals = y - slope * f
    # The variance has two parts: labelling only n of the items, and the items being a sample themselves.
    of_labelling = (1 - n / total) / len(np.unique(groups[labelled]))
    # A fitted slope flatters the residuals, and has an error of its own.
    fitting = (critical_value(0.95, n - 2) / critical_value()) ** 2 * n / (n - 3) - 1 if slope else 0.0
    hidden = fitting * float(residuals.var())
    spread = max(float(y.var()), float((residuals + slope * usual[labelled]).var()))
    most_spread = float(y.mean() * (1 - y.mean()))
    of_items = (min(1.0, spread / most_spread) if min(spread, most_spread) > _NO_SPREAD else 1.0) / int(
        groups.max() + 1
    )

    def reach(sign: int, worst: float) -> float:
        def is_ruled_out(shift: float, variance: float) -> bool:
            most = (value + sign * shift) * (1 - value - sign * shift)  # no values with this mean vary more
            at_that_mean = of_labelling * (min(variance, most) + hidden) + of_items * most
            return shift**2 > critical_value() ** 2 * at_that_mean

        return _furthest_shift(sign * residuals, sign * worst, is_ruled_out)

    # The worst residuals there could be: people at one end of the scale, and the judge as far from it as it ever is.
    low = value - reach(-1, 0 - slope * float(judge.max()))
    high = value + reach(+1, 1 - slope * float(judge.min()))
    return value, max(0.0, low), min(1.0, high)


def _slope(y: Floats, f: Floats, total: int) -> float:
    """The weight of the judge's mean over all items, which is lambda * total / unlabelled for lambda in [0, 1]."""
    if len(y) < FEWEST_LABELS_TO_WEIGH_A_JUDGE or f.var() < _NO_SPREAD:
        return 0.0
    least_squares = float(np.mean((y - y.mean()) * (f - f.mean())) / f.var())
    return min(least_squares, total / max(1, total - len(y))) if least_squares > _NO_SPREAD else 0.0


def _furthest_shift(values: Floats, worst: float, is_ruled_out: Callable[[float, float], bool]) -> float:
    """How far the mean of the values can be raised before it is ruled out.

    Steps from 0 to 1 reweigh the values as empirical likelihood does, which gives the likeliest distribution for each
    mean. Steps from 1 to 2 move weight to `worst`, which the sample may have missed.
    """
    centred, counts = np.unique(values - values.mean(), return_counts=True)
    room = worst - float(values.mean())
    if room < _NO_SPREAD:
        return 0.0
    support = np.append(centred, room)
    allowed, excluded, furthest = 0.0, 2.0, 0.0
    for _ in range(_BISECTIONS):
        step = (allowed + excluded) / 2
        weights = counts / np.maximum(1 - min(step, 1) * centred / room, _NO_SPREAD)
        unseen = max(0.0, step - 1)
        weights = np.append(weights * (1 - unseen) / weights.sum(), unseen)
        shift = float(weights @ support)
        if is_ruled_out(shift, float(weights @ support**2) - shift**2):
            excluded = step
        else:
            allowed, furthest = step, shift
    return furthest
