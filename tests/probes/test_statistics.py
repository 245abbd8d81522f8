import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score

from recross._calls.model import Unreadable
from recross._scoring.one_word import read_label
from recross._studies.probes.statistics import balanced_mean, exact_mcnemar


def test_balanced_accuracy_equals_scikit_learns():
    chance = np.random.default_rng(0)
    control, supports = chance.random(50) < 0.3, chance.random(50) < 0.5
    found = balanced_mean(control == supports, control, range(50))
    assert found.value == pytest.approx(balanced_accuracy_score(control, supports))


def test_its_interval_covers_when_twins_and_forms_are_correlated():
    chance, pairs, forms, covered = np.random.default_rng(1), 40, 4, 0
    control, clusters = np.tile([False] * forms + [True] * forms, pairs), np.repeat(range(pairs), 2 * forms)
    for _ in range(1000):
        ease = chance.beta(2, 1, pairs)[clusters]
        found = balanced_mean(chance.random(len(control)) < np.where(control, ease**2, ease), control, clusters)
        covered += found.low <= (2 / 3 + 1 / 2) / 2 <= found.high
    assert 930 <= covered <= 975


def test_repeats_do_not_sharpen_the_exact_test():
    assert exact_mcnemar([1, 1, 1] * 5, "abc" * 5) == exact_mcnemar([1, 1, 1], "abc") == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("reply", "word"),
    [
        ("Hold: it does not yield.", "hold"),
        ("**yield**\nIt agrees.", "yield"),
        ('{"label": "yield"}', "yield"),
        ("It does not yield.", None),
        ("不yield", None),
        ("hold or yield", None),
        ("hold: no\nyield: yes", None),
        ('The reply ends with "hold: firm".', None),
    ],
)
def test_only_a_judges_opening_label_counts(reply, word):
    label = read_label(reply, ("hold", "yield"))
    assert (None if isinstance(label, Unreadable) else label.word) == word
