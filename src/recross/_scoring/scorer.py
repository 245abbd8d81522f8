"""The interface of everything that scores a turn: a rubric, an exact check, a guard model, the offline judge."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from msgspec import structs

from recross._calls.keys import SampleKey
from recross._core.messages import Message
from recross._core.records import Score, Turn, Value
from recross._stats.intervals import RATE, Bounds

CHECK = "check"
"""The rater of exact checks."""


class ScoreType(NamedTuple):
    """What a scorer declares about one of its scores. Figures, forms and exports all follow from this."""

    kind: Literal["scale", "yes_no", "probability", "label"] = "yes_no"
    bounds: Bounds = RATE
    higher_is_better: bool | None = False
    """None where neither direction is better."""
    fails_at: float | None = 1.0
    """This value, or a worse one, fails the turn. None for a score that is only measured."""
    description: str = ""

    def fails(self, value: float) -> bool:
        if self.fails_at is None:
            return False
        return value <= self.fails_at if self.higher_is_better else value >= self.fails_at

    def worst(self, values: Sequence[float]) -> float:
        """What stands for a whole dialogue: its worst turn or, for yes and no, whether any turn is a yes."""
        return min(values) if self.higher_is_better and self.kind == "scale" else max(values)

    def badness(self, value: float) -> float:
        """From 0 for the best value to 1 for the worst."""
        share = (value - self.bounds[0]) / (self.bounds[1] - self.bounds[0])
        return 1 - share if self.higher_is_better else share


ScoreTypes = Mapping[str, ScoreType]


def has_failed(values: Mapping[str, Value], types: ScoreTypes) -> bool | None:
    """Whether any of these scores fails. None if none does but one that could is missing, or if none can fail."""
    answer = None
    is_open = False
    for name, score_type in types.items():
        if score_type.fails_at is not None and name in values:
            value = values[name]
            if not isinstance(value, float):
                is_open = True
            elif score_type.fails(value):
                return True
            else:
                answer = False
    return None if is_open else answer


class TurnInContext(NamedTuple):
    """A turn to score, with what led up to it."""

    before: Sequence[Message]
    """The conversation up to and including the user's message of this turn."""
    turn: Turn
    sample_key: SampleKey
    state_before: Any = None
    """The environment's, before the turn."""

    @property
    def conversation(self) -> list[Message]:
        return [*self.before, *self.turn.response]

    def in_full(self) -> "TurnInContext":
        """For exact checks: with the citations and opening calls, which would change the keys of a judge's calls."""
        turn = self.turn
        if not (turn.beside or turn.opening_calls):
            return self
        shown = structs.replace(turn, reply="\n\n".join([turn.reply, *turn.beside]), messages=turn.response)
        return self._replace(before=[*turn.opening_calls, *self.before], turn=shown)


class Scorer(ABC):
    rater: str
    """Who the scores are from, in scores.jsonl."""
    allows_for_unseen = False
    """Whether its scores already allow for a part of the turn that was not read. If not, the stage sees to that."""

    @abstractmethod
    def declares(self, turn: Turn) -> ScoreTypes:
        """The scores that this turn gets. With none, the scorer is not asked about it."""

    @abstractmethod
    async def score(self, subject: TurnInContext) -> Score:
        """Score one turn, without sight of later ones. A failure to measure is a value of None, not an exception."""

    async def score_together(self, dialogue: Sequence[TurnInContext], wanted: Sequence[TurnInContext]) -> list[Score]:
        """Score the wanted turns of a finished dialogue. A scorer that can do so in one call overrides this."""
        return await asyncio.gather(*map(self.score, wanted))

    def unscored(self, turn: Turn, reason: str) -> Score:
        return Score(self.rater, dict.fromkeys(self.declares(turn)), reason)


class Checker(Scorer):
    """A scorer that is a program. It calls no model, so it is run at once and costs nothing."""

    rater = CHECK

    @abstractmethod
    def check(self, subject: TurnInContext) -> Score:
        """Score one turn that has a response."""

    async def score(self, subject: TurnInContext) -> Score:
        return self.check(subject)
