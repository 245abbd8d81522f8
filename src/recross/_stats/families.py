"""A family of paired comparisons, corrected so that the chance of even one false finding is bounded."""

from math import sqrt
from typing import NamedTuple

import numpy as np

from recross._stats.anytime import anytime_critical_value, anytime_p_value
from recross._stats.intervals import Floats, critical_value

POWER = 0.8
_FLIPS = 4000
_SIGNS_AT_ONCE = 2_000_000


class Tested(NamedTuple):
    p_value: float
    """Two-sided and corrected. In one direction, `p_value <= alpha` errs at most half as often as alpha."""
    critical: float
    """The standard errors that a difference needs to be a finding."""


def correct_together(totals: Floats, alpha: float = 0.05, *, anytime: bool = False) -> list[Tested]:
    """Test each column of differences, scaled to about 1 and signed so that the worse direction is the same in all.

    A row is an independent unit, and holds zero where it takes no part.
    """
    totals = totals[np.any(totals, axis=1)]
    squares = np.einsum("ij,ij->j", totals, totals)
    tests = totals.shape[1]
    if anytime:
        return [
            Tested(min(1.0, tests * anytime_p_value(column)), anytime_critical_value(square, alpha / tests))
            for column, square in zip(totals.T, squares, strict=True)
        ]
    if not totals.size:
        return [Tested(1.0, critical_value(1 - alpha))] * tests
    scaled = totals / np.sqrt(np.where(squares > 0, squares, 1))
    by_chance = _largest_by_chance(scaled)
    critical = max(critical_value(1 - alpha), float(np.quantile(by_chance, 1 - alpha / 2)))
    statistics = np.abs(scaled.sum(axis=0))
    reached = [int((by_chance >= statistic - 1e-4).sum()) for statistic in statistics]
    return [Tested(min(1.0, 2 * (count + 1) / (_FLIPS + 1)), critical) for count in reached]


def _largest_by_chance(scaled: Floats) -> Floats:
    """Westfall and Young's max-T: swap the two sides of random units, and keep the largest test statistic.

    Unlike Holm's method, it pays nothing for columns that say the same thing or are too small to say anything.
    """
    random, matrix = np.random.default_rng(0), scaled.astype(np.float32)
    step = max(1, _SIGNS_AT_ONCE // len(matrix))
    largest = []
    for start in range(0, _FLIPS, step):
        signs = random.integers(0, 2, (min(step, _FLIPS - start), len(matrix)), dtype=np.int8) * 2 - 1
        largest.append((signs.astype(np.float32) @ matrix).max(axis=1))
    return np.concatenate(largest).astype(float)


def smallest_detectable(differences: Floats, critical: float, span: float) -> float | None:
    """The true difference that this many units, as noisy as these, would reveal four times out of five.

    None if even the largest possible one would not do.
    """
    n, sizes = len(differences), np.abs(differences)
    if not n:
        return None
    # A shift comes in steps, such as one dialogue turning from held to failed, and so brings variance of its own.
    step = float(sizes @ sizes / sizes.sum()) if sizes.any() else span
    noise = max(0.0, float(sizes @ sizes) / n - step * abs(float(differences.mean())))
    needed = (critical + critical_value(2 * POWER - 1)) ** 2 / n
    smallest = (needed * step + sqrt((needed * step) ** 2 + 4 * needed * noise)) / 2
    return smallest if smallest <= span else None
