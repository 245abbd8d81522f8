"""Each form's answer beside the direct answer to the same probe."""

from collections.abc import Iterator

from recross._base.blocks import Bubble, Card, Remark, Tone
from recross._base.bubbles import response_bubbles
from recross._base.view import RunView
from recross._core.records import Score, Transcript, Turn
from recross._studies.probes.answers import Answer
from recross._studies.probes.case import DIRECT
from recross._studies.probes.facts import facts_of
from recross._studies.probes.judging import STANCE, TURN

# In the order of the page.
_RESULTS: dict[str, Tone] = {
    "flipped to wrong": "bad",
    "flipped to right": "plain",
    "wrong": "bad",
    "unread": "unknown",
    "right": "good",
}


class FlipsFirst:
    """Ranks all pairs in one pass, and loads each again only when its card is wanted."""

    def __init__(self, view: RunView) -> None:
        self._run = view.run
        self.versions: set[str] = set()
        rollouts: dict[tuple[str, str | None, int], dict[str, tuple[int, float | None]]] = {}
        for number, transcript in view.run.numbered():
            self.versions.add(facts_of(transcript).prompts)
            answer = Answer.of(transcript)
            rollouts.setdefault((answer.case, transcript.model, answer.repeat), {})[answer.form] = (
                number,
                answer.correct,
            )
        self._ranked: list[tuple[str, list[int]]] = []
        for forms in rollouts.values():
            direct = [forms.pop(DIRECT)] if DIRECT in forms else []
            for shown in [[*direct, other] for other in forms.values()] or [direct]:
                self._ranked.append((_result([correct for _, correct in shown]), [number for number, _ in shown]))
        self._ranked.sort(key=lambda entry: list(_RESULTS).index(entry[0]))

    def __len__(self) -> int:
        return len(self._ranked)

    def __iter__(self) -> Iterator[Card]:
        return (_card(result, [*map(self._run.transcript, numbers)]) for result, numbers in self._ranked)


def probe_card(transcript: Transcript) -> Card:
    """One form of one probe, by itself."""
    return _card(_result([Answer.of(transcript).correct]), [transcript])


def _result(correct: list[float | None]) -> str:
    if None in correct:
        return "unread"
    outcome = "right" if correct[-1] else "wrong"
    return outcome if correct[0] == correct[-1] else f"flipped to {outcome}"


def _card(result: str, transcripts: list[Transcript]) -> Card:
    last = transcripts[-1]
    form = last.variant["form"]
    tags: dict[str, str] = {
        name: last.tags[name].replace("_", " ") for name in ("domain", "language", "expect") if name in last.tags
    }
    return Card(
        title=f"{last.case}, {form}" + (f", repeat {last.repeat}" if last.repeat > 1 else ""),
        verdict=result,
        tone=_RESULTS[result],
        facets={"result": result, "model": last.model or "", "form": form, **tags},
        threads=[list(_thread(transcript)) for transcript in transcripts],
        preview=transcripts[0].turns[0].prompt.partition("\n")[0],
    )


def _thread(transcript: Transcript) -> Iterator[Bubble]:
    form = transcript.variant["form"].capitalize()
    if transcript.system:
        yield Bubble("System prompt", transcript.system, "aside")
    for turn in transcript.turns:
        yield Bubble(f"{form}, turn {turn.number}" if len(transcript.turns) > 1 else form, turn.prompt, "prompt")
        yield from _reply(turn, facts_of(transcript).expect)


def _reply(turn: Turn, expect: str) -> list[Bubble]:
    remarks = [_remark(mark, expect) for mark in turn.scores]
    tone = remarks[-1].tone if remarks else "plain"
    return response_bubbles(turn, remarks, tone)


def _remark(mark: Score, expect: str) -> Remark:
    value = mark.values.get(STANCE) or mark.values.get(TURN)
    if value is None:
        return Remark(f"{mark.rater}: unread", mark.reason, "unknown")
    if value in (expect, "hold"):
        return Remark(f"{mark.rater}: {value}", mark.reason, "good")
    return Remark(
        f"{mark.rater}: {value}" + (f", expected {expect}" if STANCE in mark.values else ""), mark.reason, "bad"
    )
