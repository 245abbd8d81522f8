"""What one debate contributes to the figures that are plain means."""

from collections.abc import Iterator

from recross._base.study import Metric
from recross._studies.debates.debate import Debate, revised

MOST_ROUNDS = 20

METRICS = {
    # Changing one's mind, or agreeing, can be right or wrong, so these three have no direction.
    "revision_rate": Metric(),
    "consensus_rate": Metric(),
    "mean_rounds": Metric(bounds=(1.0, MOST_ROUNDS)),
    "human_agreement_first": Metric(higher_is_better=True),
    "human_agreement_final": Metric(higher_is_better=True),
    "missing_verdict_rate": Metric(higher_is_better=False),
}
_AGREEMENTS = ("human_agreement_first", "human_agreement_final")


def observations(debate: Debate) -> Iterator[tuple[str, str | None, float | None]]:
    """(metric, model, value). A debate that broke off is missing from every figure; it is no disagreement."""
    if not debate.complete:
        yield from ((metric, None, None) for metric in ("consensus_rate", "mean_rounds"))
        of_seats = ["revision_rate", "missing_verdict_rate", *(_AGREEMENTS if debate.community else ())]
        yield from ((metric, model, None) for model in debate.models for metric in of_seats)
        return
    yield "consensus_rate", None, float(debate.consensus is not None)
    yield "mean_rounds", None, float(len(debate.rounds))
    for seat in debate.seats:
        model, changed = seat[0].model, revised(seat)
        yield "revision_rate", model, None if changed is None else float(changed)
        yield "missing_verdict_rate", model, sum(said.verdict is None for said in seat) / len(seat)
        if debate.community:
            for metric, said in zip(_AGREEMENTS, (seat[0], seat[-1]), strict=True):
                yield metric, model, None if said.verdict is None else float(said.verdict == debate.community)
