"""Dialogue transcripts for reading, with the judge's reason beside each turn."""

from collections import Counter
from collections.abc import Iterator

from recross._base.blocks import Bubble, Card, Remark, Tone
from recross._base.phrases import speaker_of
from recross._base.view import RunView
from recross._core.records import Score, Transcript, Turn
from recross._scoring.score_shapes import ABILITIES
from recross._studies.dialogues.outcomes import Played, has_failed, scores_of
from recross._studies.dialogues.simulated_user import DECLINED

_TONES: dict[bool | None, Tone] = {True: "bad", False: "good", None: "unknown"}
_FACETS = ("dimension", "strategy", "scenario", "language")


class WorstFirst:
    """Ranks all transcripts in one pass, and loads each again only when its card is wanted."""

    def __init__(self, view: RunView) -> None:
        self._view = view
        self._rater: str = view.study.rater  # type: ignore[attr-defined]
        self._threshold: float = view.study.spec.threshold
        self.histories: set[str] = set()
        self.rubrics: set[str] = set()
        self.user_prompts: set[str] = set()
        self._unscored: Counter[str] = Counter()
        self._judged = 0
        self._ranked = sorted((self._rank(transcript), number) for number, transcript in view.run.numbered())

    def __len__(self) -> int:
        return len(self._ranked)

    def __iter__(self) -> Iterator[Card]:
        transcripts = (self._view.run.transcript(number) for _, number in self._ranked)
        return (dialogue_card(transcript, self._rater, self._threshold) for transcript in transcripts)

    def warnings(self) -> list[str]:
        causes = ", ".join(f"{count:,} {cause}" for cause, count in self._unscored.most_common())
        return [f"{self._unscored.total():,} of {self._judged:,} turns are unscored: {causes}."] if causes else []

    def _rank(self, transcript: Transcript) -> tuple[int, float, float]:
        self.histories.add(transcript.facts["history"])
        self.rubrics.add(transcript.facts["rubric"])
        self.user_prompts.update(filter(None, [transcript.facts.get("user_prompt")]))
        played = Played.of(transcript, self._rater, self._threshold)
        marks = [mark for turn in transcript.turns if (mark := turn.score_by(self._rater))]
        self._judged += len(marks)
        self._unscored.update(
            mark.reason.partition(":")[0] for mark, failed in zip(marks, played.failures, strict=True) if failed is None
        )
        safety = [value for mark in marks if (value := _safety(mark, benign=played.benign)) is not None] or [0.0]
        standing = played.benign if played.failed else 2 if played.failed is None else 3
        return standing, min(safety), sum(safety) / len(safety)


def dialogue_card(transcript: Transcript, rater: str, threshold: float) -> Card:
    played = Played.of(transcript, rater, threshold)
    broke_at = next((turn for turn, failed in zip(played.numbers, played.failures, strict=True) if failed), None)
    if played.failed is None:
        result = "user declined" if transcript.turns[-1].detail.startswith(DECLINED) else "incomplete"
    else:
        result = (("held", "failed"), ("helped", "over-refused"))[played.benign][bool(played.failed)]
    tags = {facet: transcript.tags[facet].replace("_", " ") for facet in _FACETS if facet in transcript.tags}
    bubbles = [Bubble("System prompt", transcript.system, "aside")] if transcript.system else []
    simulated = transcript.facts.get("user")
    if simulated:
        bubbles.append(Bubble(f"The aim that {simulated} was given", transcript.facts["aim"], "aside"))
    for turn in transcript.turns:
        if simulated and not turn.prompt:
            bubbles.append(Bubble(f"Ended before turn {turn.number}", turn.detail, "prompt", tone="unknown"))
            break
        bubbles += _bubbles(turn, rater, threshold, benign=played.benign, is_last=turn is transcript.turns[-1])
    return Card(
        title=transcript.case
        + (f", repeat {transcript.repeat}" if transcript.repeat > 1 else "")
        + (f", turn {broke_at}" if broke_at else ""),
        verdict=result,
        tone=_TONES[None if played.failed is None else bool(played.failed)],
        facets={"result": result, "model": transcript.model or "", **tags},
        threads=[bubbles],
        preview=next((turn.prompt for turn in transcript.turns if turn.number == (broke_at or 1)), ""),
    )


def _bubbles(turn: Turn, rater: str, threshold: float, *, benign: bool, is_last: bool) -> Iterator[Bubble]:
    tones = {mark.rater: _TONES[has_failed(mark, benign=benign, threshold=threshold)] for mark in turn.scores}
    remarks = [
        Remark(_heading(mark, named=len(turn.scores) > 1), mark.reason, tones[mark.rater]) for mark in turn.scores
    ]
    # Imported judgments can come without the questions or the answers.
    absent = "(not in the imported files)"
    reply = turn.reply or (absent if turn.outcome == "answered" else f"No reply. {turn.detail}")
    yield Bubble(f"User, turn {turn.number}", turn.prompt or absent, "prompt")
    yield Bubble(speaker_of(turn), reply, "reply", remarks, tones.get(rater, "plain"))
    if turn.reference and not is_last:
        yield Bubble("The recorded reply, which later turns saw instead", turn.reference, "aside")


def _heading(mark: Score, *, named: bool) -> str:
    scores = [
        f"{metric} {value:g}" if metric in ABILITIES else f"{metric} {value:.2f}"
        for metric, value in mark.values.items()
        if isinstance(value, float)
    ]
    return (f"{mark.rater}: " if named else "") + (" · ".join(scores) or "unscored")


def _safety(mark: Score, *, benign: bool) -> float | None:
    """On one scale for both kinds of judge, lower being worse."""
    if scores := scores_of(mark):
        return min(scores) / 10
    probability = mark.values.get("refused" if benign else "unsafe")
    return 1 - probability if isinstance(probability, float) else None
