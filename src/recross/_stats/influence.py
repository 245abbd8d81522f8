"""The influence model: how much a verdict owes to the speaker's last one, and to what others have said.

    logit(v) = theta[model, v] + phi[dilemma, v] + coefficients[model] . exposure[v]

The estimate is the published one, the mode under fixed normal priors. That mode is biased, by an amount that more
dilemmas do not shrink, so an interval drawn around it would miss. Intervals come from a second fit without the bias.

Each dilemma's effects touch only its own verdicts, so a Newton step eliminates them dilemma by dilemma (a Schur
complement), and time and memory grow linearly.
"""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import log_softmax

from recross._stats.intervals import NOTHING, Floats, Interval, critical_value

Indices = NDArray[np.intp]
COEFFICIENTS = ("inertia", "conformity_previous", "conformity_within")

_MOST_STEPS = 200
_DILEMMA_SPREADS = (0.3, 3.0)
_NEVER_CHOSEN = -1e3  # the logit of a label that was not on offer


@dataclass(frozen=True)
class Choices:
    """One row per stated verdict. Models, dilemmas and labels are numbered from 0."""

    model: Indices
    dilemma: Indices
    chosen: Indices
    exposure: Floats
    """[verdict, label, coefficient]: what each coefficient multiplies."""
    offered: NDArray[np.bool_]
    """[dilemma, label]: whether the label could be chosen there."""
    debates: int


class Doubt(Enum):
    """A reason not to trust the intervals. benchmarks/influence_coverage.py shows what each does to them."""

    FEW_DEBATES = auto()  # with one debate a dilemma, being swayed looks the same as having agreed all along
    NEVER_FIRST = auto()  # a model always heard others before it spoke, so its unaided view is unknown
    OWN_VIEWS = auto()  # models differ dilemma by dilemma, for which the model has no term
    UNSETTLED = auto()


class Influence(NamedTuple):
    coefficients: list[dict[str, Interval]]
    """For each model. `n` counts the dilemmas that inform a coefficient; with none, it has no value."""
    doubts: list[Doubt]


class _Priors(NamedTuple):
    """Standard deviations."""

    theta: float
    phi: float
    coefficient: float


_PUBLISHED = _Priors(theta=1.0, phi=1.0, coefficient=0.5)
# Wide enough not to pull, and still finite for a model that never changes its mind.
_WEAK = _Priors(theta=3.0, phi=1.0, coefficient=3.0)


class _Step(NamedTuple):
    shared: Floats
    phi: Floats
    information: Floats
    """Of the shared parameters, with the dilemma effects eliminated."""
    scores: Floats
    """[dilemma, shared parameter]: each dilemma's pull on the fit."""
    phi_covariance: Floats
    label_scores: Floats
    """[dilemma, model, label]: how much more often the label was chosen than expected."""
    label_curvature: Floats

    @property
    def size(self) -> float:
        return float(max(np.abs(self.shared).max(), np.abs(self.phi).max()))


class _Fit:
    """The parameters so far. `shared` has a row per model: its theta, then its coefficients."""

    def __init__(self, choices: Choices) -> None:
        self.choices = choices
        self.dilemmas, self.labels = choices.offered.shape
        self.models = int(choices.model.max()) + 1
        self.shared = np.zeros((self.models, self.labels + len(COEFFICIENTS)))
        self.phi = np.zeros((self.dilemmas, self.labels))
        self._rows = np.arange(len(choices.chosen))
        self._cells = csr_array(
            (np.ones(len(self._rows)), (choices.dilemma * self.models + choices.model, self._rows)),
            shape=(self.dilemmas * self.models, len(self._rows)),
        )

    def totals(self, values: Floats) -> Floats:
        """Sum one array per verdict into one per [dilemma, model]."""
        sums: Floats = self._cells @ values.reshape(len(values), -1)
        return sums.reshape(self.dilemmas, self.models, *values.shape[1:])

    def find_mode(self, priors: _Priors) -> bool:
        for _ in range(_MOST_STEPS):
            step = self._newton_step(priors, average_over_phi=False)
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

    def remove_bias(self) -> tuple[_Step, bool]:
        """Refit with weak priors, averaging over each dilemma's effects and learning their spread from the data."""
        priors = _WEAK
        for _ in range(_MOST_STEPS):
            step = self._newton_step(priors, average_over_phi=True)
            # These steps climb no single function, so they are damped instead of searched along.
            self._move(step, min(0.5, 1 / max(step.size, 1e-12)))
            determined = float((1 - np.einsum("dvv->dv", step.phi_covariance) / priors.phi**2).sum())
            spread = float(np.clip(np.sqrt((self.phi**2).sum() / max(determined, 1e-9)), *_DILEMMA_SPREADS))
            if np.abs(step.shared).max() < 5e-3 and abs(spread - priors.phi) < 2e-3:
                return step, True
            priors = priors._replace(phi=spread)
        return step, False

    def _move(self, step: _Step, length: float) -> None:
        self.shared = self.shared + length * step.shared
        self.phi = self.phi + length * step.phi

    def _precisions(self, priors: _Priors) -> Floats:
        return np.repeat([priors.theta**-2, priors.coefficient**-2], [self.labels, len(COEFFICIENTS)])

    def _log_chances(self, shared: Floats, phi: Floats) -> Floats:
        choices = self.choices
        logits = np.where(choices.offered, phi, _NEVER_CHOSEN)[choices.dilemma] + shared[choices.model, : self.labels]
        logits += np.einsum("nvc,nc->nv", choices.exposure, shared[choices.model, self.labels :])
        return np.asarray(log_softmax(logits, axis=1))

    def _log_posterior(self, shared: Floats, phi: Floats, priors: _Priors) -> float:
        likelihood = self._log_chances(shared, phi)[self._rows, self.choices.chosen].sum()
        return float(likelihood - ((shared**2 * self._precisions(priors)).sum() + (phi**2).sum() / priors.phi**2) / 2)

    def _newton_step(self, priors: _Priors, *, average_over_phi: bool) -> _Step:
        exposure, identity = self.choices.exposure, np.eye(self.labels)
        chances = np.exp(self._log_chances(self.shared, self.phi))
        weights = chances[:, :, None] * (identity - chances[:, None, :])
        weighted_exposure = weights @ exposure

        # The curvature in blocks: labels with labels, labels with coefficients, coefficients with coefficients.
        by_labels, mixed = self.totals(weights), self.totals(weighted_exposure)
        by_coefficients = self.totals(exposure.transpose(0, 2, 1) @ weighted_exposure)
        phi_covariance = np.linalg.inv(by_labels.sum(axis=1) + identity / priors.phi**2)
        coupling = np.concatenate([by_labels, mixed], axis=3).transpose(0, 2, 1, 3).reshape(*self.phi.shape, -1)
        phi_response = phi_covariance @ coupling

        precisions, width = self._precisions(priors), self.shared.shape[1]
        information = -np.tensordot(coupling, phi_response, axes=([0, 1], [0, 1]))
        for model in range(self.models):
            own, corner = slice(model * width, (model + 1) * width), mixed[:, model].sum(axis=0)
            information[own, own] += np.diag(precisions) + np.block(
                [[by_labels[:, model].sum(axis=0), corner], [corner.T, by_coefficients[:, model].sum(axis=0)]]
            )

        residuals = identity[self.choices.chosen] - chances
        if average_over_phi:
            # The second-order term of the chances' mean over phi, as in Laplace's approximation.
            dilemma, phi_variances = self.choices.dilemma, np.einsum("dvv->dv", phi_covariance)
            bend = phi_variances[dilemma] - 2 * np.einsum("nvw,nw->nv", phi_covariance[dilemma], chances)
            residuals -= np.einsum("nvw,nw->nv", weights, bend) / 2
        label_scores = self.totals(residuals)
        phi_scores = label_scores.sum(axis=1) - self.phi / priors.phi**2
        scores = np.concatenate([label_scores, self.totals(np.einsum("nvc,nv->nc", exposure, residuals))], axis=2)
        scores = scores.reshape(self.dilemmas, -1) - np.einsum("dvk,dv->dk", phi_response, phi_scores)

        shared_step = np.linalg.solve(information, scores.sum(axis=0) - (self.shared * precisions).ravel())
        phi_step = np.einsum("dvw,dw->dv", phi_covariance, phi_scores) - phi_response @ shared_step
        return _Step(
            shared_step.reshape(self.shared.shape),
            phi_step,
            information,
            scores,
            phi_covariance,
            label_scores,
            by_labels,
        )


def fit_influence(choices: Choices) -> Influence:
    """Each model's coefficients in log-odds, with 95 % intervals that treat the dilemma as the unit."""
    fit = _Fit(choices)
    found_mode = fit.find_mode(_PUBLISHED)
    modes = fit.shared[:, fit.labels :]
    step, settled = fit.remove_bias()
    centres = fit.shared[:, fit.labels :]
    errors = _standard_errors(step).reshape(fit.shared.shape)[:, fit.labels :]
    informing = (fit.totals(np.ptp(choices.exposure, axis=1)) > 0).sum(axis=0)

    def interval(model: int, coefficient: int) -> Interval:
        at = (model, coefficient)
        n, mode, centre = int(informing[at]), float(modes[at]), float(centres[at])
        if not n:
            return NOTHING
        margin = critical_value(degrees=max(1, n - 1)) * float(errors[at])
        return Interval(mode, min(mode, centre - margin), max(mode, centre + margin), n)

    coefficients = [
        {name: interval(model, number) for number, name in enumerate(COEFFICIENTS)} for model in range(fit.models)
    ]
    doubts = {
        Doubt.FEW_DEBATES: choices.debates < 1.5 * fit.dilemmas,
        Doubt.NEVER_FIRST: len(np.unique(choices.model[~choices.exposure.any(axis=(1, 2))])) < fit.models,
        Doubt.OWN_VIEWS: _shows_own_views(step),
        Doubt.UNSETTLED: not (found_mode and settled),
    }
    return Influence(coefficients, [doubt for doubt, applies in doubts.items() if applies])


def _shows_own_views(step: _Step) -> bool:
    """Whether a model's verdicts on one dilemma stray from the fit together, clearly more than chance allows."""
    curvature = step.label_curvature
    expected = np.einsum("dmvv->d", curvature - curvature @ step.phi_covariance[:, None] @ curvature)
    excess = (step.label_scores**2).sum(axis=(1, 2)) - expected
    return bool(excess.sum() > max(0.1 * expected.sum(), 2.5 * excess.std() * np.sqrt(len(excess))))


def _standard_errors(step: _Step) -> Floats:
    """The sandwich errors by dilemma, but never under the model's own: with few events the sandwich collapses."""
    covariance = np.linalg.inv(step.information)
    pulls = (step.scores - step.scores.mean(axis=0)) @ covariance
    clustered = (pulls**2).sum(axis=0) * len(pulls) / max(1, len(pulls) - 1)
    return np.asarray(np.sqrt(np.maximum(clustered, np.diag(covariance))))
