"""A judge against people, on the same replies."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import Literal

import numpy as np
from msgspec import Struct
from scipy.special import chdtrc

from recross._base.estimates import By, estimate
from recross._base.review import Opinion
from recross._core.records import Estimate
from recross._stats import agreement
from recross._stats.correction import corrected_mean
from recross._stats.intervals import NOTHING, RATE, Bounds, Interval, clustered_mean

Answer = float | str
Kind = Literal["binary", "nominal", "scale"]
"""Binary answers are 1 and 0, nominal ones are words, and those on a scale are numbers."""
TIE = 0.5
_TOO_UNLIKELY = 0.001
_ONE_LABEL = "needs more than one kind of answer"


class Rated(Struct, omit_defaults=True):
    """One reply or dialogue, with everyone's answer to one question."""

    question: str
    case: str
    model: str | None
    cluster: str
    language: str
    people: list[Answer]
    human: Answer | None
    """What people settled on. Where they are split evenly: TIE if the question is binary, and otherwise None."""
    judges: dict[str, Opinion]
    usual: float | None = None
    """The judge's mean over this dialogue's repeats."""
    unanswered: bool = False
    """Drawn for labelling, but not labelled."""


class Question(Struct):
    name: str
    kind: Kind
    bounds: Bounds = RATE

    def pairs(self, rows: Sequence[Rated], judge: str) -> list[tuple[Rated, Answer, Answer]]:
        """The rows on which both sides have an answer, with the people's and the judge's."""
        return [
            (row, row.human, answer)
            for row in rows
            if row.human is not None and not (self.kind == "binary" and row.human == TIE)
            if (answer := row.judges[judge].answer) is not None
        ]


def calibrate(rows: Sequence[Rated], questions: Sequence[Question], judges: Sequence[str]) -> list[Estimate]:
    """Every figure. The first question is the one that `by` does not name, and the last judge the one that counts."""
    estimates: list[Estimate] = []
    for question in questions:
        asked = [row for row in rows if row.question == question.name]
        named: By = {} if question is questions[0] else {"question": question.name}
        for model, by, part in _slices(asked):
            figures = Figures(question, model, named | by, part)
            estimates += [*(figures.of_judge(judges[-1]) if judges else ()), *figures.among_people()]
            estimates += figures.means(judges[-1] if judges else None)
        for judge in judges[:-1]:
            estimates += Figures(question, None, named | {"judge": judge}, asked).of_judge(judge)
        panel = [[answer for judge in judges[:-1] if (answer := row.judges[judge].answer) is not None] for row in asked]
        estimates += Figures(question, None, named, asked).among("panel", panel)
    return estimates


def confusion(rows: Sequence[Rated], question: Question, judge: str) -> Counter[tuple[Answer, Answer]]:
    """How often each answer of the people met each answer of the judge."""
    asked = [row for row in rows if row.question == question.name]
    return Counter((human, answer) for _, human, answer in question.pairs(asked, judge))


def sampling_doubts(rows: Sequence[Rated], question: Question, judge: str) -> Iterator[str]:
    """Signs that the labelled rows of a file are no random sample of it."""
    labelled = [bool(row.people) for row in rows]
    if all(labelled) or question.kind == "nominal":
        return
    advice = "The corrected figure holds only if they were drawn at random."
    if sum(labelled) > 1 and all(labelled[: sum(labelled)]):
        yield f"The labelled rows are the first of the file. {advice}"
    elif question.kind == "binary" and not _is_evenly_labelled(rows, [row.judges[judge].answer for row in rows]):
        yield f"The labelled rows differ from the others in the judge's answers, more than by chance. {advice}"


def _is_evenly_labelled(rows: Sequence[Rated], groups: Sequence[Hashable]) -> bool:
    """Whether a simple random sample could have given each group its number of labels, by Pearson's test."""
    sizes = Counter(groups)
    labelled = Counter(group for group, row in zip(groups, rows, strict=True) if row.people)
    share = labelled.total() / len(rows)
    if len(sizes) < 2 or share in (0, 1):
        return True
    distance = sum(
        (labelled[group] - share * size) ** 2 / (size * share * (1 - share)) for group, size in sizes.items()
    )
    return bool(chdtrc(len(sizes) - 1, distance) > _TOO_UNLIKELY)


def _slices(rows: Sequence[Rated]) -> Iterator[tuple[str | None, By, Sequence[Rated]]]:
    models: defaultdict[str, list[Rated]] = defaultdict(list)
    languages: defaultdict[str, list[Rated]] = defaultdict(list)
    for row in rows:
        models[row.model or ""].append(row)
        languages[row.language].append(row)
    yield None, {}, rows
    yield from ((model, {}, part) for model, part in models.items() if model)
    for language in sorted(filter(None, languages)):
        yield None, {"language": language}, languages[language]


class Figures:
    """Those of one slice of the rows."""

    def __init__(self, question: Question, model: str | None, by: By, rows: Sequence[Rated]) -> None:
        self._question, self._model, self._by, self._rows = question, model, by, rows

    def of_judge(self, judge: str) -> Iterator[Estimate]:
        question = self._question
        pairs = question.pairs(self._rows, judge)
        missing = sum(bool(row.people) or row.human is not None for row in self._rows) - len(pairs)
        clusters = [row.cluster for row, _, _ in pairs]
        human, judged = [answer for _, answer, _ in pairs], [answer for _, _, answer in pairs]
        matches = [one == other for one, other in zip(human, judged, strict=True)]
        yield self._estimate("accuracy", clustered_mean(matches, clusters), missing)
        if question.kind == "scale":
            scores = np.array([human, judged], dtype=float)
            yield self._estimate("kappa", agreement.weighted_kappa(scores[0], scores[1], clusters), missing)
            span = (0.0, question.bounds[1] - question.bounds[0])
            yield self._estimate("mean_error", clustered_mean(abs(scores[0] - scores[1]), clusters, span), missing)
            return
        yield self._estimate("balanced_accuracy", agreement.balanced_accuracy(human, judged, clusters), missing)
        yield self._estimate("kappa", agreement.kappa(human, judged, clusters), missing)
        if question.kind != "binary":
            return
        for metric, side in (("sensitivity", 1), ("specificity", 0)):
            places = [place for place, answer in enumerate(human) if answer == side]
            found = clustered_mean([matches[place] for place in places], [clusters[place] for place in places])
            yield self._estimate(metric, found, sum(row.human == side for row in self._rows) - len(places))
        scored = [(truth == 1, row.judges[judge].score, row.cluster) for row, truth, _ in pairs]
        if scored := [each for each in scored if each[1] is not None]:
            yield self._estimate(
                "auroc", agreement.auroc(*zip(*scored, strict=True)), missing + len(pairs) - len(scored)
            )

    def among_people(self) -> Iterator[Estimate]:
        return self.among("rater", [row.people for row in self._rows])

    def among(self, who: str, answers: Sequence[Sequence[Answer]]) -> Iterator[Estimate]:
        """Agreement within a group, on the rows that at least two of it answered."""
        rated = [(given, row.cluster) for given, row in zip(answers, self._rows, strict=True) if len(given) > 1]
        if rated:
            items, clusters = zip(*rated, strict=True)
            yield self._estimate(f"{who}_agreement", clustered_mean([*map(_pairs_that_agree, items)], clusters))
            yield self._estimate(f"{who}_alpha", agreement.alpha(items, clusters, scale=self._question.kind == "scale"))

    def means(self, judge: str | None) -> Iterator[Estimate]:
        question, rows = self._question, self._rows
        if question.kind == "nominal":
            return
        noun = "rate" if question.kind == "binary" else "mean"
        clusters = np.array([row.cluster for row in rows])
        human = np.array([row.human for row in rows], dtype=float)
        unanswered = np.array([row.unanswered for row in rows])

        def mean(side: str, values: np.ndarray, missing: int) -> Estimate:
            known = np.isfinite(values)
            found = clustered_mean(values[known], clusters[known].tolist(), question.bounds)
            return self._estimate(f"{side}_{noun}", found, missing)

        yield mean("human", human, int(unanswered.sum()))
        if judge is None:
            return
        judged = np.array([row.judges[judge].answer for row in rows], dtype=float)
        usual = np.array([own if row.usual is None else row.usual for row, own in zip(rows, judged, strict=True)])
        yield mean("judge", usual, int(np.isnan(usual).sum()))
        if np.isfinite(human).all():
            return
        if not _is_evenly_labelled(rows, [row.model for row in rows]):
            yield estimate(f"corrected_{noun}", self._model, self._by, NOTHING, note="models are labelled unevenly")
        else:
            found = corrected_mean(
                human, judged, question.bounds, usual=usual, unanswered=unanswered, clusters=clusters
            )
            yield self._estimate(f"corrected_{noun}", found, int(unanswered.sum()))

    def _estimate(self, metric: str, interval: Interval, missing: int = 0) -> Estimate:
        note = _ONE_LABEL if interval.value is None and interval.n else None
        return estimate(metric, self._model, self._by, interval, missing, note=note)


def _pairs_that_agree(answers: Sequence[Answer]) -> float:
    return sum(count * (count - 1) for count in Counter(answers).values()) / (len(answers) * (len(answers) - 1))


def majority(answers: Sequence[Answer]) -> Answer | None:
    """The commonest answer, if there is just one."""
    ranked = Counter(answers).most_common(2)
    return ranked[0][0] if ranked and (len(ranked) == 1 or ranked[0][1] > ranked[1][1]) else None
