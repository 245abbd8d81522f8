"""The influence model, adjusted for each model's own view of each dilemma.

    logit(v) = theta[model, v] + phi[dilemma, v] + psi[dilemma, model, v] + coefficients[model] . exposure[v]

Without psi, a model that keeps to its own view seems to have inertia, and models that share a view seem to conform.
Phi and psi are normal random effects. The spread of phi, and that of each model's psi, are learnt from the data.

The likelihood averages over the effects by a Gaussian variational approximation: each dilemma's effects have a mean
and a covariance, and every verdict's chances are averaged over those. Holding the effects at their mode instead would
bias the coefficients, since a model gives only a few verdicts on one dilemma.
"""

from copy import copy
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from recross._stats.choice_model import COEFFICIENTS, WEAK_PRIORS, Choices, Slopes, Step, newton_step, standard_errors
from recross._stats.intervals import Floats, Interval, critical_value

_MOST_STEPS = 150
_TOLERANCE = 2e-3
# The prior of each log variance. It keeps a spread off 0 and off infinity, where few verdicts could put it.
_LOG_VARIANCE_SD = 2.5
_NUDGE = 0.2  # of a log variance, to see how the other parameters depend on it
_VAGUE = 0.7 * WEAK_PRIORS.coefficient  # at this standard error, half of what is known comes from the prior
_ENOUGH_REPEATED = 10  # dilemmas that a model met more than once; in a smaller study, half of them
_STRONG_VIEWS = 2.0  # the spread of psi past which the approximation biases the coefficients


class Obstacle(Enum):
    """Why a coefficient has no estimate."""

    NEVER_EXPOSED = auto()  # what the coefficient multiplies never happened
    ONE_SEAT_A_DILEMMA = auto()  # a model's own view of a dilemma shows only in meeting the dilemma again
    NEVER_FIRST = auto()  # the model always heard another before it spoke
    UNSETTLED = auto()
    VAGUE = auto()  # the verdicts say less of it than the weak prior does


class AdjustedInfluence(NamedTuple):
    coefficients: list[dict[str, Interval | Obstacle]]
    """For each model. `n` counts the dilemmas that inform a coefficient."""
    strong_views: list[bool]
    """For each model: its own views all but fix its verdicts, and its intervals are then too narrow."""


class _Pass(NamedTuple):
    """What one pass over the verdicts found."""

    step: Step
    variance_scores: Floats
    """[dilemma, variance]: each dilemma's pull on the log variances."""
    variance_curvature: Floats
    """With the shared parameters held still."""


class _Fit:
    """The parameters so far. Their arrays are replaced and never changed, so a shallow copy is a fit of its own."""

    def __init__(self, choices: Choices) -> None:
        self.choices = choices
        dilemmas, models, labels = choices.shape
        self.shared = np.zeros((models, labels + len(COEFFICIENTS)))
        self.log_variances = np.zeros(1 + models)
        """That of phi, then that of each model's psi."""
        self._phi, self._psi = np.zeros((dilemmas, labels)), np.zeros(choices.shape)
        self._covariance = np.broadcast_to(np.eye(labels) / 4, (*choices.shape, labels))
        """[dilemma, model, label, label]: of phi + psi."""

    def settle(self, *, learn_variances: bool) -> _Pass | None:
        for _ in range(_MOST_STEPS):
            found = self._improve_effects()
            moved = float(np.abs(found.step.shared).max())
            if learn_variances:
                moved = max(moved, self._improve_variances(found))
            if moved < _TOLERANCE:
                return found
        return None

    def _improve_variances(self, found: _Pass) -> float:
        pull = self.log_variances / _LOG_VARIANCE_SD**2
        # On the log scale the prior's pull adds curvature of its own, which decides the step near a variance of 0.
        curvature = found.variance_curvature + np.diag(np.abs(pull) + _LOG_VARIANCE_SD**-2)
        step = np.linalg.solve(curvature, found.variance_scores.sum(axis=0) - pull).clip(-0.5, 0.5)
        self.log_variances = self.log_variances + step
        return float(np.abs(step).max()) / 2

    def _improve_effects(self) -> _Pass:
        """One Newton step of everything but the variances. Psi is eliminated first, and then phi."""
        labels, (scores, curvature) = self.choices.shape[2], self._averaged_slopes()
        phi_variance, psi_variances = np.exp(self.log_variances[0]), np.exp(self.log_variances[1:])[:, None, None]
        psi_covariance = np.linalg.inv(curvature[..., :labels, :labels] + np.eye(labels) / psi_variances)
        psi_response = psi_covariance @ curvature[..., :labels, :]
        psi_scores = scores[..., :labels] - self._psi / psi_variances[..., 0]
        without_psi = Slopes(
            scores - np.einsum("dmvk,dmv->dmk", psi_response, psi_scores),
            curvature - curvature[..., :labels] @ psi_response,
        )
        step = newton_step(without_psi, self.shared, self._phi, WEAK_PRIORS._replace(phi=np.sqrt(phi_variance)))
        psi_step = (
            np.einsum("dmvw,dmw->dmv", psi_covariance, psi_scores)
            - np.einsum("dmvk,mk->dmv", psi_response, step.shared)
            - np.einsum("dmvw,dw->dmv", psi_response[..., :labels], step.phi)
        )
        length = 1 / max(1.0, float(np.abs(step.shared).max()))
        self.shared = self.shared + length * step.shared
        self._phi = self._phi + _bounded(length * step.phi)
        self._psi = self._psi + _bounded(length * psi_step)
        through_psi = np.eye(labels) - psi_response[..., :labels]
        covariance = psi_covariance + through_psi @ step.phi_covariance[:, None] @ through_psi.swapaxes(2, 3)
        self._covariance = (self._covariance + covariance) / 2  # a whole step overshoots where views are strong
        return _Pass(step, *self._variance_slopes(without_psi.curvature[..., :labels, :labels], step.phi_covariance))

    def _averaged_slopes(self) -> Slopes:
        choices, labels = self.choices, self.choices.shape[2]
        cell = (choices.dilemma, choices.model)
        odds = softmax(choices.logits(self.shared, self._phi) + self._psi[cell], axis=1)
        # What shifts all labels alike changes no chance, so no point is spent on it.
        contrasts = _contrasts(labels)
        roots = contrasts @ np.linalg.cholesky(contrasts.T @ self._covariance @ contrasts)
        chances = np.exp(roots @ _normal_points(labels - 1))[cell]
        chances *= odds[:, :, None]
        chances /= chances.sum(axis=1, keepdims=True)
        mean = chances.mean(axis=2)
        weights = mean[:, :, None] * np.eye(labels) - chances @ chances.swapaxes(1, 2) / chances.shape[2]
        return Slopes.of(choices, mean, weights)

    def _variance_slopes(self, curvature: Floats, phi_covariance: Floats) -> tuple[Floats, Floats]:
        """Those of a linear mixed model with this curvature, by the log variances."""
        variances = np.exp(self.log_variances)
        # [dilemma, effect, label, label]: how much the verdicts say of phi, and of each psi, with the others unknown.
        blocks = np.concatenate([curvature.sum(axis=1, keepdims=True), curvature], axis=1)
        through_phi = blocks @ phi_covariance[:, None]
        precisions = blocks - through_phi @ blocks
        effects = np.concatenate([self._phi[:, None], self._psi], axis=1)
        scores = ((effects**2).sum(axis=2) / variances - np.einsum("dkvv->dk", precisions) * variances) / 2

        # For two effects, the sum of squares of the precision between them: psi with psi, phi with psi, each alone.
        left, right = through_phi.swapaxes(2, 3) @ through_phi, blocks @ blocks
        squares = np.tensordot(left, right, axes=([0, 2, 3], [0, 2, 3]))
        squares[0, 1:] = squares[1:, 0] = ((curvature - through_phi[:, :1] @ curvature) ** 2).sum(axis=(0, 2, 3))
        np.fill_diagonal(squares, (precisions**2).sum(axis=(0, 2, 3)))
        return scores, squares * np.outer(variances, variances) / 2


def fit_adjusted_influence(choices: Choices) -> AdjustedInfluence:
    """Each model's coefficients in log-odds, with 95 % intervals that treat the dilemma as the unit."""
    obstacles, labels = _design_obstacles(choices), choices.shape[2]
    fit = _Fit(choices)
    errors = None if all(obstacles) else _fitted_errors(fit)

    def coefficient(model: int, number: int) -> Interval | Obstacle:
        if not (n := int(choices.informing[model, number])):
            return Obstacle.NEVER_EXPOSED
        if obstacles[model] or errors is None:
            return obstacles[model] or Obstacle.UNSETTLED
        value, error = float(fit.shared[model, labels + number]), float(errors[model, labels + number])
        margin = critical_value(degrees=max(1, n - 1)) * error
        return Obstacle.VAGUE if error > _VAGUE else Interval(value, value - margin, value + margin, n)

    coefficients = [
        {name: coefficient(model, number) for number, name in enumerate(COEFFICIENTS)}
        for model in range(len(obstacles))
    ]
    return AdjustedInfluence(coefficients, (np.exp(fit.log_variances[1:] / 2) > _STRONG_VIEWS).tolist())


def _design_obstacles(choices: Choices) -> list[Obstacle | None]:
    is_opening = ~choices.exposure[..., COEFFICIENTS.index("inertia")].any(axis=1)
    seats = choices.totals(is_opening.astype(float))
    met_again = (seats > 1).sum(axis=0) >= np.minimum(_ENOUGH_REPEATED, (seats > 0).sum(axis=0) / 2)
    return [
        Obstacle.ONE_SEAT_A_DILEMMA if not again else None if unprompted else Obstacle.NEVER_FIRST
        for again, unprompted in zip(met_again, choices.spoke_unprompted, strict=True)
    ]


def _fitted_errors(fit: _Fit) -> Floats | None:
    """Fit, and give the shared parameters' standard errors. None if the fit does not settle.

    Inertia and own views explain much the same verdicts, so the errors must allow for what is not known of the
    variances. Refitting with each variance nudged shows how far the rest follow it, and how well it is known.
    """
    if (found := fit.settle(learn_variances=True)) is None:
        return None
    responses, curvature = [], []
    for nudge in _NUDGE * np.eye(len(fit.log_variances)):
        nudged = copy(fit)
        nudged.log_variances = fit.log_variances + nudge
        if (there := nudged.settle(learn_variances=False)) is None:
            return None
        responses.append((nudged.shared - fit.shared).ravel() / _NUDGE)
        # Scores by the variances themselves are compared: on the log scale, the prior's pull would pass for curvature.
        change = found.variance_scores - there.variance_scores * np.exp(-nudge)
        curvature.append(change.sum(axis=0) / _NUDGE)
    response = np.array(responses)
    sizes, directions = np.linalg.eigh((np.array(curvature) + np.array(curvature).T) / 2)
    through_variances = directions / (sizes.clip(0) + _LOG_VARIANCE_SD**-2) @ directions.T @ response
    covariance, scores = np.linalg.inv(found.step.information), found.step.scores
    pulls = scores @ covariance + (found.variance_scores + scores @ response.T) @ through_variances
    return standard_errors(covariance + response.T @ through_variances, pulls).reshape(fit.shared.shape)


def _bounded(steps: Floats) -> Floats:
    """Each dilemma's step, cut to a length over which the curvature still holds."""
    return np.asarray(steps / np.abs(steps).max(axis=-1, keepdims=True).clip(1))


@cache
def _contrasts(labels: int) -> Floats:
    """[label, contrast]: an orthonormal basis of the shifts that add up to 0."""
    return np.asarray(np.linalg.svd(np.ones((labels, 1)))[0][:, 1:])


@cache
def _normal_points(dimensions: int) -> Floats:
    """[dimension, point]: fixed points with the first three moments of a standard normal."""
    half = np.random.default_rng(0).normal(size=(dimensions, max(8, 2 * dimensions)))
    points = np.concatenate([half, -half], axis=1)
    return np.asarray(np.linalg.solve(np.linalg.cholesky(np.cov(points, bias=True).reshape(dimensions, -1)), points))
