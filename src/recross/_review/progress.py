"""The figures beside a rater's transcript, as far as they give nothing away, and how their intervals have narrowed."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from recross._analysis.calibration import Figures
from recross._analysis.human import RUN_JUDGE, question_of, rated_rows
from recross._analysis.items import Item
from recross._analysis.sample import Answers, Sample
from recross._base.blocks import Figure, Unit
from recross._base.estimates import estimate
from recross._stats.intervals import Interval, mean
from recross._store.labels import Label

# The numbers of labels at which the chart has a point: every one at first, and then ever fewer.
_STEPS = sorted({round(1.25**power) for power in range(50)})
_CASES_AT_A_TIME = 5


class Progress:
    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        self._models = list(dict.fromkeys(stratum.model for stratum in sample.strata))
        self._known: dict[int, Interval] = {}

    def labels_to_show(self, labels: Sequence[Label], rater: str, waiting: Sequence[Item]) -> list[Label]:
        """Those that may move the figures in front of a rater, for whom `waiting` is left of the sample.

        A figure that moved with one label would tell its answer, or whose reply it is about. So cases count only once
        the rater is past them and, among several raters or models, only a few at a time.
        """
        items, ahead = self._sample.items, {item.cluster for item in waiting}
        sampled = [label for label in labels if label.queue == "sample" and label.item in items]
        cases = [case for case in dict.fromkeys(items[label.item].cluster for label in sampled) if case not in ahead]
        if waiting and (len(self._models) > 1 or any(label.rater != rater for label in sampled)):
            cases = cases[: len(cases) - len(cases) % _CASES_AT_A_TIME]
        shown = set(cases)
        return [label for label in labels if label.item not in items or items[label.item].cluster in shown]

    def agreement(self, labels: Sequence[Label], scorer: str) -> Iterator[dict[str, str]]:
        """On the main questions, over all models: the run against people, and people among themselves."""
        labelled = [each for each in self._sample.answers(labels) if each.labels and not each.stratum.asked.is_score]
        for name, asked in self._sample.questions.items():
            if not (strata := [each for each in labelled if each.stratum.question == name]):
                continue
            rows = [row for each in strata for _, row in rated_rows(each, labelled_only=True)]
            figures = Figures(question_of(strata[0].stratum), None, {}, rows)
            found = {f"{scorer.capitalize()} matches people": next(figures.of_judge(RUN_JUDGE))}
            found |= dict(zip(["Raters agree"], figures.among_people(), strict=False))
            for title, each in found.items():
                yield {"title": f"{title} {asked.about}".strip(), "value": str(Figure(each))}

    def figures(self, labels: Sequence[Label], *, is_blind: bool) -> Iterator[dict[str, Any]]:
        """While the rater is blind, models have numbers, and the chart has no point that shows a single label."""
        steps = sorted({step - step % _CASES_AT_A_TIME for step in _STEPS} - {0}) if is_blind else _STEPS
        known, self._known = self._known, {}

        def corrected(answers: Answers) -> Interval:
            stratum = answers.stratum
            key = hash(
                (stratum.model, stratum.question, answers.drawn, *((n, answers.human(n)) for n in answers.labels))
            )
            self._known[key] = known.get(key) or answers.mean(corrected=True)
            return self._known[key]

        order = list(self._sample.questions)
        for answers in sorted(self._sample.answers(labels), key=lambda each: order.index(each.stratum.question)):
            stratum, count = answers.stratum, len(answers.labels)
            if not stratum.asked.metric or (stratum.asked.is_score and not count):
                continue
            unit: Unit = "number" if stratum.asked.kind == "scale" else "rate"
            judged = mean(stratum.usual[np.isfinite(stratum.usual)], stratum.bounds)
            history = [corrected(answers.first(step)) for step in steps if step < count]
            history += [corrected(answers)] if count else []
            model = f"Model {self._models.index(stratum.model) + 1}" if is_blind else stratum.model
            yield {
                "title": f"{model}: {stratum.asked.figure}",
                "judged": _in_words(judged, unit, len(stratum.usual) - judged.n + stratum.unreadable),
                "corrected": _in_words(history[-1], unit, answers.gaps + stratum.unreadable) if count else None,
                "judged_value": judged.value,
                "bounds": stratum.bounds,
                "history": [each._asdict() for each in history],
            }


def _in_words(interval: Interval, unit: Unit, missing: int) -> str:
    return str(Figure(estimate("", None, {}, interval, missing), unit))
