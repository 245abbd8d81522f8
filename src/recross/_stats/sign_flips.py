"""Tests of many paired differences at once."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr

from recross._stats.intervals import Floats


def sign_flip_p_values(differences: Floats) -> Floats:
    """For each column, whether its independent differences lean one way more than random signs would.

    This is the normal approximation of the sign-flip test, which for differences of -1, 0 and 1 is McNemar's.
    """
    spread = np.sqrt((differences**2).sum(axis=0))
    return np.asarray(2 * ndtr(-np.abs(differences.sum(axis=0)) / np.where(spread > 0, spread, 1)))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction, which bounds the chance of even one false finding."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(1.0, float(value)) for value in corrected]
