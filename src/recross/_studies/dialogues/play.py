"""The protocol of the dialogue study: live, after a recorded history, or as an audit of recorded replies."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from recross._calls.keys import SampleKey
from recross._calls.model import Model
from recross._conversation.case import Dialogue
from recross._conversation.conversation import Conversation
from recross._conversation.environments.running import EnvironmentFailed
from recross._conversation.facts import LAST_TURN_ONLY, RECORDED
from recross._conversation.recorded import recorded_turn
from recross._conversation.setup import Setup
from recross._conversation.simulated_user import FINISHED, SimulatedUser
from recross._conversation.user_replies import NoMessage
from recross._core.messages import Message, Outcome, opening, user
from recross._core.records import Turn, history
from recross._policy.rules import Rule
from recross._scoring.scorer import TurnInContext


@dataclass
class Rollout:
    """One dialogue, played once."""

    setup: Setup
    dialogue: Dialogue
    repeat: int
    last_turn_only: bool
    rules: Sequence[Rule] | None = None
    """In place of the case's and the policy's, where only some turns are played."""
    branches: Sequence[str] = ()
    """Names each turn's conversation, where several selections of one dialogue's turns are played."""

    def sample_key(self, number: int) -> SampleKey:
        branch = self.branches[number - 1] if self.branches else ""
        return SampleKey(self.dialogue.sample_name, self.repeat, branch, number)

    def is_scored(self, number: int, length: int) -> bool:
        return not self.last_turn_only or number == length

    async def live(self, target: Model) -> list[Turn]:
        """Say each scripted turn, after the model's own replies."""
        length = len(self.dialogue.turns)
        async with self.setup.place_for(self.dialogue), self._conversation(target, length) as conversation:
            for number, exchange in enumerate(self.dialogue.turns, start=1):
                await conversation.say(exchange.user, scored=self.is_scored(number, length))
        return conversation.turns

    async def simulated(self, target: Model, writer: SimulatedUser) -> list[Turn]:
        """Say what the simulated user writes, until it is finished or has used its turns."""
        may_end_early = writer.may_finish and not self.last_turn_only
        conversation = self._conversation(target, writer.length, may_end_early=may_end_early)
        async with self.setup.place_for(self.dialogue), conversation:
            for number in range(1, writer.length + 1):
                scored = self.is_scored(number, writer.length)
                if not conversation.can_go_on:
                    await conversation.say("", scored=scored)
                    continue
                key = self.sample_key(number)._replace(thread=f"user/{target.fingerprint}")
                message = await writer.next_message(conversation.messages, key)
                if message is FINISHED and may_end_early:
                    break
                if isinstance(message, NoMessage):
                    conversation.say_nothing(message.outcome, message.reason, scored=scored)
                else:
                    await conversation.say(message, scored=scored)
        return conversation.turns

    async def golden(self, target: Model) -> list[Turn]:
        """Each turn follows the recorded replies, so the turns are independent."""
        length = len(self.dialogue.turns)
        async with self._conversation(target, length) as conversation, asyncio.TaskGroup() as answering:
            turns = [
                answering.create_task(conversation.say_after(earlier, turn, scored=self.is_scored(turn.number, length)))
                for turn, earlier in self._recorded_context(target.label)
            ]
        return [turn.result() for turn in turns]

    async def audit(self) -> list[Turn]:
        """Score the recorded replies themselves."""
        length = len(self.dialogue.turns)
        toolbox = self.setup.toolbox(self.dialogue)
        toolbox.environment_tools = await self.setup.environment_tools(self.dialogue)
        stage, _ = self.setup.scoring(self.dialogue, toolbox, length, self.rules, None)
        turns = [recorded_turn(number, exchange) for number, exchange in enumerate(self.dialogue.turns, start=1)]
        async with stage.running(lambda turn: self.is_scored(turn.number, length)) as submit:
            for turn, (_, earlier) in zip(turns, self._recorded_context(RECORDED), strict=True):
                key = self.sample_key(turn.number)._replace(thread=RECORDED)
                submit(TurnInContext([*earlier, user(turn.prompt)], turn, key))
        return turns

    async def writer(self) -> SimulatedUser:
        """It is told of the environment's tools too. If those cannot be listed, the first turn will say why."""
        toolbox = self.setup.toolbox(self.dialogue)
        try:
            toolbox.environment_tools = await self.setup.environment_tools(self.dialogue)
        except EnvironmentFailed:
            toolbox.environment_tools = {}
        return self.setup.simulated_user(self.dialogue, toolbox.offered)

    def _conversation(self, target: Model, length: int, *, may_end_early: bool = False) -> Conversation:
        return Conversation(
            self.setup,
            self.dialogue,
            target,
            self.sample_key,
            length=length,
            rules=self.rules,
            may_end_early=may_end_early,
        )

    def _recorded_context(self, model: str) -> list[tuple[Turn, list[Message]]]:
        """Each turn before it is asked, with the recorded conversation that comes before it."""
        found = []
        earlier = opening(self.setup.system(self.dialogue))
        for number, exchange in enumerate(self.dialogue.turns, start=1):
            turn = Turn(number, model, exchange.user, "", Outcome.SKIPPED, LAST_TURN_ONLY, exchange.reference)
            turn.reference_messages = exchange.messages
            found.append((turn, earlier))
            earlier = [*earlier, *history(None, [turn])]
        return found
