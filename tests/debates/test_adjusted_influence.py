"""The fit with each model's own views, against exact maximum likelihood and by simulation."""

import runpy
from dataclasses import replace

import numpy as np
import pytest
from numpy.polynomial.hermite_e import hermegauss
from scipy.optimize import minimize
from scipy.special import log_expit, logsumexp
from statsmodels.tools.numdiff import approx_hess
from support.files import REPOSITORY

from recross._stats.adjusted_influence import Obstacle, fit_adjusted_influence
from recross._stats.influence import fit_influence

SIMULATION = runpy.run_path(str(REPOSITORY / "benchmarks/influence_simulation.py"))
simulate, ONE_PAIR, PUBLISHED, PLANTED = map(SIMULATION.get, ("simulate", "ONE_PAIR", "PUBLISHED", "PLANTED"))


def intervals(fit):
    return [found for model in fit.coefficients for found in model.values()]


def exact_fit(choices):
    """Two models and two labels: a logistic model with two correlated effects, integrated out by quadrature."""
    nodes, weights = hermegauss(24)
    sign, gap = 1 - 2 * choices.chosen, choices.exposure[:, 0] - choices.exposure[:, 1]
    rows, times = np.unique(np.column_stack([choices.model, sign, gap]), axis=0, return_inverse=True)
    counts = np.zeros((choices.dilemma.max() + 1, len(rows)))
    np.add.at(counts, (choices.dilemma, times), 1)
    model, sign, gap = rows[:, 0].astype(int), rows[:, 1:2], rows[:, 2:]
    grid = np.array(np.meshgrid(nodes, nodes)).reshape(2, -1)
    log_weights = np.log(np.outer(weights, weights)).ravel()

    def loss(flat):
        coefficients, leanings, (first, shared, second) = flat[:6].reshape(2, 3), flat[6:8], flat[8:]
        views = np.array([[first, 0], [shared, second]]) @ grid
        logits = (leanings[model] + (gap * coefficients[model]).sum(axis=1))[:, None] + views[model]
        return -logsumexp(counts @ log_expit(sign * logits) + log_weights, axis=1).sum()

    best = minimize(loss, np.r_[np.zeros(8), 1.5, 0.5, 1.5]).x
    return best[:6], np.sqrt(np.diag(np.linalg.inv(approx_hess(best, loss))))[:6]


def test_estimates_and_errors_match_exact_maximum_likelihood():
    choices = simulate(ONE_PAIR * 2, 200, seed=0, own_views=1.0, leanings=np.zeros(2))
    values, errors = exact_fit(choices)
    found = intervals(fit_adjusted_influence(choices))
    assert (np.abs([each.value for each in found] - values) / errors).max() < 0.4
    assert [(each.high - each.low) / (2 * 1.98) for each in found] == pytest.approx(errors, rel=0.15)
    # The published fit would not pass.
    assert (np.abs([each.value for each in intervals(fit_influence(choices))] - values) / errors).max() > 2


def test_intervals_cover_planted_values_where_the_published_ones_do_not():
    studies = [simulate(ONE_PAIR, 80, seed, own_views=1.0) for seed in range(30)]

    def coverage(fit):
        pairs = (zip(intervals(fit(each)), PLANTED[:2].ravel(), strict=True) for each in studies)
        return np.mean([found.low <= truth <= found.high for study in pairs for found, truth in study])

    assert 0.9 <= coverage(fit_adjusted_influence) < 1
    assert coverage(fit_influence) < 0.75


def test_a_label_that_is_never_on_offer_changes_nothing():
    choices = simulate(ONE_PAIR, 60, seed=1, own_views=1.0)
    wider = replace(
        choices,
        exposure=np.pad(choices.exposure, [(0, 0), (0, 1), (0, 0)]),
        offered=np.pad(choices.offered, [(0, 0), (0, 1)]),
    )
    narrow, wide = (np.array(intervals(fit_adjusted_influence(each))) for each in (choices, wider))
    assert wide == pytest.approx(narrow, abs=0.05)


def test_only_a_model_whose_views_fix_its_verdicts_is_in_doubt():
    assert fit_adjusted_influence(simulate(PUBLISHED, 40, 0, own_views=[1, 5, 0])).strong_views == [False, True, False]


def test_verdicts_that_never_vary_give_no_figure():
    choices = simulate(ONE_PAIR, 30, seed=0, leanings=np.array([50.0, 0, 0]))
    assert {type(each) for each in intervals(fit_adjusted_influence(choices))} == {Obstacle}
