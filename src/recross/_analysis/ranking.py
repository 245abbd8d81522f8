"""The order of a run's models, as far as the run can tell."""

from collections.abc import Sequence
from itertools import combinations

from msgspec import Struct

from recross._analysis.comparison import Comparison, Side
from recross._analysis.corrections import corrected
from recross._analysis.differences import Difference, overall_differences
from recross._analysis.measurements import Measurements
from recross._base.claims import conclude
from recross._base.estimate_index import EstimateIndex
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
    undecided: list[str] = []
    """The models against which its standing depends on what is missing."""
    contradicted: list[str] = []
    """Those that it would be ahead of, but for people's labels."""


def rank(measurements: Measurements, figures: EstimateIndex) -> list[Place]:
    """By the first metric that the models have: best first or, where no direction is better, lowest first.

    A new place begins only where every model before it is clearly ahead of every model from there on. A model has
    no place at all if it is mostly bad on the study's counterweight, whatever is missing there.
    """
    models = measurements.models
    metrics = measurements.study.metrics
    name = next((name for name in metrics if any(any(measurements.column(name, each)) for each in models)), None)
    if name is None or len(models) < 2:
        return []
    contest = _Contest(measurements, figures, name)
    means = {model: average(value for _, value in measurements.column(name, model)) for model in models}
    bought = [model for model in models if contest.is_bought(model)]
    ranked = [model for model in models if means[model] is not None and model not in bought]
    ranked.sort(key=lambda model: contest.sign * (means[model] or 0))
    places = contest.places(ranked)
    for model in models:
        if model not in ranked:
            caveat = f"in the worse half of the range on {words(contest.cost or '')}" if model in bought else None
            places.append(Place(model, name, None, [], caveat))
    return places


class _Contest:
    def __init__(self, measurements: Measurements, figures: EstimateIndex, name: str) -> None:
        self._measurements = measurements
        self._metrics = measurements.study.metrics
        self._figures = figures
        self._name = name
        self.sign = -1 if self._metrics[name].higher_is_better else 1
        """Times a value: the smaller, the earlier in the order."""
        self.cost = measurements.study.counterweight if measurements.study.counterweight != name else None

    def is_bought(self, model: str) -> bool | None:
        """Whether it is mostly bad on the counterweight. None if that depends on what is missing."""
        price = self._figures.get(self.cost, model) if self.cost else None
        if price is None:
            return False
        metric = self._metrics[price.metric]
        return conclude(price, lambda reading: metric.is_mostly_bad(reading.value))

    def places(self, ranked: Sequence[str]) -> list[Place]:
        places = {model: Place(model, self._name, 1, []) for model in ranked}
        side = Side("", self._measurements)
        pairs = Comparison(side, side, list(combinations(ranked, 2)))
        leads = self._differences(pairs, self._name)
        prices = self._differences(pairs, self.cost) if self.cost else {}
        for first, second in combinations(ranked, 2):
            self._settle(places[first], places[second], leads.get((first, second)), prices.get((first, second)))
        place = 1
        for position, model in enumerate(ranked):
            if all(later in places[first].ahead_of for first in ranked[:position] for later in ranked[position:]):
                place = position + 1
            places[model].place = place
        return list(places.values())

    def _settle(self, first: Place, second: Place, lead: Difference | None, price: Difference | None) -> None:
        """The first is ahead if its lead holds whatever is missing, is not paid for, and people's labels agree."""
        if price and price.change == "better":
            first.caveat = f"clearly worse than {second.model} on {words(price.metric)}"
            return
        if lead is None:
            return
        is_lead = lead.change != "unclear" and self.sign * (lead.value or 0) > 0
        could_be_paid_for = price is not None and price.could_be("better")
        could_be_unranked = None in (self.is_bought(first.model), self.is_bought(second.model))
        if lead.is_undecided or (is_lead and (could_be_paid_for or could_be_unranked)):
            first.undecided.append(second.model)
            second.undecided.append(first.model)
        elif is_lead and self._labels_disagree(first.model, second.model):
            first.contradicted.append(second.model)
        elif is_lead:
            first.ahead_of.append(second.model)

    def _labels_disagree(self, first: str, second: str) -> bool:
        """Whether the order is the other way round once each figure is corrected, where it can be."""
        by_people = [corrected(self._figures, self._name, model) for model in (first, second)]
        if not any(by_people):
            return False
        one = by_people[0] or self._figures.get(self._name, first)
        other = by_people[1] or self._figures.get(self._name, second)
        if one is None or other is None:
            return False
        return self.sign * (one.value or 0) >= self.sign * (other.value or 0)

    def _differences(self, pairs: Comparison, name: str) -> dict[tuple[str | None, str | None], Difference]:
        found = overall_differences(pairs.pairings, {name: self._metrics[name]}, anytime=pairs.anytime)
        return {(each.base.model, each.model): each for each in found}
