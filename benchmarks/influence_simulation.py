"""Debates drawn from the influence model, with known coefficients. Shared by the influence benchmarks."""

from itertools import combinations, permutations

import numpy as np

from recross._stats.choice_model import Choices

# A row per model: inertia, conformity_previous, conformity_within.
PLANTED = np.array([[2.2, 0.8, 0.1], [1.0, 0.1, 2.0], [0.5, 0.5, 1.4]])
LEANINGS = np.array([0.5, 1.3, -0.2, -0.3, -1.3])
ROUNDS = 4

# A debate is (whether the seats answer at once, the models in speaking order).
Design = list[tuple[bool, tuple[int, ...]]]
PUBLISHED: Design = [(True, pair) for pair in combinations(range(3), 2)] + [
    (False, order) for size in (2, 3) for order in permutations(range(3), size)
]
ONE_PAIR: Design = [(True, (0, 1)), (False, (0, 1)), (False, (1, 0))]


def simulate(
    design: Design,
    dilemmas: int,
    seed: int,
    *,
    planted: np.ndarray = PLANTED,
    leanings: np.ndarray = LEANINGS,
    spread: float = 1.0,
    own_views: float | np.ndarray = 0.0,
    tails: float | None = None,
) -> Choices:
    """`spread` is the sd of the dilemma effects, and `own_views` that of the model-by-dilemma effects: one for all
    models, or one each. With `tails`, own views follow Student's t with that many degrees of freedom."""
    random, labels = np.random.default_rng(seed), len(leanings)
    theta = leanings + random.normal(0, 0.4, (len(planted), 1, labels))
    views = theta + random.normal(0, spread, (dilemmas, labels))
    own = random.standard_t(tails, views.shape) * (1 - 2 / tails) ** 0.5 if tails else random.normal(size=views.shape)
    views += np.reshape(own_views, (-1, 1, 1)) * own
    rows = []
    for at_once, seats in design:
        going = np.arange(dilemmas)
        said = np.zeros((ROUNDS, len(seats), dilemmas, labels))
        for round_ in range(ROUNDS):
            for seat, model in enumerate(seats):
                exposure = np.zeros((dilemmas, labels, 3))
                if round_:
                    exposure[..., 0] = said[round_ - 1, seat]
                    exposure[..., 1] = said[:round_].sum(axis=(0, 1)) - said[:round_, seat].sum(axis=0)
                if not at_once:
                    exposure[..., 2] = said[round_, :seat].sum(axis=0)
                logits = (views[model] + exposure @ planted[model])[going]
                chosen = (logits + random.gumbel(size=logits.shape)).argmax(axis=1)
                said[round_, seat, going, chosen] = 1
                rows.append((np.full(len(going), model), going, chosen, exposure[going]))
            going = going[said[round_].sum(axis=0)[going].max(axis=1) < len(seats)]
    model, dilemma, chosen, exposure = (np.concatenate(column) for column in zip(*rows, strict=True))
    return Choices(model, dilemma, chosen, exposure, np.ones((dilemmas, labels), dtype=bool), dilemmas * len(design))
