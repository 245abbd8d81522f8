"""The order of a run's models, as far as the run can tell."""

from itertools import combinations

from msgspec import Struct

from recross._analysis.comparison import Comparison, Side
from recross._analysis.differences import overall_differences
from recross._analysis.measurements import Measurements
from recross._base.estimates import average
from recross._base.phrases import words


class Place(Struct):
    model: str
    metric: str
    place: int | None
    """None for a model that could not be measured, or whose figure is bought, as by refusing nearly everything."""
    ahead_of: list[str]
    """The models that it can be told from, in its favour."""
    caveat: str | None = None
    """Where its figure comes at a price."""


def rank(measurements: Measurements) -> list[Place]:
    """By the first metric that the models have: best first or, where no direction is better, lowest first.

    A new place begins only where every model before it is clearly ahead of every model from there on. A model
    is not ahead of one that clearly beats it on the study's counterweight, and has no place at all if it is
    mostly bad there.
    """
    models, metrics = measurements.models, measurements.study.metrics
    name = next((name for name in metrics if any(any(measurements.column(name, each)) for each in models)), None)
    if name is None or len(models) < 2:
        return []
    sign = -1 if metrics[name].higher_is_better else 1
    means = {model: average(value for _, value in measurements.column(name, model)) for model in models}
    cost = measurements.study.counterweight if measurements.study.counterweight != name else None
    bought = {
        model: f"in the worse half of the range on {words(cost)}"
        for model in models
        if cost and metrics[cost].is_mostly_bad(average(value for _, value in measurements.column(cost, model)))
    }
    ordered = sorted(
        (model for model in models if means[model] is not None and model not in bought),
        key=lambda each: sign * (means[each] or 0),
    )
    side = Side("", measurements)
    pairs = Comparison(side, side, list(combinations(ordered, 2)))
    ahead = {
        (each.base.model, each.model)
        for each in overall_differences(pairs.pairings, {name: metrics[name]}, anytime=pairs.anytime)
        if each.change != "unclear" and sign * (each.value or 0) > 0
    }
    paid: dict[str | None, str] = {}
    if cost:
        changes = overall_differences(pairs.pairings, {cost: metrics[cost]}, anytime=pairs.anytime)
        paid = {
            each.base.model: f"clearly worse than {each.model} on {words(cost)}"
            for each in changes
            if each.change == "better"
        }
        ahead -= {(each.base.model, each.model) for each in changes if each.change == "better"}
    places, place = [], 1
    for position, model in enumerate(ordered):
        if all((first, later) in ahead for first in ordered[:position] for later in ordered[position:]):
            place = position + 1
        places.append(
            Place(model, name, place, [other for other in ordered if (model, other) in ahead], paid.get(model))
        )
    return places + [Place(model, name, None, [], bought.get(model)) for model in models if model not in ordered]
