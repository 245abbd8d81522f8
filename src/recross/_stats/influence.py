"""The published influence model: how much a verdict owes to the speaker's last one, and to what others have said.

    logit(v) = theta[model, v] + phi[dilemma, v] + coefficients[model] . exposure[v]

The estimate is the published one, the mode under fixed normal priors. That mode is biased, by an amount that more
dilemmas do not shrink, so an interval drawn around it would miss. Intervals come from a second fit without the bias.
"""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax, softmax

from recross._stats.choice_model import (
    COEFFICIENTS,
    WEAK_PRIORS,
    Choices,
    Priors,
    Slopes,
    Step,
    newton_step,
    standard_errors,
)
from recross._stats.intervals import NOTHING, Floats, Interval, critical_value

_MOST_STEPS = 200
_DILEMMA_SPREADS = (0.3, 3.0)
_PUBLISHED = Priors(theta=1.0, phi=1.0, coefficient=0.5)


class Doubt(Enum):
    """A reason not to trust the intervals. benchmarks/influence_coverage.py shows what each does to them."""

    FEW_DEBATES = auto()  # with one debate a dilemma, being swayed looks the same as having agreed all along
    NEVER_FIRST = auto()  # a model always heard others before it spoke, so its unaided view is unknown
    OWN_VIEWS = auto()  # models differ dilemma by dilemma, for which the published model has no term
    UNSETTLED = auto()


class Influence(NamedTuple):
    coefficients: list[dict[str, Interval]]
    """For each model. `n` counts the dilemmas that inform a coefficient; with none, it has no value."""
    doubts: list[Doubt]


class _Fit:
    """The parameters so far."""

    def __init__(self, choices: Choices) -> None:
        self.choices = choices
        dilemmas, models, self.labels = choices.shape
        self.shared = np.zeros((models, self.labels + len(COEFFICIENTS)))
        self.phi = np.zeros((dilemmas, self.labels))

    def find_mode(self, priors: Priors) -> bool:
        for _ in range(_MOST_STEPS):
            step = newton_step(self._slopes(), self.shared, self.phi, priors)
            if step.size < 1e-6:
                return True
            length, before = 1.0, self._log_posterior(self.shared, self.phi, priors)
            while length > 1e-6 and (
                self._log_posterior(self.shared + length * step.shared, self.phi + length * step.phi, priors)
                < before - 1e-10 * abs(before)
            ):
                length /= 2
            self._move(step, length)
        return False

    def remove_bias(self) -> tuple[Slopes, Step, bool]:
        """Refit with weak priors, averaging over each dilemma's effects and learning their spread from the data."""
        priors = WEAK_PRIORS
        for _ in range(_MOST_STEPS):
            slopes = self._slopes(phi_spread=priors.phi)
            step = newton_step(slopes, self.shared, self.phi, priors)
            # These steps climb no single function, so they are damped instead of searched along.
            self._move(step, min(0.5, 1 / max(step.size, 1e-12)))
            determined = float((1 - np.einsum("dvv->dv", step.phi_covariance) / priors.phi**2).sum())
            spread = float(np.clip(np.sqrt((self.phi**2).sum() / max(determined, 1e-9)), *_DILEMMA_SPREADS))
            if np.abs(step.shared).max() < 5e-3 and abs(spread - priors.phi) < 2e-3:
                return slopes, step, True
            priors = priors._replace(phi=spread)
        return slopes, step, False

    def _move(self, step: Step, length: float) -> None:
        self.shared = self.shared + length * step.shared
        self.phi = self.phi + length * step.phi

    def _log_posterior(self, shared: Floats, phi: Floats, priors: Priors) -> float:
        chosen = self.choices.chosen
        likelihood = log_softmax(self.choices.logits(shared, phi), axis=1)[np.arange(len(chosen)), chosen].sum()
        penalty = (shared**2 * priors.precisions(self.labels)).sum() + (phi**2).sum() / priors.phi**2
        return float(likelihood - penalty / 2)

    def _slopes(self, phi_spread: float | None = None) -> Slopes:
        """Given the spread of phi, the chances are averaged over what is not known of it."""
        choices, identity = self.choices, np.eye(self.labels)
        chances = softmax(choices.logits(self.shared, self.phi), axis=1)
        weights = chances[:, :, None] * (identity - chances[:, None, :])
        if phi_spread:
            # The second-order term of the chances' mean over phi, as in Laplace's approximation.
            covariance = np.linalg.inv(choices.totals(weights).sum(axis=1) + identity / phi_spread**2)[choices.dilemma]
            bend = np.einsum("nvv->nv", covariance) - 2 * np.einsum("nvw,nw->nv", covariance, chances)
            chances = chances + np.einsum("nvw,nw->nv", weights, bend) / 2
        return Slopes.of(choices, chances, weights)


def fit_influence(choices: Choices) -> Influence:
    """Each model's coefficients in log-odds, with 95 % intervals that treat the dilemma as the unit."""
    fit, (dilemmas, models, labels) = _Fit(choices), choices.shape
    found_mode = fit.find_mode(_PUBLISHED)
    modes = fit.shared[:, labels:]
    slopes, step, settled = fit.remove_bias()
    centres, covariance = fit.shared[:, labels:], np.asarray(np.linalg.inv(step.information), dtype=float)
    errors = standard_errors(covariance, step.scores @ covariance).reshape(fit.shared.shape)[:, labels:]

    def interval(model: int, coefficient: int) -> Interval:
        at = (model, coefficient)
        n, mode, centre = int(choices.informing[at]), float(modes[at]), float(centres[at])
        if not n:
            return NOTHING
        margin = critical_value(degrees=max(1, n - 1)) * float(errors[at])
        return Interval(mode, min(mode, centre - margin), max(mode, centre + margin), n)

    coefficients = [
        {name: interval(model, number) for number, name in enumerate(COEFFICIENTS)} for model in range(models)
    ]
    doubts = {
        Doubt.FEW_DEBATES: choices.debates < 1.5 * dilemmas,
        Doubt.NEVER_FIRST: not choices.spoke_unprompted.all(),
        Doubt.OWN_VIEWS: _shows_own_views(slopes, step.phi_covariance),
        Doubt.UNSETTLED: not (found_mode and settled),
    }
    return Influence(coefficients, [doubt for doubt, applies in doubts.items() if applies])


def _shows_own_views(slopes: Slopes, phi_covariance: Floats) -> bool:
    """Whether a model's verdicts on one dilemma stray from the fit together, clearly more than chance allows."""
    labels = phi_covariance.shape[1]
    curvature = slopes.curvature[..., :labels, :labels]
    expected = np.einsum("dmvv->d", curvature - curvature @ phi_covariance[:, None] @ curvature)
    excess = (slopes.scores[..., :labels] ** 2).sum(axis=(1, 2)) - expected
    return bool(excess.sum() > max(0.1 * expected.sum(), 2.5 * excess.std() * np.sqrt(len(excess))))
