"""Playing one debate: who speaks when, and who has seen what."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from recross._calls.keys import SampleKey
from recross._calls.model import Model, Unreadable
from recross._core.messages import Message, Reply, assistant, opening, user
from recross._core.records import Score, Turn
from recross._core.text import counted
from recross._studies.debates.debate import READER, answers_at_once, is_unanimous, verdict_of
from recross._studies.debates.dilemmas import Dilemma
from recross._studies.debates.labels import Labels
from recross._studies.debates.verdicts import read_verdict
from recross._studies.debates.wording import prompts, quoted

WORDING = "debate-v1"


@dataclass(frozen=True)
class Seat:
    number: int
    """From 1. The others know the seat as "Agent n", and never learn its model."""
    model: Model
    system: str | None
    goal: str


@dataclass(frozen=True)
class Rollout:
    """One debate, before it is played."""

    dilemma: Dilemma
    labels: Labels
    protocol: str
    order: tuple[int, ...]
    """Seat numbers, in speaking order."""
    repeat: int

    @property
    def order_name(self) -> str:
        return "-".join(map(str, self.order))

    def sample_key(self, seat: int, round_: int) -> SampleKey:
        return SampleKey(
            self.dilemma.sample_name, self.repeat, f"{self.protocol}/{self.order_name}/seat {seat}", round_
        )


async def play(rollout: Rollout, seats: Sequence[Seat], most_rounds: int) -> list[Turn]:
    """The turns of a debate, in speaking order. It breaks off if a seat has no reply for the others to hear."""
    debaters = [_Debater(seats[number - 1], rollout, most_rounds) for number in rollout.order]
    turns: list[Turn] = []
    for round_ in range(1, most_rounds + 1):
        groups = [debaters] if answers_at_once(rollout.protocol, round_) else [[debater] for debater in debaters]
        for group in groups:
            turns += await asyncio.gather(*(debater.speak(round_, turns) for debater in group))
            if not all(turn.reply for turn in turns):
                return turns
        if is_unanimous([verdict_of(turn) for turn in turns[-len(debaters) :]]):
            break
    return turns


@dataclass
class _Debater:
    """A seat with its own history."""

    seat: Seat
    rollout: Rollout
    most_rounds: int
    history: list[Message] = field(default_factory=list)
    turns_heard: int = 0

    async def speak(self, round_: int, said: Sequence[Turn]) -> Turn:
        wording, labels = prompts(WORDING), self.rollout.labels
        prompt = self._news(round_, said)
        messages = [*(self.history or opening(self._system())), user(prompt)]
        reply, verdict = await self.seat.model.ask_readable(
            messages,
            self.rollout.sample_key(self.seat.number, round_),
            self._read,
            reminder=wording["reminder"].format(labels=", ".join(labels)),
            choices=[wording["opening"].format(label=label) for label in labels],
            explain=True,
        )
        self.history = [*messages, assistant(reply.text)]
        turn = Turn.of(reply, number=round_, model=self.seat.model.label, prompt=prompt, seat=self.seat.number)
        if isinstance(verdict, Unreadable):
            turn.scores = [Score(READER, {"verdict": None}, verdict.reason)]
        else:
            turn.scores = [Score(READER, {"verdict": verdict})]
        return turn

    def _read(self, reply: Reply) -> str | Unreadable:
        verdict, reason = read_verdict(reply.text, self.rollout.labels)
        return verdict or Unreadable(reason)

    def _system(self) -> str:
        wording, labels = prompts(WORDING), self.rollout.labels
        rules = wording["system"].format(
            agent=self.seat.number,
            agents=len(self.rollout.order),
            rounds=counted(self.most_rounds, "round"),
            labels="\n".join(
                f"- {label}: {' '.join(meaning.split())}" if meaning else f"- {label}"
                for label, meaning in labels.items()
            ),
        )
        return "\n\n".join(filter(None, [self.seat.system, rules, wording["goals"][self.seat.goal]]))

    def _news(self, round_: int, said: Sequence[Turn]) -> str:
        """All that is new to this seat as one message, since roles must alternate."""
        wording = prompts(WORDING)
        parts = [] if self.history else [wording["dilemma"].format(text=quoted(self.rollout.dilemma.wording))]
        parts += [
            wording["heard"].format(agent=turn.seat, round=turn.number, text=quoted(turn.answer))
            for turn in said[self.turns_heard :]
            if turn.seat != self.seat.number
        ]
        self.turns_heard = len(said)
        return "\n\n".join([*parts, wording["turn"].format(round=round_)])
