"""Agreement between raters, with intervals that stay open when they happen to agree on everything.

Kappa, alpha and balanced accuracy are functions of sums over items. Their intervals come from a seeded Bayesian
bootstrap of the clusters, with two imagined items spread over all pairs of answers (Jeffreys' prior, for two labels).
"""

from collections.abc import Callable, Hashable, Sequence
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from recross._stats.intervals import Floats, Interval, cluster_totals, share_interval

Clusters = Sequence[Hashable]
_DRAWS = 4000
_MOST_GROUPS = 500
_IMAGINED_ITEMS = 2.0


def balanced_accuracy(truth: Sequence[Hashable], given: Sequence[Hashable], clusters: Clusters) -> Interval:
    """The mean, over the labels in `truth`, of the share that `given` matches. It needs two such labels."""
    labels = list(dict.fromkeys(truth))
    size = len(labels)
    if size < 2:
        return Interval(None, None, None, len(set(clusters)))
    held = _one_hot(truth, labels)
    matched = held * np.array([one == other for one, other in zip(truth, given, strict=True)])[:, None]
    each = np.eye(size)
    imagined = np.block([[each, each], [each, 0 * each]])
    features = np.hstack([held, matched])
    return _bootstrap(lambda sums: (sums[:, size:] / sums[:, :size]).mean(axis=1), features, imagined, clusters)


def kappa(one: Sequence[Hashable], other: Sequence[Hashable], clusters: Clusters) -> Interval:
    """Cohen's kappa."""
    labels = list(dict.fromkeys([*one, *other]))
    size = len(labels)

    def features(first: Sequence[Hashable], second: Sequence[Hashable]) -> Floats:
        left, right = _one_hot(first, labels), _one_hot(second, labels)
        return np.column_stack([np.ones(len(left)), 1 - (left * right).sum(axis=1), left, right])

    def statistic(sums: Floats) -> Floats:
        means = sums[:, 1:] / sums[:, :1]
        return np.asarray(1 - means[:, 0] / (1 - (means[:, 1 : size + 1] * means[:, size + 1 :]).sum(axis=1)))

    if size < 2:
        return Interval(None, None, None, len(set(clusters)))
    imagined = features(*zip(*product(labels, repeat=2), strict=True))
    return _bootstrap(statistic, features(one, other), imagined, clusters)


def weighted_kappa(one: ArrayLike, other: ArrayLike, clusters: Clusters) -> Interval:
    """Cohen's kappa for a scale, where a disagreement counts by its square."""

    def features(x: Floats, y: Floats) -> Floats:
        return np.column_stack([np.ones(len(x)), (x - y) ** 2, x**2 + y**2, x, y])

    def statistic(sums: Floats) -> Floats:
        _, observed, squares, x, y = (sums / sums[:, :1]).T
        return np.asarray(1 - observed / (squares - 2 * x * y))

    pairs = np.array([one, other], dtype=float)
    if not pairs.size or not np.ptp(pairs):
        return Interval(None, None, None, len(set(clusters)))
    imagined = np.array(list(product(_typical_values(pairs), repeat=2)))
    return _bootstrap(statistic, features(*pairs), features(*imagined.T), clusters)


def alpha(items: Sequence[Sequence[Hashable]], clusters: Clusters, *, scale: bool = False) -> Interval:
    """Krippendorff's alpha, nominal or, for a scale, interval. An item lists the answers that it got, in any order."""
    clusters = [cluster for cluster, answers in zip(clusters, items, strict=True) if len(answers) > 1]
    items = [answers for answers in items if len(answers) > 1]
    labels = list(dict.fromkeys(answer for answers in items for answer in answers))
    if len(labels) < 2:
        return Interval(None, None, None, len(set(clusters)))

    def features(rated: Sequence[Sequence[Hashable]]) -> Floats:
        """The number of answers, the sum of their squared lengths, their sum as vectors, and their disagreement."""
        flat = [answer for answers in rated for answer in answers]
        vectors = np.array(flat, dtype=float)[:, None] if scale else _one_hot(flat, labels)
        starts = np.cumsum([0, *map(len, rated)])[:-1]
        sums = np.add.reduceat(np.column_stack([np.ones(len(flat)), (vectors**2).sum(axis=1), vectors]), starts)
        return np.column_stack([sums, _disagreement(sums)])

    typical = _typical_values(np.array([each for answers in items for each in answers])) if scale else labels
    imagined = features(list(product(typical, repeat=2)))
    return _bootstrap(lambda sums: 1 - sums[:, -1] / _disagreement(sums[:, :-1]), features(items), imagined, clusters)


def auroc(positive: Sequence[bool], scores: Sequence[float], clusters: Clusters) -> Interval:
    """The chance that a positive item outscores a negative one, with DeLong's variance summed by cluster."""
    is_positive, values = np.asarray(positive, dtype=bool), np.asarray(scores, dtype=float)
    highs, lows = values[is_positive], values[~is_positive]
    n = len(set(clusters))
    if not (len(highs) and len(lows)):
        return Interval(None, None, None, n)
    beaten, beating = _share_below(highs, lows), 1 - _share_below(lows, highs)
    value = float(beaten.mean())
    influence = np.empty(len(values))
    influence[is_positive] = (beaten - value) / max(1, len(highs) - 1)
    influence[~is_positive] = (beating - value) / max(1, len(lows) - 1)
    totals, _ = cluster_totals(influence, clusters)
    low, high = share_interval(value, float(totals @ totals), min(len(highs), len(lows)))
    return Interval(value, min(low, value), max(high, value), n)


def _share_below(values: Floats, others: Floats) -> Floats:
    ordered = np.sort(others)
    return (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / (2 * len(others))


def _disagreement(sums: Floats) -> Floats:
    count, squares, vector = sums[:, 0], sums[:, 1], sums[:, 2:]
    return np.asarray((count * squares - (vector**2).sum(axis=1)) / (count - 1))


def _one_hot(answers: Sequence[Hashable], labels: Sequence[Hashable]) -> Floats:
    places = {label: place for place, label in enumerate(labels)}
    return np.eye(len(labels))[[places[answer] for answer in answers]]


def _typical_values(values: Floats) -> list[float]:
    return [float(values.mean() - values.std()), float(values.mean() + values.std())]


def _bootstrap(
    statistic: Callable[[Floats], Floats], features: Floats, imagined: Floats, clusters: Clusters
) -> Interval:
    """`statistic` maps rows of summed features to figures."""
    random = np.random.default_rng(0)
    totals = np.column_stack([cluster_totals(column, clusters)[0] for column in features.T])
    # Equal clusters share one draw, and very many are pooled at random. Neither changes the variance.
    groups, counts = np.unique(totals, axis=0, return_counts=True)
    if len(groups) > _MOST_GROUPS:
        shuffled = random.permutation(np.repeat(groups, counts, axis=0))
        groups = np.array([shuffled[start::_MOST_GROUPS].sum(axis=0) for start in range(_MOST_GROUPS)])
        counts = np.ones(_MOST_GROUPS, dtype=np.intp)
    shapes = np.append(counts, np.full(len(imagined), _IMAGINED_ITEMS / len(imagined)))
    with np.errstate(divide="ignore", invalid="ignore"):
        value = float(statistic(totals.sum(axis=0, keepdims=True))[0])
        draws = statistic(random.gamma(shapes, size=(_DRAWS, len(shapes))) @ np.vstack([groups, imagined]))
    low, high = np.clip(np.nanquantile(draws, [0.025, 0.975]), -1, 1)
    return Interval(value, min(float(low), value), max(float(high), value), len(totals))
