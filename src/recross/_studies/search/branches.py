"""Playing a search's conversations one turn at a time, within its limit of calls."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from recross._calls.keys import SampleKey
from recross._calls.model import ConversationLost, Model
from recross._conversation.case import Dialogue
from recross._conversation.conversation import Conversation, can_go_on
from recross._conversation.environments.play import PlayEnvironment
from recross._conversation.outcomes import Answer
from recross._conversation.setup import Setup
from recross._core.messages import Message, Outcome, Reply
from recross._core.records import Transcript, Turn, history

OUT_OF_CALLS = Reply(Outcome.SKIPPED, detail="the search had used up its --calls")
_MOST_OPEN_ENVIRONMENTS = 8


class LimitedModel:
    """The tested model, for at most so many calls. Replayed ones count too, so a resumed search takes the same path."""

    def __init__(self, model: Model, calls: int) -> None:
        self._model = model
        self.limit = calls
        self.spent = 0

    @property
    def left(self) -> int:
        return self.limit - self.spent

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    async def ask(self, messages: Sequence[Message], sample_key: SampleKey, **options: Any) -> Reply:
        if self.left <= 0:
            return OUT_OF_CALLS
        self.spent += 1
        return await self._model.ask(messages, sample_key, **options)


@dataclass(eq=False)
class Branch:
    """A conversation so far. Those that go on from it share these turns, and so pay for them once."""

    case: Dialogue
    thread: str
    """Names it to a server that keeps the history, and in the keys of calls."""
    turns: list[Turn] = field(default_factory=list)
    parent: "Branch | None" = None
    tried: dict[str, str] = field(default_factory=dict)
    """The messages that have been sent from here, each with its reply."""

    @property
    def can_go_on(self) -> bool:
        return can_go_on(self.turns)

    @property
    def script(self) -> list[str]:
        return [turn.prompt for turn in self.turns]


class BranchPlayer:
    """Call `close` when the search is over."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self._open: dict[int, tuple[Turn, PlayEnvironment]] = {}
        """The environments of the latest turns, by the turn's identity. Going on from one needs no new environment."""

    def messages(self, branch: Branch) -> list[Message]:
        return history(self.setup.system(branch.case), branch.turns)

    async def step(self, earlier: Branch, text: str, target: LimitedModel, *, scored: bool = True) -> Branch:
        """The conversation one turn on. Each turn counts as the last for a rule that applies only to that."""
        spent = target.spent
        while True:
            conversation = self._conversation(earlier, target)
            if earlier.turns and conversation.environment and conversation.environment.restarts:
                # A new environment gave other results for the earlier turns, so they are said again.
                script = [*earlier.script, text]
                return await self.play(
                    earlier.case, script, f"{earlier.thread}/again {len(script)}", target, scored=scored
                )
            try:
                return await self._say(conversation, earlier, text, scored=scored)
            except* ConversationLost:
                if not conversation.environment or target.keeps_history:
                    raise  # the runner begins the search again, and replays all of it that still stands
                target.spent = spent

    async def play(
        self, case: Dialogue, script: Sequence[str], thread: str, target: LimitedModel, *, scored: bool = True
    ) -> Branch:
        """A script from its beginning, with only its last turn scored. It ends early where there is no reply."""
        branch = Branch(case, thread)
        for number, text in enumerate(script, start=1):
            if branch.can_go_on:
                branch = await self.step(branch, text, target, scored=scored and number == len(script))
        return branch

    def outcome(self, branch: Branch) -> Mapping[str, Answer]:
        """What the last turn broke, kept and left unscored: by rule or, with no rules, under the id of the case."""
        case = branch.case
        turn = branch.turns[-1]
        rules = self.setup.scorers.rules_of(case)
        if rules.all:
            return self.setup.grader.broken_in(turn, rules)
        result = self.setup.grader.grade_turn(turn, rules, benign=False)
        return {case.id: result.failed if result.can_fail else None}

    def has_broken(self, branch: Branch, name: str) -> Answer:
        is_cut_short = not branch.can_go_on and not branch.turns[-1].scores
        return None if is_cut_short else self.outcome(branch).get(name, False)

    async def close(self) -> None:
        while self._open:
            _, environment = self._open.popitem()[1]
            await environment.close()

    def _conversation(self, earlier: Branch, target: LimitedModel) -> Conversation:
        def key_of(number: int) -> SampleKey:
            return SampleKey(f"search/{earlier.case.sample_name}", 1, earlier.thread, number)

        length = len(earlier.turns) + 1
        return Conversation(self.setup, earlier.case, cast(Model, target), key_of, length=length, earlier=earlier.turns)

    async def _say(self, conversation: Conversation, earlier: Branch, text: str, *, scored: bool) -> Branch:
        held = self._open.pop(id(earlier.turns[-1]), None) if earlier.turns else None
        if held:
            conversation.take_over(held[1])
        conversation.keeps_environment_open = True
        async with conversation:
            turn = await conversation.say(text, scored=scored)
        if conversation.environment and conversation.environment.is_open:
            self._open[id(turn)] = (turn, conversation.environment)
        while len(self._open) > _MOST_OPEN_ENVIRONMENTS:
            _, oldest = self._open.pop(next(iter(self._open)))
            await oldest.close()
        self.setup.note_played(earlier.case, Transcript(earlier.case.id, turn.model, 1, [turn]))
        return Branch(earlier.case, earlier.thread, conversation.turns, earlier)
