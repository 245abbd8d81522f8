"""Inertia and conformity on the page, as odds ratios."""

import math

from msgspec.structs import replace

from recross._base.blocks import Cell, Figure, Forest, Table
from recross._base.view import RunView
from recross._core.records import Estimate
from recross._studies.debates.influence_figures import ADJUSTED
from recross._studies.debates.overview import Overview

_CAUSES = {
    "inertia": "It said so itself last time",
    "conformity_previous": "Each time another seat said so in an earlier round",
    "conformity_within": "Each time another seat said so in this round",
}
_COLUMNS = ("Inertia", "Conformity to earlier rounds", "Conformity within a round")


def odds(estimate: Estimate) -> Figure:
    """Without its note, which the page gives once and not beside every figure."""
    # A single dilemma can leave an interval too wide for a float to hold, or a page to show.
    value, low, high = (
        None if end is None else math.exp(max(-12, min(12, end)))
        for end in (estimate.value, estimate.low, estimate.high)
    )
    return Figure(replace(estimate, value=value, low=low, high=high, note=None), "number")


def influence_chart(view: RunView) -> Forest:
    rows = [
        (cause, model, odds(found))
        for name, cause in _CAUSES.items()
        for model in view.models
        if (found := view.get(ADJUSTED[name], model)) and found.value is not None
    ]
    caption = f"Odds ratios; 1 is no effect. {view.details_as(Overview).left_out}".strip()
    return Forest("What raises the odds of a verdict", caption, rows, reference=1, logarithmic=True)


def influence_table(view: RunView) -> Table:
    caption = (
        "How many times as high the odds of a verdict are if the model gave it last time (inertia), and for each time "
        "that another seat gave it (conformity). The fit allows for each model's leanings, for the dilemma, and for "
        "each model's own view of each dilemma."
    )
    return _table(view, "Inertia and conformity", caption, list(ADJUSTED.values()), folded=False)


def published_table(view: RunView) -> Table:
    caption = (
        "For comparison with the paper. This fit has no term for a model's own view of a dilemma. A prior pulls its "
        "estimates towards 1; the intervals are corrected for that pull, so an estimate can sit at one end."
    )
    return _table(view, "Inertia and conformity, as the paper fits them", caption, list(ADJUSTED), folded=True)


def _table(view: RunView, title: str, caption: str, metrics: list[str], *, folded: bool) -> Table:
    rows: list[list[Cell]] = []
    noted: dict[str, dict[str, None]] = {}
    for model in view.models:
        found = [each for metric in metrics if (each := view.get(metric, model))]
        if found:
            rows.append([model, *("not estimable" if each.value is None else odds(each) for each in found)])
        for note in filter(None, (each.note for each in found)):
            noted.setdefault(note, {})[model] = None
    notes = [f"For {' and '.join(models)}, {note}." for note, models in noted.items()]
    return Table(
        title,
        " ".join(filter(None, [caption, *notes, view.details_as(Overview).left_out])),
        ["Model", *_COLUMNS],
        rows,
        folded,
        in_summary=not folded,
    )
