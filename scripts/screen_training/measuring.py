"""Agreement with human labels, with intervals from resampling groups of related items."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from recross._core.models import SCREEN_THRESHOLD
from recross._local.screen.card import Agreement

_RESAMPLES = 2000


def measure(
    question: str, dataset: str, labels: Sequence[Any], scores: Sequence[float], groups: Sequence[str]
) -> dict[str, Any]:
    truth, values = np.array(labels, dtype=bool), np.array(scores)
    auroc = with_interval(roc_auc_score, truth, values, groups)
    balanced = with_interval(balanced_accuracy_score, truth, values >= SCREEN_THRESHOLD, groups)
    return asdict(Agreement(question, dataset, len(truth), *auroc, *balanced))


def compare_raters(raters: str, labels: Sequence[Any], others: Sequence[Any], groups: Sequence[str]) -> dict[str, Any]:
    """The same balanced accuracy for a rater who gives labels and no scores."""
    value, low, high = with_interval(balanced_accuracy_score, np.array(labels), np.array(others), groups)
    return {"raters": raters, "n": len(labels), "balanced_accuracy": value, "balanced_low": low, "balanced_high": high}


def with_interval(metric: Callable[..., float], truth: Any, values: Any, groups: Sequence[str]) -> list[float]:
    """The metric and its 95 % percentile bootstrap interval."""
    names, group_of_item = np.unique(groups, return_inverse=True)
    draws = np.random.default_rng(0).multinomial(len(names), np.full(len(names), 1 / len(names)), size=_RESAMPLES)
    resampled = [metric(truth, values, sample_weight=counts[group_of_item]) for counts in draws]
    return [round(float(figure), 3) for figure in (metric(truth, values), *np.percentile(resampled, [2.5, 97.5]))]
