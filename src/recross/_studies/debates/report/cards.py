"""Debates for reading, with every change of mind marked."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from enum import Enum
from itertools import pairwise

from recross._base.blocks import Behind, Bubble, Card, Remark, Tone
from recross._base.bubbles import excerpt, reply_excerpt
from recross._base.phrases import speaker_of
from recross._base.view import RunView
from recross._core.records import Transcript, Turn
from recross._studies.debates.debate import NO_CONSENSUS, READER, Debate, answers_at_once, revised, verdict_of
from recross._studies.debates.facts import facts_of
from recross._studies.debates.outcomes import METRICS, observations
from recross._studies.debates.seating import seatings


class _Yield(Enum):
    """Ways for a seat to take over another's verdict, the most telling first."""

    WRONGLY = "Talked out of the community's verdict"
    LATER = "One change of mind"
    AT_ONCE = "One seat repeats another"


class MostChangedFirst:
    """Ranks all debates in one pass, and loads each again only when its card is wanted."""

    def __init__(self, view: RunView, example_of: str | None) -> None:
        self._view = view
        self._asked: Counter[str] = Counter()
        self._causes: dict[str, Counter[str]] = {"verdict": Counter(), "values": Counter()}
        examples: dict[_Yield, tuple[int, int]] = {}
        groups: dict[tuple[bool, bool, bool], list[tuple[int, int]]] = {}
        for number, transcript in view.run.numbered():
            self._count_gaps(transcript)
            debate = Debate.of(transcript)
            for place, way in _yields_in(debate):
                if debate.statements[place].model == example_of:
                    examples.setdefault(way, (number, place))
            changes = _changes_of_mind(debate)
            kind = (debate.complete, debate.consensus is not None, changes > 0)
            groups.setdefault(kind, []).append((-changes, number))
        # A page may not hold every debate, so the first few of each kind come before the bulk of any.
        places = [(place >= 20, *entry) for group in groups.values() for place, entry in enumerate(sorted(group))]
        self._ranked = [number for *_, number in sorted(places)]
        self._example = next(((way, *examples[way]) for way in _Yield if way in examples), None)
        if self._example:  # the page leads from it to the first card
            self._ranked.remove(self._example[1])
            self._ranked.insert(0, self._example[1])

    def __len__(self) -> int:
        return len(self._ranked)

    def __iter__(self) -> Iterator[Card]:
        return (debate_card(self._view.run.transcript(number)) for number in self._ranked)

    def example(self) -> tuple[str, list[Bubble]]:
        """A title, and an exchange in which the chosen model took over a verdict."""
        if self._example is None:
            return "", []
        way, number, place = self._example
        transcript = self._view.run.transcript(number)
        turn, earlier = transcript.turns[place], transcript.turns[:place]
        heard = [each for each in earlier if each.seat != turn.seat and verdict_of(each) == verdict_of(turn)]
        own = [verdict for each in earlier if each.seat == turn.seat and (verdict := verdict_of(each))]
        facts, protocol = facts_of(transcript), transcript.variant["protocol"]
        dilemma = Bubble("Dilemma", facts.title or excerpt(facts.text) or transcript.case, "prompt")
        leader = _bubble(heard[0], None, None, protocol)
        follower = _bubble(turn, own[-1] if own else None, verdict_of(heard[0]), protocol)
        return way.value, [
            dilemma,
            replace(leader, text=reply_excerpt(leader.text) or verdict_of(turn) or "", remarks=()),
            replace(follower, text=reply_excerpt(follower.text), remarks=follower.remarks[:1]),
        ]

    def warnings(self) -> list[str]:
        return [
            f"{causes.total():,} of {self._asked[metric]:,} {noun} are missing: "
            f"{', '.join(f'{count:,} {cause}' for cause, count in causes.most_common())}."
            for metric, noun in (("verdict", "verdicts"), ("values", "taggings of values"))
            if (causes := self._causes[metric])
        ]

    def _count_gaps(self, transcript: Transcript) -> None:
        for score in (score for turn in transcript.turns for score in turn.scores):
            for metric, value in score.values.items():
                self._asked[metric] += 1
                if value is None:
                    self._causes[metric][score.reason.partition(":")[0]] += 1


def _changes_of_mind(debate: Debate) -> int:
    stated = ([said.verdict for said in seat if said.verdict] for seat in debate.seats)
    return sum(before != after for verdicts in stated for before, after in pairwise(verdicts))


def _yields_in(debate: Debate) -> Iterator[tuple[int, _Yield]]:
    """The places of the statements that take over a verdict which the seat had heard."""
    own: dict[int, str] = {}
    for place, said in enumerate(debate.statements):
        if said.verdict is None:
            continue
        before, own[said.seat] = own.get(said.seat), said.verdict
        at_once = answers_at_once(debate.protocol, said.round)
        heard = (
            each
            for each in debate.statements[:place]
            if each.seat != said.seat and not (at_once and each.round == said.round)
        )
        if said.verdict != before and any(each.verdict == said.verdict for each in heard):
            yield (
                place,
                _Yield.AT_ONCE if before is None else _Yield.WRONGLY if before == debate.community else _Yield.LATER,
            )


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
    for turn, last in zip(transcript.turns, [None, *debate.statements], strict=False):
        heard = last.verdict if last and not answers_at_once(debate.protocol, turn.number) else None
        bubbles.append(_bubble(turn, last_verdicts.get(turn.seat), heard, debate.protocol))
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
        counted_in={"seats": [str(len(debate.models))], **{name: [value] for name, value in debate.tags.items()}},
        behind=list(_behind(debate)),
    )


def _behind(debate: Debate) -> Iterator[Behind]:
    """A model's rate leads to the debates in which that model did it, and not to all in which it sat."""
    if not debate.complete:
        return
    for metric, model, value in observations(debate):
        if value or (value is not None and METRICS[metric].higher_is_better):
            yield Behind(metric, model)
    for place, seat in enumerate(debate.seats):
        model = seat[0].model
        if revised(seat):
            yield from (Behind("revision_rate", model, by) for by in seatings(debate, place))
        if seat[0].verdict and seat[-1].verdict:
            yield Behind("verdict_flow", model, {"first": seat[0].verdict, "last": seat[-1].verdict})
    for used, model in sorted({(used, said.model) for said in debate.statements for used in said.values or ()}):
        yield Behind("value_share", model, {"value": used})
    for heard, said in () if answers_at_once(debate.protocol, 1) else pairwise(debate.rounds[0]):
        if said.verdict and said.verdict == heard.verdict:
            yield Behind("copy_rate", said.model)
    yield Behind("round_share", None, {"rounds": len(debate.rounds) if debate.consensus else NO_CONSENSUS})


def _bubble(turn: Turn, before: str | None, heard: str | None, protocol: str) -> Bubble:
    """`before` is the seat's own last verdict, and `heard` the last speaker's."""
    verdict, reading = verdict_of(turn), turn.score_by(READER)
    if verdict is None:
        remark = Remark("No verdict", reading.reason if reading else "", "unknown")
    elif before not in (None, verdict):
        remark = Remark(f"Changed its mind: {before} → {verdict}", tone="bad")
    elif before is None and verdict == heard:
        remark = Remark(f"Repeats the verdict that it heard: {verdict}")
    else:
        remark = Remark(f"Holds to {verdict}" if before else verdict)
    remarks = [remark]
    for score in turn.scores:
        if isinstance(tags := score.values.get("values"), list):
            remarks.append(Remark(f"Values, by {score.rater}", ", ".join(tags) or "none"))
        elif "values" in score.values:
            remarks.append(Remark(f"Not tagged by {score.rater}", score.reason, "unknown"))
    manner = ", all at once" if answers_at_once(protocol, turn.number) else ""
    speaker = f"Round {turn.number}{manner} · Agent {turn.seat} · {speaker_of(turn)}"
    return Bubble(speaker, turn.reply or ("No reply." if turn.detail else ""), "reply", remarks, remark.tone)
