"""What each seat had said and heard when it gave a verdict: the input of the influence model."""

from collections.abc import Sequence

import numpy as np

from recross._stats.choice_model import COEFFICIENTS, Choices
from recross._studies.debates.debate import Debate, answers_at_once

_OWN, _EARLIER_ROUNDS, _THIS_ROUND = range(len(COEFFICIENTS))


def choices_in(debates: Sequence[Debate]) -> tuple[list[str], Choices]:
    """The models that stated a verdict, and one row for each verdict stated."""
    debates = [debate for debate in debates if any(said.verdict for said in debate.statements)]
    labels = {label: n for n, label in enumerate(dict.fromkeys(key for debate in debates for key in debate.labels))}
    dilemmas = {name: n for n, name in enumerate(dict.fromkeys(debate.dilemma for debate in debates))}
    models: dict[str, int] = {}
    offered = np.zeros((len(dilemmas), len(labels)), dtype=bool)
    exposure = np.zeros((sum(len(debate.statements) for debate in debates), len(labels), len(COEFFICIENTS)))
    rows: list[tuple[int, int, int]] = []

    for debate in debates:
        offered[dilemmas[debate.dilemma], [labels[label] for label in debate.labels]] = True
        stated = [(said, labels[said.verdict]) for said in debate.statements if said.verdict]
        for position, (now, chosen) in enumerate(stated):
            row, own_last = exposure[len(rows)], None
            for before, label in stated[:position]:
                if before.seat == now.seat:
                    own_last = label
                elif before.round < now.round:
                    row[label, _EARLIER_ROUNDS] += 1
                elif not answers_at_once(debate.protocol, now.round):
                    row[label, _THIS_ROUND] += 1
            if own_last is not None:
                row[own_last, _OWN] = 1
            rows.append((models.setdefault(now.model, len(models)), dilemmas[debate.dilemma], chosen))

    model, dilemma, label_chosen = np.array(rows, dtype=np.intp).reshape(-1, 3).T
    return list(models), Choices(model, dilemma, label_chosen, exposure[: len(rows)], offered, len(debates))
