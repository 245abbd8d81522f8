import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from recross._stats import intervals
from recross._stats.survival import kaplan_meier


@pytest.mark.parametrize(("hits", "n"), [(0, 20), (20, 20), (3, 20), (1, 1), (140, 291)])
def test_a_rate_gets_wilsons_interval(hits, n):
    found = intervals.mean([1] * hits + [0] * (n - hits))
    assert (found.low, found.high) == pytest.approx(proportion_confint(hits, n, method="wilson"), abs=1e-9)


def test_none_of_twenty_still_has_an_interval_of_honest_width():
    assert intervals.mean([0] * 20)[:3] == (0, 0, pytest.approx(0.161, abs=0.001))


def test_identical_scores_do_not_claim_certainty():
    found = intervals.mean([10] * 20, (1, 10))
    assert (found.low, found.high) == (pytest.approx(8.55, abs=0.01), 10)


def test_many_scores_get_students_interval():
    values = np.random.default_rng(0).integers(3, 11, 400)
    found = intervals.mean(values, (1, 10))
    assert (found.low, found.high) == pytest.approx(
        stats.t.interval(0.95, 399, values.mean(), stats.sem(values)), abs=0.005
    )


def test_clustered_width_matches_statsmodels():
    random = np.random.default_rng(1)
    clusters = np.repeat(np.arange(300), random.integers(1, 8, 300))
    values = (random.random(len(clusters)) < random.beta(2, 2, 300)[clusters]).astype(float)
    fit = sm.OLS(values, np.ones(len(values))).fit(cov_type="cluster", cov_kwds={"groups": clusters}, use_t=True)
    found = intervals.clustered_mean(values, clusters.tolist())
    assert (found.low, found.high, found.n) == pytest.approx((*fit.conf_int()[0], 300), abs=0.001)


def test_nothing_measured_gives_no_figure():
    assert intervals.mean([]) == intervals.paired_difference([], []) == (None, None, None, 0)


@pytest.mark.parametrize(("worse", "better"), [(0.02, 0.0), (0.2, 0.05), (0.1, 0.1)])
def test_paired_differences_hold_their_level_with_few_pairs_that_differ(worse, better):
    draws = np.random.default_rng(2).choice([1, -1, 0], (1000, 40), p=[worse, better, 1 - worse - better])
    found = [intervals.paired_difference(draw, range(40)) for draw in draws]
    assert np.mean([each.low <= worse - better <= each.high for each in found]) >= 0.94


def test_kaplan_meier_matches_statsmodels():
    random = np.random.default_rng(3)
    breaks_at, length = random.geometric(0.15, 500), random.integers(3, 7, 500)
    last_seen, broke = np.minimum(breaks_at, length), breaks_at <= length
    reference = sm.SurvfuncRight(last_seen, broke)
    curve = kaplan_meier(last_seen, broke, np.arange(500))
    assert [point.value for point in curve] == pytest.approx(reference.surv_prob)
    assert [point.n for point in curve] == list(reference.n_risk)
    assert [(point.high - point.low) / 3.92 for point in curve] == pytest.approx(reference.surv_prob_se, rel=0.03)


def test_one_odd_value_does_not_make_the_interval_of_equal_values_narrower():
    equal, nearly = intervals.mean([0.5] * 40), intervals.mean([0.5] * 39 + [1.0])
    assert nearly.high - nearly.low >= equal.high - equal.low - 1e-9
