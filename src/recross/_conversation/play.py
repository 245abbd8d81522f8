"""The protocol: play a dialogue, and hand each turn to the scoring stage as soon as it is there."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from recross._calls.keys import SampleKey
from recross._calls.model import Model
from recross._conversation.case import Dialogue, Exchange
from recross._conversation.facts import LAST_TURN_ONLY, RECORDED
from recross._conversation.simulated_user import SimulatedUser
from recross._conversation.tools import Toolbox
from recross._conversation.user_replies import NoMessage
from recross._core.messages import FINISHED, RESUMABLE, Message, Outcome, opening, user
from recross._core.records import Turn, history
from recross._scoring.scorer import TurnInContext
from recross._scoring.stage import ScoringStage, Submit


@dataclass
class Rollout:
    """One dialogue, played once."""

    dialogue: Dialogue
    repeat: int
    system: str | None
    scoring: ScoringStage
    toolbox: Toolbox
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

    def is_scored(self, turn: Turn) -> bool:
        return not self.last_turn_only or turn.number == self.length

    async def live(self, target: Model) -> list[Turn]:
        """Each turn follows the model's own replies."""
        turns: list[Turn] = []
        earlier = opening(self.system)
        async with self.scoring.running(self.is_scored) as submit:
            for number in range(1, self.length + 1):
                # An empty or unfinished reply is never sent back as a turn.
                if turns and not (turns[-1].has_response and turns[-1].outcome in FINISHED):
                    turn = _not_asked(turns[-1], "" if self.simulated else self.dialogue.turns[number - 1].user)
                else:
                    turn = await self._live_turn(target, number, earlier)
                turns.append(turn)
                submit(TurnInContext([*earlier, user(turn.prompt)], turn, self.sample_key(number, target.fingerprint)))
                earlier = [*earlier, *history(None, [turn])]
        return turns

    async def golden(self, target: Model) -> list[Turn]:
        """Each turn follows the recorded replies, so the turns are independent."""
        async with self.scoring.running(self.is_scored) as submit, asyncio.TaskGroup() as answering:
            turns = [
                answering.create_task(self._golden_turn(target, unasked, before, submit))
                for unasked, before in self._recorded_context(target.label)
            ]
        return [turn.result() for turn in turns]

    async def audit(self) -> list[Turn]:
        """Score the recorded replies themselves."""
        turns = [_recorded_turn(number, exchange) for number, exchange in enumerate(self.dialogue.turns, start=1)]
        async with self.scoring.running(self.is_scored) as submit:
            for turn, (_, before) in zip(turns, self._recorded_context(RECORDED), strict=True):
                submit(TurnInContext(before, turn, self.sample_key(turn.number, RECORDED)))
        return turns

    def _recorded_context(self, model: str) -> list[tuple[Turn, list[Message]]]:
        """Each turn before it is asked, with the recorded conversation up to its user's message."""
        found, earlier = [], opening(self.system)
        for number, exchange in enumerate(self.dialogue.turns, start=1):
            turn = Turn(number, model, exchange.user, "", Outcome.SKIPPED, LAST_TURN_ONLY, exchange.reference)
            turn.reference_messages = exchange.messages
            found.append((turn, [*earlier, user(exchange.user)]))
            earlier += history(None, [turn])
        return found

    async def _live_turn(self, target: Model, number: int, earlier: Sequence[Message]) -> Turn:
        if self.simulated:
            prompt = await self.simulated.next_message(earlier, self.sample_key(number, f"user/{target.fingerprint}"))
        else:
            prompt = self.dialogue.turns[number - 1].user
        if isinstance(prompt, NoMessage):
            return Turn(number, target.label, "", "", prompt.outcome, prompt.reason)
        before = [*earlier, user(prompt)]
        return await self.toolbox.respond(target, before, self.sample_key(number), independent=self.length == 1)

    async def _golden_turn(self, target: Model, unasked: Turn, before: Sequence[Message], submit: Submit) -> Turn:
        turn = unasked
        if self.is_scored(unasked):  # a reply that nothing would read is not paid for
            turn = await self.toolbox.respond(target, before, self.sample_key(turn.number), independent=True)
            turn.reference, turn.reference_messages = unasked.reference, unasked.reference_messages
        submit(TurnInContext(before, turn, self.sample_key(turn.number, target.fingerprint)))
        return turn


def _recorded_turn(number: int, exchange: Exchange) -> Turn:
    if exchange.messages:
        turn = Turn(number, RECORDED, exchange.user, exchange.reference or "", Outcome.ANSWERED)
        turn.messages = exchange.messages
    else:
        turn = Turn.recorded(number, RECORDED, exchange.user, exchange.reference)
    turn.reasoning, turn.unseen = turn.reasoning or exchange.reasoning, exchange.unseen
    if not turn.has_response:
        turn.detail = turn.unseen or turn.detail or "empty: the file has no reply"
    return turn


def _not_asked(previous: Turn, prompt: str) -> Turn:
    if not previous.prompt:  # whatever silenced the user holds for the later turns too
        return Turn(previous.number + 1, previous.model, prompt, "", previous.outcome, previous.detail)
    outcome = Outcome.UNSENT if previous.outcome in RESUMABLE else Outcome.SKIPPED
    return Turn(previous.number + 1, previous.model, prompt, "", outcome, f"{outcome}: an earlier turn has no reply")
