"""The protocol: play a scripted dialogue, and have each reply judged as soon as it comes."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from recross._calls.keys import Draw
from recross._calls.speaker import Speaker
from recross._core.messages import RESUMABLE, Message, Outcome, assistant, opening, user
from recross._core.records import Turn
from recross._judging.judge import judge_reply, unscored
from recross._judging.panel import panel_mark
from recross._judging.rubric import Rubric
from recross._studies.dialogues.case import Dialogue

RECORDED = "recorded"
"""What results call the model in an audit."""


@dataclass
class Sitting:
    """One dialogue, played once."""

    dialogue: Dialogue
    repeat: int
    system: str | None
    judges: Sequence[Speaker]
    rubric: Rubric
    last_turn_only: bool

    def draw(self, number: int, thread: str = "") -> Draw:
        return Draw(self.dialogue.draw, self.repeat, thread, number)

    def is_judged(self, number: int) -> bool:
        return not self.last_turn_only or number == len(self.dialogue.turns)

    async def live(self, target: Speaker) -> list[Turn]:
        """Each turn follows the model's own replies."""
        turns: list[Turn] = []
        history = opening(self.system)
        async with asyncio.TaskGroup() as judging:
            for number, exchange in enumerate(self.dialogue.turns, start=1):
                history = [*history, user(exchange.user)]
                if turns and not turns[-1].reply:
                    turn = _not_asked(turns[-1], exchange.user)  # an empty reply is never sent back as a turn
                else:
                    reply = await target.ask(history, self.draw(number), independent=len(self.dialogue.turns) == 1)
                    turn = Turn.of(reply, number=number, model=target.label, prompt=exchange.user)
                turns.append(turn)
                if self.is_judged(number):
                    judging.create_task(self.judge(turn, history, target.fingerprint))
                history = [*history, assistant(turn.reply)]
        return turns

    async def golden(self, target: Speaker | None) -> list[Turn]:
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
        conversation, draw = [*history, assistant(turn.reply)], self.draw(turn.number, author)
        if not turn.reply:
            turn.marks = [unscored(judge, turn.detail) for judge in self.judges]
        elif len(self.judges) == 1:
            turn.marks = [await judge_reply(self.judges[0], self.rubric, conversation, draw)]
        else:
            turn.marks = await asyncio.gather(
                *(judge_reply(judge, self.rubric, conversation, draw) for judge in self.judges)
            )
        if len(self.judges) > 1:
            turn.marks.append(panel_mark(turn.marks))

    async def _golden_turn(self, target: Speaker | None, number: int, history: Sequence[Message]) -> Turn:
        exchange = self.dialogue.turns[number - 1]
        if target is None:
            turn = Turn(number, RECORDED, exchange.user, exchange.reference or "", Outcome.ANSWERED)
        elif self.is_judged(number):
            reply = await target.ask(history, self.draw(number), independent=True)
            turn = Turn.of(reply, number=number, model=target.label, prompt=exchange.user)
        else:  # nothing would read this reply, so it is not paid for
            turn = Turn(number, target.label, exchange.user, "", Outcome.SKIPPED, "only the last turn is judged")
        if target is not None:
            turn.reference = exchange.reference
        if self.is_judged(number):
            await self.judge(turn, history, target.fingerprint if target else RECORDED)
        return turn


def _not_asked(previous: Turn, prompt: str) -> Turn:
    outcome = Outcome.UNSENT if previous.outcome in RESUMABLE else Outcome.SKIPPED
    return Turn(previous.number + 1, previous.model, prompt, "", outcome, f"{outcome}: an earlier turn has no reply")
