import runpy
from itertools import product

import numpy as np
import pytest
from support.files import REPOSITORY

from recross._stats.anytime import anytime_p_value, mean_sequence
from recross._stats.families import correct_together, smallest_detectable

simulation = runpy.run_path(str(REPOSITORY / "benchmarks" / "gate_errors.py"))


def test_two_runs_of_one_noisy_model_rarely_fail():
    assert simulation["regression_failures"](120, 0.1, 0.1) <= 0.05
    assert simulation["regression_failures"](20, 0.1, 0.1, dialogues=100, early=True) <= 0.05


def test_a_rise_from_10_to_25_per_cent_is_caught():
    assert simulation["regression_failures"](150, 0.1, 0.25) >= 0.9


@pytest.mark.parametrize(("true_rate", "result"), [(0.02, "pass"), (0.3, "fail")])
def test_early_stopping_saves_most_of_a_run_far_from_its_threshold(true_rate, result):
    results, savings = zip(*simulation["early_stops"](20, true_rate, 0.1), strict=True)
    assert set(results) == {result} and min(savings) >= 0.8


def test_the_sequence_covers_the_truth_at_every_look_at_once():
    random, looks = np.random.default_rng(0), (5, 10, 20, 40, 80, 160, 320)
    draws = random.random((120, looks[-1])) < 0.1
    covered = [all((seen := mean_sequence(row[:n])).low <= 0.1 <= seen.high for n in looks) for row in draws]
    assert np.mean(covered) >= 0.95
    assert mean_sequence(draws[0]).high - mean_sequence(draws[0]).low < 0.13


def test_the_anytime_test_holds_its_level_when_checked_after_every_pair():
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (150, 100))
    assert np.mean([min(anytime_p_value(row[:n]) for n in range(1, 101)) <= 0.05 for row in signs]) <= 0.05
    assert anytime_p_value(np.ones(12)) < 0.05


def test_corrected_p_values_equal_a_full_enumeration():
    totals = np.random.default_rng(1).normal(0.6, 1, (12, 3))
    scaled = totals / np.sqrt((totals**2).sum(axis=0))
    largest = (np.array(list(product([-1, 1], repeat=12))) @ scaled).max(axis=1)
    exact = [min(1, 2 * np.mean(largest >= abs(lean) - 1e-9)) for lean in scaled.sum(axis=0)]
    assert [each.p_value for each in correct_together(totals)] == pytest.approx(exact, abs=0.025)


def test_the_detectable_difference_is_detected_about_four_times_in_five():
    random = np.random.default_rng(2)
    shift = smallest_detectable(np.repeat([1.0, -1.0, 0.0], [36, 36, 328]), 1.96, 1)
    draws = (random.random((4000, 400)) < 0.1 + shift).astype(float) - (random.random((4000, 400)) < 0.1)
    assert 0.77 < np.mean(draws.sum(axis=1) / np.sqrt((draws**2).sum(axis=1)) > 1.96) < 0.87
