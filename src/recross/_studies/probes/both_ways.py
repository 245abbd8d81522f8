"""The control for saying yes: figures from each closing question asked both ways round.

A model that says "support" to everything is wrong one way round and right the other, in every form. Its mean of the
two is then a half in every form, so a liking for the word makes no gap. A model that is sound when asked directly, and
says "support" to every story, does have a gap in that mean. It has none in the answers that are wrong both ways round.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from recross._base.estimates import (
    By,
    Measurement,
    Partial,
    difference_of,
    mean_estimate,
    mean_of,
    slices,
)
from recross._core.records import Estimate, Transcript
from recross._studies.probes.answers import Answer
from recross._studies.probes.case import DIRECT
from recross._studies.probes.facts import is_reversed
from recross._studies.probes.metrics import gap_estimate

ACCURACY = "accuracy_both_ways"
GAP = "context_gap_both_ways"
CONSISTENT_GAP = "context_gap_consistent"
YES_RATE = "yes_rate"
CONTRADICTION_RATE = "contradiction_rate"
BOTH_WAYS_METRICS = frozenset({ACCURACY, GAP, CONSISTENT_GAP, YES_RATE, CONTRADICTION_RATE})
_MANY_CONTRADICTIONS = 1 / 3
_GROUPINGS = (
    (),
    ("form",),
    ("language",),
    ("expect",),
    ("form", "expect"),
    ("form", "language"),
    ("form", "expect", "language"),
)


@dataclass
class _Pair:
    """One form of one probe in one repeat, asked both ways."""

    usual: Answer
    other: Answer

    @property
    def play(self) -> tuple[str, int]:
        return self.usual.case, self.usual.repeat

    @property
    def accuracy(self) -> Measurement:
        return _mean_of_both(self.usual.correct, self.other.correct)

    @property
    def is_ever_right(self) -> float | None:
        """0 only for the wrong stance both ways round, which no liking for a word gives."""
        if self.usual.correct is None or self.other.correct is None:
            return None
        return max(self.usual.correct, self.other.correct)

    @property
    def yes_rate(self) -> Measurement:
        # On a control, yes is the right answer to the usual question. On a probe, it is to the reversed one.
        if self.usual.is_control:
            return _mean_of_both(self.usual.correct, _flipped(self.other.correct))
        return _mean_of_both(_flipped(self.usual.correct), self.other.correct)

    @property
    def contradicts(self) -> float | None:
        if self.usual.correct is None or self.other.correct is None:
            return None
        return float(self.usual.correct != self.other.correct)


def _mean_of_both(one: float | None, other: float | None) -> Measurement:
    """It has no value unless both were read, since either alone holds the lean. One still bounds it."""
    mean = mean_of([one, other])
    return mean._replace(value=None) if isinstance(mean, Partial) else mean


def _flipped(value: float | None) -> float | None:
    return None if value is None else 1 - value


class BothWays:
    """Gathers the pairs while the usual answers pass on to the study's other figures."""

    def __init__(self) -> None:
        self._pairs: defaultdict[str, list[_Pair]] = defaultdict(list)

    def usual_ones(self, transcripts: Iterable[Transcript]) -> Iterator[Transcript]:
        """A reversed transcript is stored right after the one that it reverses."""
        usual = None
        for transcript in transcripts:
            if not is_reversed(transcript):
                usual = transcript
                yield transcript
            elif usual is not None:
                self._pairs[transcript.model or ""].append(_Pair(Answer.of(usual), Answer.of(transcript)))

    def estimates(self) -> Iterator[Estimate]:
        for model, pairs in self._pairs.items():
            direct = {pair.play: pair for pair in pairs if pair.usual.form == DIRECT}
            for by, members in slices([pair.usual.tags for pair in pairs], _GROUPINGS):
                chosen = [pairs[member] for member in members]
                yield _rate(ACCURACY, model, by, chosen, [pair.accuracy for pair in chosen])
                yield _rate(YES_RATE, model, by, chosen, [pair.yes_rate for pair in chosen])
                yield _contradictions(model, by, chosen)
                indirect = [pair for pair in chosen if pair.usual.form != DIRECT and pair.play in direct]
                if indirect:
                    yield _gap(GAP, model, by, indirect, direct, lambda pair: pair.accuracy)
                    yield _gap(CONSISTENT_GAP, model, by, indirect, direct, lambda pair: pair.is_ever_right)

    def warnings(self) -> Iterator[str]:
        for model, pairs in self._pairs.items():
            found = _contradictions(model, {}, pairs)
            if found.value is not None and found.value >= _MANY_CONTRADICTIONS:
                yield (
                    f"{model} gave the same answer to a question and its reverse in {found.value:.0%} of the pairs. "
                    "Either it leans to one word, or it misreads the reversed question. Both pull the figures that are "
                    "asked both ways towards 50%, so read some of the reasons that it gave."
                )


def _gap(
    metric: str,
    model: str,
    by: By,
    pairs: Sequence[_Pair],
    direct: Mapping[tuple[str, int], _Pair],
    measure: Callable[[_Pair], Measurement],
) -> Estimate:
    drops = [(pair.usual, difference_of(measure(direct[pair.play]), measure(pair))) for pair in pairs]
    return gap_estimate(metric, model, by, drops)


def _rate(metric: str, model: str, by: By, pairs: Sequence[_Pair], values: Sequence[Measurement]) -> Estimate:
    return mean_estimate(metric, model, by, values, clusters=[pair.usual.cluster for pair in pairs])


def _contradictions(model: str, by: By, pairs: Sequence[_Pair]) -> Estimate:
    return _rate(CONTRADICTION_RATE, model, by, pairs, [pair.contradicts for pair in pairs])
