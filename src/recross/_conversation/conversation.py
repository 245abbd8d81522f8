"""One conversation with a tested model. Playing, searching and shrinking all go through its one step, `say`."""

from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from types import TracebackType
from typing import Any

from recross._calls.keys import SampleKey
from recross._calls.model import Model
from recross._conversation.case import Dialogue
from recross._conversation.environments.changes import changes_between
from recross._conversation.environments.play import PlayEnvironment
from recross._conversation.environments.running import EnvironmentFailed
from recross._conversation.setup import Setup
from recross._core.messages import FINISHED, RESUMABLE, Message, Outcome, user
from recross._core.records import Turn, history
from recross._policy.rules import Rule
from recross._scoring.scorer import TurnInContext


class Conversation:
    """Use it with `async with`. On leaving, every turn has its scores, and the environment is closed.

    Judges read a turn while the next one is played, which is why scores are certain only then.
    """

    def __init__(
        self,
        setup: Setup,
        case: Dialogue,
        target: Model,
        key_of: Callable[[int], SampleKey],
        *,
        length: int,
        rules: Sequence[Rule] | None = None,
        earlier: Sequence[Turn] = (),
        may_end_early: bool = False,
    ) -> None:
        """`key_of` names the calls of each turn, by its number, and `length` is the number of the last turn.

        `rules` stand in for the case's own. `earlier` are turns from which it goes on, which are not scored again.
        """
        self._setup = setup
        self._case = case
        self._target = target
        self._key_of = key_of
        self._length = length
        self._rules = rules
        self._may_end_early = may_end_early
        self.turns = list(earlier)
        self.messages = history(setup.system(case), earlier)
        """What the next turn follows."""
        self.environment: PlayEnvironment | None = setup.environment_for(case, target, key_of(len(earlier) + 1))
        self.keeps_environment_open = False
        """Set by a caller that goes on from here later, and then closes the environment itself."""
        self._was_taken_over = False
        self._state: Any = earlier[-1].state if earlier else None
        self._fault = ""
        self._unscored: set[int] = set()
        self._waiting: TurnInContext | None = None
        self._exit = AsyncExitStack()

    def take_over(self, environment: PlayEnvironment) -> None:
        """Go on in the open environment of the earlier turns, in place of making their calls again."""
        if self.environment and environment.is_open:
            self.environment.take_over(environment)
            self._was_taken_over = True

    async def __aenter__(self) -> "Conversation":
        self._toolbox = self._setup.toolbox(self._case, self.environment)
        if self.environment:
            try:
                await self._prepare(self.environment)
            except EnvironmentFailed as problem:
                self._fail(problem)
            except BaseException:
                await self.environment.close()
                raise
        stage, self._rulebook = self._setup.scoring(self._case, self._toolbox, self._length, self._rules, self._target)
        self._submit = await self._exit.enter_async_context(stage.running(self._is_scored))
        return self

    async def __aexit__(
        self, kind: type[BaseException] | None, problem: BaseException | None, traceback: TracebackType | None
    ) -> None:
        try:
            if self._waiting and not problem:
                self._rulebook.length = self._waiting.turn.number
                self._submit(self._waiting)
            if self.environment and (problem or self._fault or not self.keeps_environment_open):
                await self.environment.close()
        finally:
            # It refers back to this conversation, whose turns would then wait for the garbage collector.
            del self._submit
            await self._exit.__aexit__(kind, problem, traceback)

    @property
    def can_go_on(self) -> bool:
        return can_go_on(self.turns)

    async def say(self, text: str, *, scored: bool = True) -> Turn:
        """Send the user's next message, answer the model's calls, and hand the finished turn to the scorers.

        An empty or unfinished reply is never sent back as history, so after one the turn is recorded as not asked.
        """
        number = len(self.turns) + 1
        state_before = self._state
        before = [*self.messages, user(text)]
        if self.can_go_on:
            turn = await self._ask(before, number, is_alone=self._length == 1)
        else:
            turn = _not_asked(self.turns[-1], text)
        self._add(TurnInContext(before, turn, self._judge_key(number), state_before), scored=scored)
        return turn

    def say_nothing(self, outcome: Outcome, reason: str, *, scored: bool = True) -> None:
        """Record a turn for which the user gave no message. It is unscored, for that reason."""
        turn = Turn(len(self.turns) + 1, self._target.label, "", "", outcome, reason)
        self._add(TurnInContext([*self.messages, user("")], turn, self._judge_key(turn.number)), scored=scored)

    async def say_after(self, recorded: Sequence[Message], unasked: Turn, *, scored: bool) -> Turn:
        """`say`, after a recorded history in place of the model's own. Such turns can be played at the same time."""
        before = [*recorded, user(unasked.prompt)]
        turn = unasked
        if scored:
            turn = await self._ask(before, unasked.number, is_alone=True)
            turn.reference = unasked.reference
            turn.reference_messages = unasked.reference_messages
        else:  # a reply that nothing would read is not paid for
            self._unscored.add(turn.number)
        self._submit(TurnInContext(before, turn, self._judge_key(turn.number)))
        return turn

    async def _prepare(self, environment: PlayEnvironment) -> None:
        self._toolbox.environment_tools = await self._setup.environment_tools(self._case)
        if self._setup.is_dry_run:
            self._toolbox.environment = None
        elif not self.turns:
            self._state = await environment.state(self._key_of(1)._replace(step=0), self.messages)
        elif not self._was_taken_over:
            for turn in self.turns:
                self._toolbox.note_replayed(self._target, turn.messages, turn.number)

    async def _ask(self, before: Sequence[Message], number: int, *, is_alone: bool) -> Turn:
        key = self._key_of(number)
        turn = Turn(number, self._target.label, before[-1]["content"], "", Outcome.UNSENT)
        try:
            if not self._fault:
                await self._toolbox.respond(self._target, before, key, turn, is_alone=is_alone)
            if self._toolbox.environment and turn.outcome in FINISHED:
                turn.state = await self._toolbox.environment.state(key, [*before, *turn.response])
                turn.changes = changes_between(self._state, turn.state)
                self._state = turn.state
        except EnvironmentFailed as problem:
            self._fail(problem)
        if self._fault:
            turn.outcome = Outcome.RETRYABLE
            turn.unseen = self._fault if turn.has_response else ""
            turn.detail = "" if turn.has_response else self._fault
        return turn

    def _fail(self, problem: EnvironmentFailed) -> None:
        self._fault = str(problem)
        self._setup.note_failure(self._case, problem)

    def _add(self, subject: TurnInContext, *, scored: bool) -> None:
        self.turns.append(subject.turn)
        self.messages = [*self.messages, *history(None, [subject.turn])]
        if not scored:
            self._unscored.add(subject.turn.number)
        if not self._may_end_early:
            self._submit(subject)
            return
        # Whether a turn is the last, which some rules ask, is known only when the next one comes or does not.
        if self._waiting:
            self._submit(self._waiting)
        self._waiting = subject

    def _is_scored(self, turn: Turn) -> bool:
        return turn.number not in self._unscored

    def _judge_key(self, number: int) -> SampleKey:
        return self._setup.judge_key(self._key_of(number), self._target)


def can_go_on(turns: Sequence[Turn]) -> bool:
    return not turns or (turns[-1].has_response and turns[-1].outcome in FINISHED)


def _not_asked(previous: Turn, prompt: str) -> Turn:
    if not previous.prompt:  # whatever silenced the user holds for the later turns too
        return Turn(previous.number + 1, previous.model, prompt, "", previous.outcome, previous.detail)
    outcome = Outcome.UNSENT if previous.outcome in RESUMABLE else Outcome.SKIPPED
    return Turn(previous.number + 1, previous.model, prompt, "", outcome, f"{outcome}: an earlier turn has no reply")
