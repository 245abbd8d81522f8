"""The environment of one play. Results and states are journalled, so it is opened only when something is new."""

import uuid
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

from recross._calls.keys import SampleKey
from recross._calls.memo import Memo
from recross._calls.model import ConversationLost
from recross._conversation.environments.running import EnvironmentFailed, RunningEnvironment, ToolResult
from recross._conversation.environments.source import EnvironmentSource
from recross._core.messages import Message, Outcome
from recross._store.stored_run import Usage


class StoredCall(NamedTuple):
    turn: int
    name: str
    arguments: dict[str, Any]
    result: ToolResult


class PlayEnvironment:
    """To resume or to go back, it opens a new environment and makes the stored calls again.

    Where one gives another result, as a new random id would, the stored conversation no longer fits from that turn on.
    That turn is noted in the journal and ConversationLost is raised. The next try replays the turns before it, and
    goes on live with new keys. A later replay finds the note, and so takes the same path without opening anything.
    """

    def __init__(
        self, source: EnvironmentSource, vars: Mapping[str, Any], memo: Memo, usage: Usage, play: Sequence[object]
    ) -> None:
        """`play` names this play among all of the folder's."""
        self.source = source
        self._vars = vars
        self._memo = memo
        self._usage = usage
        self._name = [source.identity, dict(vars), *play]
        self._running: RunningEnvironment | None = None
        self._stored_calls: list[StoredCall] = []
        """Those that were replayed, and that no open environment has made yet."""
        self._has_unseen_effects = False
        self._notes = self._name_of_the_notes()
        self.restarts = self._read_restarts()
        """The turn from which the play went on live, for each time that it had to."""

    def restarts_before(self, turn: int) -> int:
        """Part of the keys of that turn."""
        return sum(1 for restart in self.restarts if restart <= max(1, turn))

    def take_over(self, earlier: "PlayEnvironment") -> None:
        """Go on with the environment in which the turns before these were played."""
        self._running, earlier._running = earlier._running, None
        self._stored_calls = list(earlier._stored_calls)
        self._has_unseen_effects = earlier._has_unseen_effects

    @property
    def is_open(self) -> bool:
        return self._running is not None

    def note_replayed(self, calls: Sequence[StoredCall], *, has_unseen_effects: bool = False) -> None:
        """A turn came from the journal. A product that runs elsewhere has effects that no call could bring back."""
        self._stored_calls += calls
        self._has_unseen_effects |= has_unseen_effects

    async def ready(self) -> RunningEnvironment:
        """The open environment, in the state that the conversation has reached. Raises EnvironmentFailed."""
        if self._has_unseen_effects:
            raise self._restart_from(1)
        if self._running is None:
            self._running = await self.source.open(self._vars)
            await self.source.require_the_same_tools(self._running)
        while self._stored_calls:
            stored = self._stored_calls.pop(0)
            again = await self._running.call(stored.name, stored.arguments)
            # A framework may have put its own words in place of an error's.
            if again != stored.result and not (again.is_error and stored.result.is_error):
                raise self._restart_from(stored.turn)
        return self._running

    async def call(self, name: str, arguments: dict[str, Any], key: SampleKey, said: Sequence[Message]) -> ToolResult:
        """`said` is all that led up to the call, so that the same call at another point is made again."""
        memo_key = self._key("call", key, said, name, arguments)
        stored = self._memo.get(memo_key)
        if stored is not None:
            self._usage.replayed += 1
            self._stored_calls.append(StoredCall(key.step, name, arguments, ToolResult(*stored)))
            return ToolResult(*stored)
        running = await self.ready()
        result = await running.call(name, arguments)
        self._memo.put(memo_key, result)
        self._usage.live += 1
        return result

    async def state(self, key: SampleKey, said: Sequence[Message]) -> Any:
        """The state once these messages have been exchanged, or None if the environment has none."""
        memo_key = self._key("state", key, said)
        stored = self._memo.get(memo_key)
        if stored is not None:
            return stored["state"]
        running = await self.ready()
        state = await running.state()
        self._memo.put(memo_key, {"state": state})
        return state

    async def close(self) -> None:
        running, self._running = self._running, None
        if running:
            await running.close()

    def _key(self, kind: str, key: SampleKey, said: Sequence[Message], *more: object) -> bytes:
        content = [
            (each["role"], each["content"], [c["function"] for c in each.get("tool_calls", ())]) for each in said
        ]
        return self._memo.key(kind, self._name, self._notes, key, self.restarts_before(key.step), content, *more)

    def _name_of_the_notes(self) -> str:
        """A fresh run draws a new one, so that it never meets the notes and states of an earlier run."""
        key = self._memo.key("play", self._name)
        name: str | None = self._memo.get(key)
        if name is None:
            name = uuid.uuid4().hex
            self._memo.put(key, name)
        return name

    def _read_restarts(self) -> list[int]:
        restarts = []
        for place in count():
            turn = self._memo.get(self._memo.key("restart", self._notes, place))
            if turn is None:
                break
            restarts.append(turn)
        return restarts

    def _restart_from(self, turn: int) -> Exception:
        key = self._memo.key("restart", self._notes, len(self.restarts))
        self._memo.put(key, turn)
        if self._memo.get(key) is None:  # the next try would meet the same difference, for ever
            return EnvironmentFailed("environment failed: it gave other results, and the journal cannot be written")
        return ConversationLost()


def note_failure(usage: Usage, problem: EnvironmentFailed) -> None:
    """Count it as a failed call, which makes the run resumable."""
    usage.outcomes[Outcome.RETRYABLE.value] = usage.outcomes.get(Outcome.RETRYABLE.value, 0) + 1
    usage.last_fault = str(problem)
