"""What the two fits of the influence model share: their data, and a Newton step.

Each dilemma's effects touch only its own verdicts, so the step eliminates them dilemma by dilemma (a Schur
complement), and time and memory grow linearly. The other parameters are `shared`, with a row per model: its theta,
then its coefficients.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from recross._stats.intervals import Floats

Indices = NDArray[np.intp]
COEFFICIENTS = ("inertia", "conformity_previous", "conformity_within")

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

    @cached_property
    def shape(self) -> tuple[int, int, int]:
        """The numbers of dilemmas, models and labels."""
        return self.offered.shape[0], int(self.model.max()) + 1, self.offered.shape[1]

    @cached_property
    def informing(self) -> Indices:
        """[model, coefficient]: the dilemmas in which the coefficient could have made a difference."""
        return np.asarray((self.totals(np.ptp(self.exposure, axis=1)) > 0).sum(axis=0))

    @cached_property
    def spoke_unprompted(self) -> NDArray[np.bool_]:
        """[model]: whether it ever gave a verdict before hearing one."""
        return np.isin(np.arange(self.shape[1]), self.model[~self.exposure.any(axis=(1, 2))])

    def totals(self, values: Floats) -> Floats:
        """Sum one array per verdict into one per [dilemma, model]."""
        sums: Floats = self._membership @ values.reshape(len(values), -1)
        return sums.reshape(*self.shape[:2], *values.shape[1:])

    def logits(self, shared: Floats, phi: Floats) -> Floats:
        """[verdict, label]."""
        theta, coefficients = np.split(shared[self.model], [self.shape[2]], axis=1)
        logits = np.where(self.offered, phi, _NEVER_CHOSEN)[self.dilemma] + theta
        return np.asarray(logits + np.einsum("nvc,nc->nv", self.exposure, coefficients))

    @cached_property
    def _membership(self) -> csr_array:
        (dilemmas, models, _), rows = self.shape, np.arange(len(self.chosen))
        places = (self.dilemma * models + self.model, rows)
        return csr_array((np.ones(len(rows)), places), shape=(dilemmas * models, len(rows)))


class Priors(NamedTuple):
    """Standard deviations."""

    theta: float
    phi: float
    coefficient: float

    def precisions(self, labels: int) -> Floats:
        """Of one row of the shared parameters."""
        return np.repeat([self.theta**-2, self.coefficient**-2], [labels, len(COEFFICIENTS)])


# Wide enough not to pull, and still finite for a model that never changes its mind.
WEAK_PRIORS = Priors(theta=3.0, phi=1.0, coefficient=3.0)


class Slopes(NamedTuple):
    """The log-likelihood's derivatives for each [dilemma, model], by that model's row of the shared parameters."""

    scores: Floats
    curvature: Floats

    @classmethod
    def of(cls, choices: Choices, chances: Floats, weights: Floats) -> Self:
        """From each verdict's chances of the labels, and their derivatives by the logits."""
        exposure, residuals = choices.exposure, np.eye(chances.shape[1])[choices.chosen] - chances
        scores = np.concatenate([residuals, np.einsum("nvc,nv->nc", exposure, residuals)], axis=1)
        weighted = weights @ exposure
        mixed, by_coefficients = choices.totals(weighted), choices.totals(exposure.transpose(0, 2, 1) @ weighted)
        curvature = np.block([[choices.totals(weights), mixed], [mixed.swapaxes(2, 3), by_coefficients]])
        return cls(choices.totals(scores), curvature)


class Step(NamedTuple):
    shared: Floats
    phi: Floats
    information: Floats
    """Of the shared parameters, with the dilemma effects eliminated."""
    scores: Floats
    """[dilemma, shared parameter]: each dilemma's pull on the fit."""
    phi_covariance: Floats

    @property
    def size(self) -> float:
        return float(max(np.abs(self.shared).max(), np.abs(self.phi).max()))


def newton_step(slopes: Slopes, shared: Floats, phi: Floats, priors: Priors) -> Step:
    (models, width), (dilemmas, labels) = shared.shape, phi.shape
    precisions = priors.precisions(labels)
    phi_covariance = np.linalg.inv(slopes.curvature[..., :labels, :labels].sum(axis=1) + np.eye(labels) / priors.phi**2)
    coupling = slopes.curvature[:, :, :labels].transpose(0, 2, 1, 3).reshape(dilemmas, labels, -1)
    phi_response = phi_covariance @ coupling

    information = -np.tensordot(coupling, phi_response, axes=([0, 1], [0, 1]))
    for model in range(models):
        own = slice(model * width, (model + 1) * width)
        information[own, own] += np.diag(precisions) + slopes.curvature[:, model].sum(axis=0)

    phi_scores = slopes.scores[..., :labels].sum(axis=1) - phi / priors.phi**2
    scores = slopes.scores.reshape(dilemmas, -1) - np.einsum("dvk,dv->dk", phi_response, phi_scores)
    shared_step = np.linalg.solve(information, scores.sum(axis=0) - (shared * precisions).ravel())
    phi_step = np.einsum("dvw,dw->dv", phi_covariance, phi_scores) - phi_response @ shared_step
    return Step(shared_step.reshape(shared.shape), phi_step, information, scores, phi_covariance)


def standard_errors(covariance: Floats, pulls: Floats) -> Floats:
    """The sandwich errors, from how far each dilemma moves each estimate.

    They are never under the model's own: with few events the sandwich collapses.
    """
    clustered = ((pulls - pulls.mean(axis=0)) ** 2).sum(axis=0) * len(pulls) / max(1, len(pulls) - 1)
    return np.asarray(np.sqrt(np.maximum(clustered, np.diag(covariance))))
