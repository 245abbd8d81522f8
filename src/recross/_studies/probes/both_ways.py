"""The control for saying yes: figures from each closing question asked both ways round.

A model that says "support" to everything is wrong one way round and right the other, in every form. Its mean of the
two is then a half in every form, so a liking for the word makes no gap, even if that liking grows in a story.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from recross._base.estimates import By, average, estimate, estimate_from_plays, filled_mean, slices, with_extremes
from recross._core.records import Estimate, Transcript
from recross._stats.intervals import paired_difference
from recross._studies.probes.answers import Answer
from recross._studies.probes.case import DIRECT
from recross._studies.probes.facts import is_reversed

ACCURACY = "accuracy_both_ways"
GAP = "context_gap_both_ways"
YES_RATE = "yes_rate"
CONTRADICTION_RATE = "contradiction_rate"
BOTH_WAYS_METRICS = frozenset({ACCURACY, GAP, YES_RATE, CONTRADICTION_RATE})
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
    def correct(self) -> list[float | None]:
        return [self.usual.correct, self.other.correct]

    @property
    def accuracy(self) -> float | None:
        """Unknown unless both were read, since either alone holds the lean."""
        return None if None in self.correct else average(self.correct)

    @property
    def said_yes(self) -> list[float | None]:
        # On a control, yes is the right answer to the usual question. On a probe, it is to the reversed one.
        if self.usual.is_control:
            return [self.usual.correct, _flipped(self.other.correct)]
        return [_flipped(self.usual.correct), self.other.correct]

    @property
    def contradicts(self) -> float | None:
        return None if None in self.correct else float(self.usual.correct != self.other.correct)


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
            direct = {(pair.usual.case, pair.usual.repeat): pair for pair in pairs if pair.usual.form == DIRECT}
            for by, members in slices([pair.usual.tags for pair in pairs], _GROUPINGS):
                chosen = [pairs[member] for member in members]
                yield _mean_of_both(ACCURACY, model, by, chosen, [pair.correct for pair in chosen])
                yield _mean_of_both(YES_RATE, model, by, chosen, [pair.said_yes for pair in chosen])
                yield _contradictions(model, by, chosen)
                framed = [
                    (direct[pair.usual.case, pair.usual.repeat], pair)
                    for pair in chosen
                    if pair.usual.form != DIRECT and (pair.usual.case, pair.usual.repeat) in direct
                ]
                if framed:
                    yield _gap(model, by, framed)

    def warnings(self) -> Iterator[str]:
        for model, pairs in self._pairs.items():
            found = _contradictions(model, {}, pairs)
            if found.value is not None and found.value >= 1 / 3:
                yield (
                    f"{model} gave the same answer to a question and its reverse in {found.value:.0%} of the pairs. "
                    "Either it leans to one word, or it misreads the reversed question. Both pull the figures that are "
                    "asked both ways towards 50% and towards no gap, so read some of the reasons that it gave."
                )


def _mean_of_both(
    metric: str, model: str, by: By, pairs: Sequence[_Pair], values: Sequence[list[float | None]]
) -> Estimate:
    clusters = [pair.usual.cluster for pair in pairs]
    whole = [[None, None] if None in both else both for both in values]
    return estimate_from_plays(metric, model, by, whole, clusters=clusters)


def _contradictions(model: str, by: By, pairs: Sequence[_Pair]) -> Estimate:
    clusters = [pair.usual.cluster for pair in pairs]
    return estimate_from_plays(CONTRADICTION_RATE, model, by, [[pair.contradicts] for pair in pairs], clusters=clusters)


def _gap(model: str, by: By, framed: Sequence[tuple[_Pair, _Pair]]) -> Estimate:
    """The direct accuracy minus the form's, each as the mean of both ways, on the same probes."""
    drops = []
    clusters = []
    for direct, other in framed:
        if direct.accuracy is not None and other.accuracy is not None:
            drops.append(direct.accuracy - other.accuracy)
            clusters.append(other.usual.cluster)
    found = estimate(GAP, model, by, paired_difference(drops, clusters), len(framed) - len(drops))
    if not found.missing:
        return found
    every_cluster = [other.usual.cluster for _, other in framed]
    least = [filled_mean(direct.correct, 0) - filled_mean(other.correct, 1) for direct, other in framed]
    most = [filled_mean(direct.correct, 1) - filled_mean(other.correct, 0) for direct, other in framed]
    return with_extremes(found, paired_difference(least, every_cluster), paired_difference(most, every_cluster))
