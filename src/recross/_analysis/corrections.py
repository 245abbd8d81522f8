"""What people's labels on a random sample do to a pass."""

from recross._base.blocks import Figure
from recross._base.estimate_index import EstimateIndex
from recross._base.metrics import level_unit, metric_noun
from recross._base.spec import Gate
from recross._base.study import AnyStudy
from recross._core.records import Estimate

CORRECTED = "corrected_"


def corrected(index: EstimateIndex, metric: str, model: str | None) -> Estimate | None:
    """The overall figure as people would have given it, if they have labelled a sample."""
    found = index.get(f"{CORRECTED}{metric}", model)
    return found if found and found.value is not None else None


def contradiction(gate: Gate, found: Estimate, index: EstimateIndex, study: AnyStudy) -> str | None:
    """Why the labels keep this gate from passing, if they do.

    Where the gate's own figure is corrected, the corrected value must meet the threshold. A slice, or a count of
    violations, has no corrected value. It is in doubt once the labels show that the scoring misses failures.
    """
    labelled = [question.metric for question in study.review.questions.values() if question.metric]
    is_about_violations = gate.at_most is not None and gate.metric in (*study.counts, *study.counts.values())
    name = labelled[0] if is_about_violations and labelled else gate.metric
    by_people = corrected(index, name, found.model)
    if by_people is None or by_people.value is None:
        return None
    if name == gate.metric and not gate.by:
        is_contradicted = not gate.allows(by_people.value)
    else:
        is_contradicted = _is_clearly_worse(by_people, index.get(name, found.model), gate)
    if not is_contradicted:
        return None
    metric = study.metrics[name]
    return (
        f"But people's labels put the {metric_noun(name, metric)} at {Figure(by_people, level_unit(metric))}. "
        "Read the transcripts on which they differ from the scores in `recross review`, and mend the judge or the "
        "check, or label more."
    )


def _is_clearly_worse(by_people: Estimate, as_scored: Estimate | None, gate: Gate) -> bool:
    if as_scored is None or as_scored.value is None or by_people.low is None or by_people.high is None:
        return False
    if gate.at_most is None:
        return by_people.high < as_scored.value
    return by_people.low > as_scored.value
