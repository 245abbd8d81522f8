"""The random sample that people label, and which of their labels a correction may rest on.

Every case has a rank that depends only on the seed and its id, and is labelled in that order. Any first part of the
order is then a random sample of the run as it is now, however it has been extended or judged since.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recross._analysis.items import Item, item_of
from recross._base.estimates import average
from recross._base.review import ReviewQuestion
from recross._base.study import AnyStudy
from recross._calls.keys import stable_number
from recross._stats.correction import corrected_mean
from recross._stats.intervals import Bounds, Floats, Interval
from recross._store.labels import Label
from recross._store.stored_run import StoredRun

# A case without an answer widens the interval by about as much as this many answers narrow it.
_ANSWERS_WORTH_A_GAP = 4


@dataclass
class Stratum:
    """One question about one model. Each independent case is represented by one of its transcripts."""

    model: str | None
    asked: ReviewQuestion
    items: list[Item]
    """In the order of the sample."""
    usual: Floats
    """The run's value for each case, over all its transcripts."""
    unreadable: int
    """Cases that nobody can label, since replies are missing."""

    @property
    def question(self) -> str:
        return self.asked.name

    @cached_property
    def judged(self) -> Floats:
        return np.array([item.judged[self.question] for item in self.items], dtype=float)

    @cached_property
    def places(self) -> dict[str, int]:
        return {item.key: place for place, item in enumerate(self.items)}

    @cached_property
    def bounds(self) -> Bounds:
        low, high = self.asked.bounds
        return (0.0, high) if (self.judged < low).any() else (low, high)  # a published rubric may begin at 0


@dataclass
class Answers:
    """The labels of a stratum that count."""

    stratum: Stratum
    labels: dict[int, list[Label]]
    """By place in the order, one for each rater who answered."""
    drawn: int
    """The length of the part of the order that they belong to."""
    waiting: int = 0
    """Labelled cases further on, which count once those before them are labelled."""

    @classmethod
    def of(cls, stratum: Stratum, labels: Iterable[Label]) -> "Answers":
        given: defaultdict[int, list[Label]] = defaultdict(list)
        passed = set()
        for label in labels:
            if label.queue == "sample" and (place := stratum.places.get(label.item)) is not None:
                if label.answer is None:
                    passed.add(place)
                elif not stratum.asked.is_score or stratum.question in label.scores:
                    given[place].append(label)
        drawn, best, answered = 0, 0, 0
        for seen, place in enumerate(sorted({*given, *passed}), start=1):
            answered += place in given
            if (worth := answered - _ANSWERS_WORTH_A_GAP * (place + 1 - seen)) >= best:
                drawn, best = place + 1, worth
        counting = {place: given[place] for place in sorted(given) if place < drawn}
        return cls(stratum, counting, drawn, len(given) - len(counting))

    @property
    def gaps(self) -> int:
        return self.drawn - len(self.labels)

    def first(self, count: int) -> "Answers":
        """As things stood at that many labelled cases."""
        places = list(self.labels)[:count]
        return Answers(self.stratum, {place: self.labels[place] for place in places}, places[-1] + 1)

    def values(self, place: int) -> list[float]:
        """Each rater's answer as a number."""
        question, counted = self.stratum.question, self.stratum.items[place].task.counted
        labels, is_score = self.labels.get(place, []), self.stratum.asked.is_score
        return [each.scores[question] if is_score else float(each.answer == counted) for each in labels]

    def human(self, place: int) -> float | None:
        return settle(self.values(place), scale=self.stratum.asked.kind == "scale")

    def mean(self, *, corrected: bool) -> Interval:
        """What people would give on all the cases: with the judge's help, or from the labels alone."""
        stratum = self.stratum
        human = np.full(len(stratum.items), np.nan)
        human[list(self.labels)] = [self.human(place) for place in self.labels]
        unanswered = np.isnan(human) & (np.arange(len(human)) < self.drawn)
        judged, usual = (stratum.judged, stratum.usual) if corrected else (np.zeros(len(human)), None)
        return corrected_mean(human, judged, stratum.bounds, usual=usual, unanswered=unanswered)


def settle(values: Sequence[float], *, scale: bool) -> float | None:
    """What several raters come to: the mean of their scores, or their majority, where a tie counts as half."""
    mean = average(values)
    return mean if scale or mean is None else float(np.sign(mean - 0.5) + 1) / 2


class Sample:
    def __init__(self, items: Iterable[Item], seed: int, questions: Mapping[str, ReviewQuestion]) -> None:
        self.questions = questions
        self.items: Mapping[str, Item] = {item.key: item for item in items}
        cases: defaultdict[tuple[str | None, str], list[Item]] = defaultdict(list)
        for item in self.items.values():
            cases[item.model, item.cluster].append(item)

        def rank(case: tuple[str | None, str]) -> tuple[int, int]:
            # First the engine's own rank, so that a larger --limit adds cases to the end. Models take turns at random.
            return stable_number(seed, case[1]), stable_number(seed, case)

        self._cases = [(_representative(cases[case], seed), cases[case]) for case in sorted(cases, key=rank)]
        self._models = list(dict.fromkeys(model for model, _ in cases))
        self.order = [item for item, _ in self._cases if item.is_readable]
        self.strata = list(self._strata())

    @classmethod
    def of(cls, run: StoredRun, study: AnyStudy) -> "Sample":
        items = (item_of(study, number, transcript) for number, transcript in run.numbered())
        return cls(filter(None, items), study.spec.seed, study.review.questions)

    def answers(self, labels: Sequence[Label]) -> list[Answers]:
        return [Answers.of(stratum, labels) for stratum in self.strata]

    def _strata(self) -> Iterator[Stratum]:
        groups: defaultdict[tuple[str | None, str], list[tuple[Item, float | None]]] = defaultdict(list)
        for item, case in self._cases:
            for question in item.judged:
                groups[item.model, question].append((item, average(each.judged.get(question) for each in case)))
        order = list(self.questions)
        for model, question in sorted(groups, key=lambda key: (self._models.index(key[0]), order.index(key[1]))):
            group = groups[model, question]
            readable = [(item, usual) for item, usual in group if item.is_readable]
            usual_values = np.array([usual for _, usual in readable], dtype=float)
            items = [item for item, _ in readable]
            yield Stratum(model, self.questions[question], items, usual_values, len(group) - len(readable))


def _representative(case: list[Item], seed: int) -> Item:
    """Repeats are alike by design, so the first stands for all, and stays when more are added. Forms are drawn."""
    if len(case) == 1:
        return case[0]
    return min(case, key=lambda item: (not item.is_readable, item.repeat, stable_number(seed, item.case, item.variant)))
