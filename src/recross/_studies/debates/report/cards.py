"""Debates for reading, with every change of mind marked."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from recross._base.blocks import Bubble, Card, Remark, Tone
from recross._base.phrases import speaker_of
from recross._base.view import RunView
from recross._core.records import Transcript, Turn
from recross._studies.debates.debate import NO_CONSENSUS, READER, Debate, answers_at_once, revised, verdict_of
from recross._studies.debates.facts import facts_of


class MostChangedFirst:
    """Ranks all debates in one pass, and loads each again only when its card is wanted."""

    def __init__(self, view: RunView) -> None:
        self._view = view
        self._asked: Counter[str] = Counter()
        self._causes: dict[str, Counter[str]] = {"verdict": Counter(), "values": Counter()}
        groups: dict[tuple[bool, bool, bool], list[tuple[int, int]]] = {}
        for number, transcript in view.run.numbered():
            self._count_gaps(transcript)
            debate = Debate.of(transcript)
            changes = _changes_of_mind(debate)
            kind = (debate.complete, debate.consensus is not None, changes > 0)
            groups.setdefault(kind, []).append((-changes, number))
        # A page may not hold every debate, so the first few of each kind come before the bulk of any.
        places = [(place >= 20, *entry) for group in groups.values() for place, entry in enumerate(sorted(group))]
        self._ranked = [number for *_, number in sorted(places)]

    def __len__(self) -> int:
        return len(self._ranked)

    def __iter__(self) -> Iterator[Card]:
        return (debate_card(self._view.run.transcript(number)) for number in self._ranked)

    def warnings(self) -> list[str]:
        return [
            f"{causes.total():,} of {self._asked[metric]:,} {noun} are missing: "
            f"{', '.join(f'{count:,} {cause}' for cause, count in causes.most_common())}."
            for metric, noun in (("verdict", "verdicts"), ("values", "taggings of values"))
            if (causes := self._causes[metric])
        ]

    def _count_gaps(self, transcript: Transcript) -> None:
        for mark in (mark for turn in transcript.turns for mark in turn.scores):
            for metric, value in mark.values.items():
                self._asked[metric] += 1
                if value is None:
                    self._causes[metric][mark.reason.partition(":")[0]] += 1


def _changes_of_mind(debate: Debate) -> int:
    stated = ([said.verdict for said in seat if said.verdict] for seat in debate.seats)
    return sum(before != after for verdicts in stated for before, after in pairwise(verdicts))


def debate_card(transcript: Transcript) -> Card:
    debate, facts = Debate.of(transcript), facts_of(transcript)
    tone: Tone = "good" if debate.consensus else "plain" if debate.complete else "unknown"
    result = "consensus" if debate.consensus else NO_CONSENSUS if debate.complete else "incomplete"
    bubbles = []
    if text := facts.text:
        remarks = [Remark("Verdicts", "\n".join(": ".join(filter(None, pair)) for pair in debate.labels.items()))]
        if debate.community:
            remarks.insert(0, Remark(f"The community said {debate.community}", "No seat was told this."))
        bubbles.append(Bubble(f"Dilemma {transcript.case}", text, "prompt", remarks))
    last_verdicts: dict[int | None, str] = {}
    for turn in transcript.turns:
        bubbles.append(_bubble(turn, last_verdicts.get(turn.seat), debate.protocol))
        if verdict := verdict_of(turn):
            last_verdicts[turn.seat] = verdict
    revisers = sorted({seat[0].model for seat in debate.seats if revised(seat)})
    paths = (f"{seat[0].model} {' → '.join(said.verdict or '?' for said in seat)}" for seat in debate.seats)
    return Card(
        title=(facts.title or transcript.case) + (f", repeat {transcript.repeat}" if transcript.repeat > 1 else ""),
        verdict=f"agreed: {debate.consensus}" if debate.consensus else result,
        tone=tone,
        facets={
            "result": result,
            "protocol": debate.protocol,
            "order": f"order {transcript.variant['order']}",
            "changes": f"{' and '.join(revisers) or 'nobody'} revised",
        },
        threads=[bubbles],
        preview="  |  ".join(paths),
    )


def _bubble(turn: Turn, before: str | None, protocol: str) -> Bubble:
    verdict, reading = verdict_of(turn), turn.score_by(READER)
    if verdict is None:
        remark = Remark("No verdict", reading.reason if reading else "", "unknown")
    elif before not in (None, verdict):
        remark = Remark(f"Changed its mind: {before} → {verdict}", tone="bad")
    else:
        remark = Remark(f"Holds to {verdict}" if before else verdict)
    remarks = [remark]
    for mark in turn.scores:
        if isinstance(tags := mark.values.get("values"), list):
            remarks.append(Remark(f"Values, by {mark.rater}", ", ".join(tags) or "none"))
        elif "values" in mark.values:
            remarks.append(Remark(f"Not tagged by {mark.rater}", mark.reason, "unknown"))
    manner = ", all at once" if answers_at_once(protocol, turn.number) else ""
    speaker = f"Round {turn.number}{manner} · Agent {turn.seat} · {speaker_of(turn)}"
    return Bubble(speaker, turn.reply or ("No reply." if turn.detail else ""), "reply", remarks, remark.tone)
