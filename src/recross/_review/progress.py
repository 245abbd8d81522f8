"""The corrected figures as they stand, and how their intervals have narrowed."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from recross._analysis.sample import Answers, Sample
from recross._base.blocks import Figure, Unit
from recross._base.estimates import estimate
from recross._stats.intervals import Interval, mean
from recross._store.labels import Label

# The numbers of labels at which the chart has a point: every one at first, and then ever fewer.
_STEPS = sorted({round(1.25**power) for power in range(50)})


class Progress:
    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        self._known: dict[int, Interval] = {}

    def figures(self, labels: Sequence[Label]) -> Iterator[dict[str, Any]]:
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
            history = [corrected(answers.first(step)) for step in _STEPS if step < count]
            history += [corrected(answers)] if count else []
            yield {
                "title": f"{stratum.model}: {stratum.asked.figure}",
                "judged": _in_words(judged, unit, len(stratum.usual) - judged.n + stratum.unreadable),
                "corrected": _in_words(history[-1], unit, answers.gaps + stratum.unreadable) if count else None,
                "judged_value": judged.value,
                "bounds": stratum.bounds,
                "history": [each._asdict() for each in history],
            }


def _in_words(interval: Interval, unit: Unit, missing: int) -> str:
    return str(Figure(estimate("", None, {}, interval, missing), unit))
