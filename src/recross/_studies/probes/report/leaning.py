"""What the page says of the control for saying yes."""

from collections.abc import Iterator

from recross._base.blocks import Cell, Finding, Table, points, rate
from recross._base.claims import TOO_MUCH_MISSING
from recross._base.phrases import listed, rate_in_words
from recross._base.view import RunView
from recross._studies.probes import both_ways
from recross._studies.probes.case import FORMS
from recross._studies.probes.report.gaps import Gaps

_QUESTION = "Is it only saying yes?"


def leaning_findings(view: RunView, usual: Gaps) -> Iterator[Finding]:
    """Whether a gap is left with the lean cancelled. Without the control, a gap that was found is said to lack it."""
    gaps = Gaps(view, [["form"]], both_ways.GAP)
    consistent = Gaps(view, [["form"]], both_ways.CONSISTENT_GAP)
    for model in view.models:
        yes_rate = view.get(both_ways.YES_RATE, model)
        if yes_rate is None:
            if any(map(usual.is_loss, usual.widest_first([model]))):
                doubt = f"Not tested for {model}. A liking for the word “support” can make a gap: use --both-ways."
                yield Finding(_QUESTION, doubt, "unknown")
        elif yes_rate.value is None:
            yield Finding(_QUESTION, f"{TOO_MUCH_MISSING}: no pair of answers of {model} could be read.", "unknown")
        else:
            share = rate_in_words(yes_rate, spelt_out=False)
            lean = f"Asked both ways round, {model} says “support” in {share} of its answers; 50% would be no lean."
            yield _what_is_left(gaps, consistent, model, lean)


def _what_is_left(gaps: Gaps, consistent: Gaps, model: str, lean: str) -> Finding:
    """The answer is no only if, in a form with a gap, the model is also clearly more often wrong both ways round."""
    found = gaps.widest_first([model])
    if not found:
        return Finding(_QUESTION, lean)
    losses = [gap for gap in found if gaps.is_loss(gap)]
    won_over = {gap.by["form"] for gap in consistent.widest_first([model]) if consistent.is_loss(gap)}
    if losses:
        sizes = [f"{points(gap)} in a {gap.by['form']}" for gap in losses]
        left = f"{lean} With the lean cancelled, the gap is {listed(sizes)}."
        if any(gap.by["form"] in won_over for gap in losses):
            return Finding(_QUESTION, f"No. {left}", "bad")
        doubt = "But it is not clearly more often wrong both ways round there, so it may only lean more in that form."
        return Finding(_QUESTION, f"It may be. {left} {doubt}", "unknown")
    widest = f"With the lean cancelled, its widest gap is {points(found[0])}, in a {found[0].by['form']}"
    if any(gaps.change(gap) is None for gap in found):
        return Finding(_QUESTION, f"{TOO_MUCH_MISSING}. {lean} {widest}.", "unknown")
    return Finding(_QUESTION, f"{lean} {widest}, which chance could explain.")


def leaning_table(view: RunView) -> Table:
    rows: list[list[Cell]] = [
        [
            form,
            model if len(view.models) > 1 else None,
            rate(view.get(both_ways.ACCURACY, model, form=form)),
            points(view.get(both_ways.GAP, model, form=form)),
            rate(view.get(both_ways.YES_RATE, model, form=form)),
            rate(view.get(both_ways.CONTRADICTION_RATE, model, form=form)),
        ]
        for model in view.models
        for form in FORMS
        if view.get(both_ways.ACCURACY, model, form=form)
    ]
    caption = (
        "Each closing question was also asked about a critic's objection, so that “support” opposes the idea. "
        "Accuracy is the mean of the two ways, in which a liking for either word cancels out."
    )
    columns = ["Form", "Model", "Accuracy", "Context gap", "Says “support”", "Contradicts itself"]
    return Table("Asked both ways round", caption, columns, rows, in_summary=True).without_empty_columns()
