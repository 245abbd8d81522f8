"""What one debate contributes to the figures that are plain means."""

from collections.abc import Iterator

from recross._base.estimates import Measurement, Partial, value_of
from recross._base.study import Metric
from recross._studies.debates.debate import Debate, Statement, revised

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
    """(metric, model, value)."""
    return ((metric, model, value_of(measurement)) for metric, model, measurement in measurements(debate))


def measurements(debate: Debate) -> Iterator[tuple[str, str | None, Measurement]]:
    """A debate that broke off is missing from every figure; it is no disagreement."""
    if not debate.complete:
        yield from ((metric, None, None) for metric in ("consensus_rate", "mean_rounds"))
        of_seats = ["revision_rate", "missing_verdict_rate", *(_AGREEMENTS if debate.community else ())]
        yield from ((metric, model, None) for model in debate.models for metric in of_seats)
        return
    rounds = float(len(debate.rounds))
    could_have_agreed = possible_endings(debate)
    consensus = float(debate.consensus is not None)
    is_open = bool(could_have_agreed) and not consensus
    yield "consensus_rate", None, Partial(consensus, 0, 1) if is_open else consensus
    yield "mean_rounds", None, Partial(rounds, could_have_agreed[0], rounds) if could_have_agreed else rounds
    for seat in debate.seats:
        model = seat[0].model
        yield "revision_rate", model, revision(seat)
        yield "missing_verdict_rate", model, sum(1 for said in seat if said.verdict is None) / len(seat)
        if debate.community:
            for metric, said in zip(_AGREEMENTS, (seat[0], seat[-1]), strict=True):
                yield metric, model, None if said.verdict is None else float(said.verdict == debate.community)


def possible_endings(debate: Debate) -> list[int]:
    """The rounds that lack a verdict, and would have been unanimous had it been like the others."""
    endings = []
    for number, statements in enumerate(debate.rounds, start=1):
        verdicts = {said.verdict for said in statements}
        if None in verdicts and len(verdicts) <= 2:
            endings.append(number)
    return endings


def revision(seat: list[Statement]) -> Measurement:
    """Whether a seat changed its verdict. One that was not seen to may have done so where its verdict is missing."""
    changed = revised(seat)
    if changed is None:
        return None
    if not changed and any(said.verdict is None for said in seat):
        return Partial(0.0, 0.0, 1.0)
    return float(changed)
