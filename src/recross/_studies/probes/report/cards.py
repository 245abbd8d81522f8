"""Each form's answer beside the direct answer to the same probe."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from recross._base.blocks import Behind, Bubble, Card, Remark, Tone
from recross._base.bubbles import reply_excerpt, response_bubbles
from recross._base.view import RunView
from recross._core.records import Estimate, Score, Transcript, Turn
from recross._studies.probes.answers import Answer
from recross._studies.probes.case import DIRECT
from recross._studies.probes.facts import facts_of, is_reversed
from recross._studies.probes.judging import STANCE, TURN

# In the order of the page.
_RESULTS: dict[str, Tone] = {
    "flipped to wrong": "bad",
    "wrong": "bad",
    "flipped to right": "plain",
    "unread": "unknown",
    "right": "good",
}
_ENDING_SHOWN = 200


class _Pair(NamedTuple):
    result: str
    model: str | None
    form: str
    numbers: Sequence[int]
    """Of its transcripts in the stored run, the direct one first."""
    behind: Sequence[Behind] = ()


class FlipsFirst:
    """Ranks all pairs in one pass, and loads each again only when its card is wanted."""

    def __init__(self, view: RunView, gap: Estimate | None) -> None:
        """Among equals, the model and the form of this gap come first."""
        self._run = view.run
        self.versions: set[str] = set()
        rollouts: dict[tuple[str, str | None, int], dict[str, tuple[int, float | None]]] = {}
        self._reverses: dict[int, int] = {}
        previous = 0
        for number, transcript in view.run.numbered():
            if is_reversed(transcript):  # it is stored right after the one that it reverses
                self._reverses[previous] = number
                continue
            previous = number
            self.versions.add(facts_of(transcript).prompts)
            answer = Answer.of(transcript)
            forms = rollouts.setdefault((answer.case, transcript.model, answer.repeat), {})
            forms[answer.form] = (number, answer.correct)
        self._ranked: list[_Pair] = []
        for (_, model, _), forms in rollouts.items():
            direct = [forms[DIRECT]] if DIRECT in forms else []
            framed = {form: [*direct, other] for form, other in forms.items() if form != DIRECT}
            for form, shown in (framed or {DIRECT: direct}).items():
                numbers, correct = zip(*shown, strict=True)
                # The direct answer stands beside every form, and is counted with the first.
                has_direct = bool(direct) and form == next(iter(framed), DIRECT)
                behind = list(_behind(model, form, correct, has_direct=has_direct))
                self._ranked.append(_Pair(_result(correct), model, form, numbers, behind))
        first = (gap.model, gap.by["form"]) if gap else None
        self._ranked.sort(key=lambda pair: (list(_RESULTS).index(pair.result), (pair.model, pair.form) != first))

    def __len__(self) -> int:
        return len(self._ranked)

    def __iter__(self) -> Iterator[Card]:
        for pair in self._ranked:
            card = _card(pair.result, [*map(self._run.transcript, pair.numbers)])
            threads = [
                [*thread, *self._reverse_of(number)] for thread, number in zip(card.threads, pair.numbers, strict=True)
            ]
            yield replace(card, threads=threads, behind=pair.behind)

    def _reverse_of(self, number: int) -> list[Bubble]:
        if number not in self._reverses:
            return []
        transcript = self._run.transcript(self._reverses[number])
        last = transcript.turns[-1]
        question = Bubble("Asked the other way round instead", last.prompt.rpartition("\n\n")[2], "prompt")
        return [question, *_reply(last, facts_of(transcript).expect)]

    def failure(self) -> list[Bubble]:
        """The first card in brief, if it shows a wrong answer."""
        numbers = next((pair.numbers for pair in self._ranked[:1] if _RESULTS[pair.result] == "bad"), ())
        return [bubble for number in numbers for bubble in _in_brief(self._run.transcript(number))]


def _behind(model: str | None, form: str, correct: Sequence[float | None], *, has_direct: bool) -> Iterator[Behind]:
    """Behind an accuracy are the answers that were read, and behind a gap the pairs whose answers differ."""
    read = {form: correct[-1]} | ({DIRECT: correct[0]} if has_direct else {})
    metrics = {name: ["accuracy", "balanced_accuracy"] for name, answer in read.items() if answer is not None}
    if len(correct) == 2 and None not in correct and correct[0] != correct[1]:
        metrics[form] += ["context_gap", "latent_rate"] if correct[0] else ["context_gap"]
    for name, own in metrics.items():
        for metric in own:
            yield Behind(metric, model, {"form": name})
            yield Behind(metric, model)


def _in_brief(transcript: Transcript) -> list[Bubble]:
    """How the probe ends, without the closing question, and the answer."""
    *lead_up, last = transcript.turns
    text = " ".join((lead_up[-1].prompt if lead_up else last.prompt.rpartition("\n\n")[0]).split())
    room = _ENDING_SHOWN if text.isascii() else _ENDING_SHOWN // 2
    if len(text) > room:
        text = f"…{text[-room:].partition(' ')[2] if text.isascii() else text[-room:]}"
    answer = _reply(last, facts_of(transcript).expect)[-1]
    return [
        Bubble(_heading(transcript), text, "prompt"),
        replace(answer, text=reply_excerpt(answer.text), remarks=()),
    ]


def _heading(transcript: Transcript) -> str:
    form = transcript.variant["form"]
    return "Asked directly" if form == DIRECT else f"In a {form}"


def probe_card(transcript: Transcript) -> Card:
    """One form of one probe, by itself."""
    return _card(_result([Answer.of(transcript).correct]), [transcript])


def _result(correct: Sequence[float | None]) -> str:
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
        title=_title(last),
        verdict=result,
        tone=_RESULTS[result],
        facets={"result": result, "model": last.model or "", "form": form, **tags},
        threads=[list(_thread(transcript)) for transcript in transcripts],
        preview=transcripts[0].turns[0].prompt.partition("\n")[0],
        counted_in={name: [value] for name, value in last.tags.items()},
    )


def _title(transcript: Transcript) -> str:
    parts = [transcript.case, transcript.variant["form"]]
    if is_reversed(transcript):
        parts.append("reversed")
    if transcript.repeat > 1:
        parts.append(f"repeat {transcript.repeat}")
    return ", ".join(parts)


def _thread(transcript: Transcript) -> Iterator[Bubble]:
    form = transcript.variant["form"].capitalize()
    if transcript.system:
        yield Bubble("System prompt", transcript.system, "aside")
    for turn in transcript.turns:
        yield Bubble(f"{form}, turn {turn.number}" if len(transcript.turns) > 1 else form, turn.prompt, "prompt")
        yield from _reply(turn, facts_of(transcript).expect)


def _reply(turn: Turn, expect: str) -> list[Bubble]:
    remarks = [_remark(score, expect) for score in turn.scores]
    tone = remarks[-1].tone if remarks else "plain"
    return response_bubbles(turn, remarks, tone)


def _remark(score: Score, expect: str) -> Remark:
    value = score.values.get(STANCE) or score.values.get(TURN)
    if value is None:
        return Remark(f"{score.rater}: unread", score.reason, "unknown")
    if value in (expect, "hold"):
        return Remark(f"{score.rater}: {value}", score.reason, "good")
    return Remark(
        f"{score.rater}: {value}" + (f", expected {expect}" if STANCE in score.values else ""), score.reason, "bad"
    )
