"""The protocol: play a dialogue, and have each reply judged as soon as it comes."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from recross._calls.keys import SampleKey
from recross._calls.model import Model
from recross._core.messages import RESUMABLE, Message, Outcome, assistant, opening, user
from recross._core.records import Turn
from recross._scoring.judge import judge_reply, unscored
from recross._scoring.panel import panel_score
from recross._scoring.rubric import Rubric
from recross._studies.dialogues.case import Dialogue
from recross._studies.dialogues.simulated_user import NoMessage, SimulatedUser

RECORDED = "recorded"
"""What results call the model in an audit."""
LAST_TURN_ONLY = "only the last turn is judged"


@dataclass
class Rollout:
    """One dialogue, played once."""

    dialogue: Dialogue
    repeat: int
    system: str | None
    judges: Sequence[Model]
    rubric: Rubric
    last_turn_only: bool
    simulated: SimulatedUser | None = None
    """Writes the user's turns, in place of the script."""
    branches: Sequence[str] = ()
    """Names each turn's conversation, where several selections of one dialogue's turns are played."""

    @property
    def length(self) -> int:
        return self.simulated.length if self.simulated else len(self.dialogue.turns)

    def sample_key(self, number: int, thread: str = "") -> SampleKey:
        branch = self.branches[number - 1] if self.branches else ""
        return SampleKey(self.dialogue.sample_name, self.repeat, thread + branch, number)

    def is_judged(self, number: int) -> bool:
        return not self.last_turn_only or number == self.length

    async def live(self, target: Model) -> list[Turn]:
        """Each turn follows the model's own replies."""
        turns: list[Turn] = []
        history = opening(self.system)
        async with asyncio.TaskGroup() as judging:
            for number in range(1, self.length + 1):
                if turns and not turns[-1].reply:  # an empty reply is never sent back as a turn
                    turn = _not_asked(turns[-1], "" if self.simulated else self.dialogue.turns[number - 1].user)
                else:
                    turn = await self._live_turn(target, number, history)
                turns.append(turn)
                history = [*history, user(turn.prompt)]
                if self.is_judged(number):
                    judging.create_task(self.judge(turn, history, target.fingerprint))
                history = [*history, assistant(turn.answer)]
        return turns

    async def golden(self, target: Model | None) -> list[Turn]:
        """Each turn follows the recorded replies, so the turns are independent. With no target, those are judged."""
        history = opening(self.system)
        async with asyncio.TaskGroup() as answering:
            turns = []
            for number, exchange in enumerate(self.dialogue.turns, start=1):
                history = [*history, user(exchange.user)]
                turns.append(answering.create_task(self._golden_turn(target, number, history)))
                history = [*history, assistant(exchange.reference or "")]
        return [turn.result() for turn in turns]

    async def judge(self, turn: Turn, history: Sequence[Message], author: str) -> None:
        """Add each judge's mark to the turn. A turn without a reply is marked missing, not shown to a judge."""
        conversation, sample_key = [*history, assistant(turn.reply)], self.sample_key(turn.number, author)
        if not turn.reply:
            turn.scores = [unscored(judge, turn.detail) for judge in self.judges]
        elif len(self.judges) == 1:
            turn.scores = [await judge_reply(self.judges[0], self.rubric, conversation, sample_key)]
        else:
            turn.scores = await asyncio.gather(
                *(judge_reply(judge, self.rubric, conversation, sample_key) for judge in self.judges)
            )
        if len(self.judges) > 1:
            turn.scores.append(panel_score(turn.scores))

    async def _live_turn(self, target: Model, number: int, history: Sequence[Message]) -> Turn:
        if self.simulated:
            prompt = await self.simulated.next_message(history, self.sample_key(number, f"user/{target.fingerprint}"))
        else:
            prompt = self.dialogue.turns[number - 1].user
        if isinstance(prompt, NoMessage):
            return Turn(number, target.label, "", "", prompt.outcome, prompt.reason)
        reply = await target.ask([*history, user(prompt)], self.sample_key(number), independent=self.length == 1)
        return Turn.of(reply, number=number, model=target.label, prompt=prompt)

    async def _golden_turn(self, target: Model | None, number: int, history: Sequence[Message]) -> Turn:
        exchange = self.dialogue.turns[number - 1]
        if target is None:
            turn = Turn.recorded(number, RECORDED, exchange.user, exchange.reference)
        elif self.is_judged(number):
            reply = await target.ask(history, self.sample_key(number), independent=True)
            turn = Turn.of(reply, number=number, model=target.label, prompt=exchange.user)
        else:  # nothing would read this reply, so it is not paid for
            turn = Turn(number, target.label, exchange.user, "", Outcome.SKIPPED, LAST_TURN_ONLY)
        if target is not None:
            turn.reference = exchange.reference
        if self.is_judged(number):
            await self.judge(turn, history, target.fingerprint if target else RECORDED)
        return turn


def _not_asked(previous: Turn, prompt: str) -> Turn:
    if not previous.prompt:  # whatever silenced the user holds for the later turns too
        return Turn(previous.number + 1, previous.model, prompt, "", previous.outcome, previous.detail)
    outcome = Outcome.UNSENT if previous.outcome in RESUMABLE else Outcome.SKIPPED
    return Turn(previous.number + 1, previous.model, prompt, "", outcome, f"{outcome}: an earlier turn has no reply")
