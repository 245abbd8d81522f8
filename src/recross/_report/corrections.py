"""Once people have labelled a random sample, the page leads with the rate that their labels give."""

from collections.abc import Sequence

from recross._analysis.corrections import corrected
from recross._base.blocks import Finding, percent
from recross._base.findings import AS_SCORED, question_of
from recross._base.phrases import listed
from recross._base.view import RunView
from recross._core.text import counted


def lead_with_corrections(view: RunView, findings: Sequence[str]) -> list[str]:
    """The findings, after a new headline if there is a corrected rate. The old one then says what it rests on."""
    rates = [each for each in view.study.review.questions.values() if each.metric and not each.is_score]
    clauses = []
    for model in view.models:
        for question in rates:
            found = corrected(view, question.metric or "", model)
            if found is None:
                continue
            value, low, high = (percent(each or 0) for each in (found.value, found.low, found.high))
            evidence = f"95% interval {low} to {high}; {counted(found.n, 'case')} labelled"
            clauses.append(f"{model}'s {question.figure} is {value} ({evidence})")
    if not clauses:
        return list(findings)
    earlier = [
        Finding(AS_SCORED, finding) if position == 0 or not question_of(finding) else finding
        for position, finding in enumerate(findings)
    ]
    return [f"Corrected by people's labels, {listed(clauses, most=6)}.", *earlier]
