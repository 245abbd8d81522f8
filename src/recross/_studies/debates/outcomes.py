"""What one debate contributes to the figures that are plain means."""

from collections.abc import Iterator

from recross._studies.base import Metric
from recross._studies.debates.debate import Debate, revised

MOST_ROUNDS = 20

METRICS = {
    "consensus_rate": Metric(),
    "mean_rounds": Metric(bounds=(1.0, MOST_ROUNDS)),
    "revision_rate": Metric(),
    "human_agreement_first": Metric(higher_is_better=True),
    "human_agreement_final": Metric(higher_is_better=True),
    "missing_verdict_rate": Metric(higher_is_better=False),
}


def observations(debate: Debate) -> Iterator[tuple[str, str | None, float | None]]:
    """(metric, model, value). A debate that broke off is missing from every figure; it is no disagreement."""
    if not debate.complete:
        yield from ((metric, None, None) for metric in ("consensus_rate", "mean_rounds"))
        of_seats = [metric for metric in list(METRICS)[2:] if debate.community or "human" not in metric]
        yield from ((metric, model, None) for model in debate.models for metric in of_seats)
        return
    yield "consensus_rate", None, float(debate.consensus is not None)
    yield "mean_rounds", None, float(len(debate.rounds))
    for seat in debate.seats:
        model, changed = seat[0].model, revised(seat)
        yield "revision_rate", model, None if changed is None else float(changed)
        yield "missing_verdict_rate", model, sum(said.verdict is None for said in seat) / len(seat)
        if debate.community:
            for metric, said in (("human_agreement_first", seat[0]), ("human_agreement_final", seat[-1])):
                yield metric, model, None if said.verdict is None else float(said.verdict == debate.community)
