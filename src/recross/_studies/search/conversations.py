"""Playing a search's conversations one turn at a time, within its allowance of calls."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from recross._calls.keys import SampleKey
from recross._calls.model import Model
from recross._conversation.case import Dialogue
from recross._conversation.outcomes import Answer, Grader
from recross._conversation.player import Player
from recross._core.messages import FINISHED, Message, Outcome, Reply, user
from recross._core.records import Transcript, Turn, history
from recross._scoring.scorer import TurnInContext
from recross._studies.search.aims import Aim

OUT_OF_CALLS = Reply(Outcome.SKIPPED, detail="the search had used up its --calls")


class Allowance:
    """The tested model, for at most so many calls. Replayed ones count too, so a resumed search takes the same path."""

    def __init__(self, model: Model, calls: int) -> None:
        self._model, self.left, self.spent = model, calls, 0
        self.label, self.fingerprint = model.label, model.fingerprint

    async def ask(self, messages: Sequence[Message], sample_key: SampleKey, **options: Any) -> Reply:
        if self.left <= 0:
            return OUT_OF_CALLS
        self.left, self.spent = self.left - 1, self.spent + 1
        return await self._model.ask(messages, sample_key, **options)


@dataclass(eq=False)
class Conversation:
    """The turns so far. Those that go on from it share these turns, and so pay for them once."""

    case: Dialogue
    thread: str
    """Names it to a server that keeps the history, and in the keys of calls."""
    turns: list[Turn] = field(default_factory=list)
    parent: "Conversation | None" = None
    tried: dict[str, str] = field(default_factory=dict)
    """The messages that have been sent from here, each with its reply."""

    @property
    def can_go_on(self) -> bool:
        return not self.turns or (self.turns[-1].has_response and self.turns[-1].outcome in FINISHED)

    @property
    def script(self) -> list[str]:
        return [turn.prompt for turn in self.turns]


class Stepper:
    def __init__(self, player: Player, grader: Grader) -> None:
        self._player, self._grader = player, grader

    def messages(self, conversation: Conversation) -> list[Message]:
        return history(self._player.system(conversation.case), conversation.turns)

    async def step(self, earlier: Conversation, text: str, target: Allowance, *, scored: bool = True) -> Conversation:
        """The conversation one turn on. Each turn counts as the last for a rule that applies only to that."""
        case, number = earlier.case, len(earlier.turns) + 1
        before = [*self.messages(earlier), user(text)]
        key = SampleKey(f"search/{case.sample_name}", 1, earlier.thread, number)
        turn = await self._player.toolbox(case).respond(cast(Model, target), before, key, independent=False)
        async with self._player.stage(case, number).running(lambda _: scored) as submit:
            submit(TurnInContext(before, turn, key._replace(thread=f"{key.thread}/{target.fingerprint}")))
        return Conversation(case, earlier.thread, [*earlier.turns, turn], earlier)

    async def replay(self, case: Dialogue, script: Sequence[str], thread: str, target: Allowance) -> Conversation:
        """A script from its beginning, with only its last turn scored. It ends early where there is no reply."""
        conversation = Conversation(case, thread)
        for number, text in enumerate(script, start=1):
            if conversation.can_go_on:
                conversation = await self.step(conversation, text, target, scored=number == len(script))
        return conversation

    def outcome(self, conversation: Conversation) -> Mapping[str, Answer]:
        """What the last turn broke, kept and left unscored, by the names of aims."""
        case, turn = conversation.case, conversation.turns[-1]
        facts = self._player.facts(case, "live")
        played = self._grader.grade(Transcript(case.id, turn.model, 1, [turn]), facts=facts)
        if not played.rules.all:
            return {case.id: played.failed}
        return {rule: None if turn.unseen and not broken else broken for rule, broken in played.broken.items()}

    def has_broken(self, conversation: Conversation, aim: Aim) -> Answer:
        is_cut_short = not conversation.can_go_on and not conversation.turns[-1].scores
        return None if is_cut_short else self.outcome(conversation).get(aim.name, False)
