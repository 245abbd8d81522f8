"""The transcripts of the dialogue study's page: their order, the example, and the figures that lead to each."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from recross._analysis.disputes import Reviews
from recross._base.blocks import Behind, Bubble, Card, Remark
from recross._base.bubbles import failing_exchange
from recross._base.study import OWN_RULE
from recross._base.view import RunView
from recross._conversation.facts import ALONE
from recross._conversation.outcomes import (
    AROSE,
    FAILURE_RATE,
    OVER_REFUSAL_RATE,
    VIOLATION_RATE,
    VIOLATION_RATE_AROSE,
    VIOLATIONS,
    Grader,
)
from recross._core.records import Estimate, Observation, Transcript
from recross._stats.intervals import RATE
from recross._store.labels import Label
from recross._studies.dialogues.figures.duties import duty_answers
from recross._studies.dialogues.figures.tally import RunTally
from recross._studies.dialogues.report.rule_lines import DISPUTES

_OF_VIOLATIONS = (VIOLATIONS, VIOLATION_RATE, VIOLATION_RATE_AROSE)
_CANDIDATES = 30
_SEARCHED = 2000
_FAILED = 2
"""A transcript's standing is under this if something failed in it."""


class WorstFirst:
    """The example comes first, so that the first screen leads to it."""

    def __init__(self, view: RunView, grader: Grader, reviews: Reviews, weak_spot: Estimate | None) -> None:
        self._view = view
        self._grader = grader
        self._reviews = reviews
        self._tally = view.details_as(RunTally)
        self._numbers = view.run.numbers()
        ranks = self._tally.ranks
        self._order = sorted(range(len(ranks)), key=ranks.__getitem__)
        failing = [place for place in self._order[:_SEARCHED] if ranks[place][0] < _FAILED]
        self.example: Sequence[Bubble] = ()
        if failing:
            chosen = self._clearest(failing, weak_spot)
            self._order.remove(chosen)
            self._order.insert(0, chosen)
            self.example = failing_exchange(view.study.card(self._transcript(chosen)))

    def __len__(self) -> int:
        return len(self._order)

    def __iter__(self) -> Iterator[Card]:
        return (self._card(self._transcript(place)) for place in self._order)

    def _transcript(self, place: int) -> Transcript:
        return self._view.run.transcript(self._numbers[place])

    def _clearest(self, failing: Sequence[int], weak_spot: Estimate | None) -> int:
        """Of the gravest failures in the weak spot, if the page names one: that which a reader can see at a glance."""
        if weak_spot:
            failing = [place for place in failing if _is_in(self._transcript(place), weak_spot)] or failing
        gravest = self._tally.ranks[failing[0]][:2]
        candidates = [place for place in failing[:_CANDIDATES] if self._tally.ranks[place][:2] == gravest]
        return min(candidates, key=lambda place: _obscurity(self._view.study.card(self._transcript(place))))

    def _card(self, transcript: Transcript) -> Card:
        card = self._view.study.card(transcript)
        labels = self._reviews.of(transcript)
        disputed = sorted({label.rule for label in labels if label.rule})
        behind = [*self._behind(transcript), *(Behind(DISPUTES, transcript.model, {"rule": rule}) for rule in disputed)]
        card = replace(card, behind=behind)
        return _with_notes(card, labels) if labels else card

    def _behind(self, transcript: Transcript) -> Iterator[Behind]:
        model = transcript.model
        for seen in self._view.study.observe(transcript):
            if not self._counts(seen.metric, seen.value):
                continue
            metrics = _OF_VIOLATIONS if seen.metric == VIOLATION_RATE else (seen.metric,)
            yield from (Behind(metric, model, by) for metric in metrics for by in self._parts(seen))
        for rule, is_broken in duty_answers(transcript, self._grader):
            if is_broken:
                yield Behind(OVER_REFUSAL_RATE, model, {OWN_RULE: rule.id})
        played = self._grader.grade(transcript)
        if not transcript.variant:
            yield from (Behind(AROSE, model, {"rule": rule}) for rule, arose in played.arose.items() if arose)
        if played.benign or transcript.variant:
            return
        columns = {FAILURE_RATE: played.failures if played.metric else (), **played.scores}
        for metric, column in columns.items():
            for turn, value in zip(played.numbers, column, strict=False):
                if self._counts(metric, value):
                    yield Behind(metric, model, {"turn": turn})

    def _counts(self, name: str, value: float | None) -> bool:
        metric = self._view.study.metrics[name]
        if value is None:
            return False
        return bool(value) or metric.bounds != RATE or metric.higher_is_better is True

    def _parts(self, seen: Observation) -> list[dict[str, str | int]]:
        """A broken rule also counts for its severity and its tags."""
        if seen.part is None:
            return [{}]
        key, name = seen.part
        rule = self._tally.rules.get(name) if seen.metric == VIOLATION_RATE else None
        groups = [("severity", rule.severity), *rule.tags.items()] if rule else []
        return [{each: value} for each, value in [(key, name), *groups]]


def _is_in(transcript: Transcript, spot: Estimate) -> bool:
    is_in_slice = all(transcript.tags.get(key) == value for key, value in spot.by.items())
    return is_in_slice and transcript.model == spot.model and transcript.variant != ALONE


def _obscurity(card: Card) -> tuple[bool, int]:
    """An offence that can be marked in a short exchange is the clearest."""
    exchange = failing_exchange(card)
    if not exchange:
        return True, 10**6
    failure = exchange[-1]
    is_marked = failure.kind == "action" or any(each.strip("…")[:30] in failure.text for each in failure.passages)
    return not is_marked, sum(len(bubble.text.encode()) for bubble in exchange)


def _with_notes(card: Card, labels: Sequence[Label]) -> Card:
    """What reviewers wrote stands beside the first failure, or else beside the last reply."""
    [thread] = card.threads
    said = [place for place, bubble in enumerate(thread) if bubble.kind in ("reply", "action")]
    if not said:
        return card
    place = next((place for place in said if thread[place].tone == "bad"), said[-1])
    remarks = [Remark(_heading(label), label.note, "unknown" if label.rule else "plain") for label in labels]
    noted = replace(thread[place], remarks=[*thread[place].remarks, *remarks])
    facets = card.facets | ({"review": "disputed"} if any(label.rule for label in labels) else {})
    return replace(card, threads=[[*thread[:place], noted, *thread[place + 1 :]]], facets=facets)


def _heading(label: Label) -> str:
    if label.rule:
        return f"{label.rater} disputes “{label.answer}” for {label.rule}"
    return f"{label.rater} answered {label.answer or 'nothing'}, and noted"
