"""Playing every case of a study, a bounded number at a time."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack
from dataclasses import dataclass

from recross._base.study import AnyStudy, Play
from recross._calls.model import to_the_end
from recross._calls.roles import TESTED, CallOptions, ModelRoles
from recross._core.errors import RecrossError, require_extra
from recross._core.notices import Notices
from recross._core.records import Transcript
from recross._running.cases import CaseSet
from recross._running.follow_up import status_after_follow_up
from recross._store.database import StorageError
from recross._store.journal import Journal
from recross._store.stored_run import RunStatus

_PARTS_PER_LANE = 1_000_000
# More plays than calls in flight, so that a model stays busy while some plays wait for their judge.
_PLAYS_PER_CALL = 3
_MOST_CREDIT = 0.95  # for cases that have not ended
_PLAYS_WHEN_BATCHING = 10_000


@dataclass
class _CaseInPlay:
    """One case in one lane."""

    position: int
    lane: int
    plays_left: int


class Run:
    """A study that is ready to play. Making one checks all that can be checked without a call."""

    def __init__(self, study: AnyStudy, *, dry_run: bool = False) -> None:
        spec = study.spec
        if spec.executor == "ray":
            require_extra("ray", "ray", needed_for="--executor ray")
        self.study, self.notices = study, Notices()
        self.cases = CaseSet(type(study), spec, self.notices)
        options = CallOptions(spec.seed, spec.concurrency, spec.budget, spec.batch, dry_run)
        self.roles = ModelRoles(study.roles(), options, self.notices)
        study.prepare(self.cases, self.roles)
        self.done, self.total = 0, len(self.cases) * len(study.lanes())
        self.started = 0
        """Like `done`, it counts a case once for each lane."""
        self.turns_started = 0
        """The replies that those will take, roughly: tools add to them, and an early end takes away."""
        self.cases_played = 0
        self.on_transcript: Callable[[Transcript], None] | None = None
        self.has_enough: Callable[[], bool] | None = None
        """If set, cases are played in waves, and this is asked after each whether to stop."""
        self.storage_fault: StorageError | None = None

    def share_done(self) -> float:
        """For the progress bar. Cases are played side by side, so on a slow model none ends for a long time."""
        replies = sum(usage.live + usage.replayed for usage in self.roles.usages() if usage.role == TESTED)
        under_way = self.started * min(_MOST_CREDIT, replies / max(1, self.turns_started))
        return max(self.done, under_way) / max(1, self.total)

    async def play(self, journal: Journal) -> RunStatus:
        try:
            status = await self._play_waves(journal)
        except* RecrossError as problems:
            problem: BaseException = problems
            while isinstance(problem, BaseExceptionGroup):
                problem = problem.exceptions[0]
            raise problem from None
        if self.storage_fault:
            raise self.storage_fault
        revise = None if self.roles.options.dry_run else self.study.revision()
        if revise:
            journal.revise_transcripts(revise)
        status.notices = self.notices.all()
        return status

    async def _play_waves(self, journal: Journal) -> RunStatus:
        async with AsyncExitStack() as cleanup:
            if self.study.spec.executor == "ray" and not self.roles.options.dry_run:
                from recross._running.ray_executor import RayCluster

                self.roles.open(journal, cleanup.enter_context(RayCluster(self.study.spec.workers)).relocate)
            else:
                self.roles.open(journal)
            cleanup.push_async_callback(self.roles.close)
            for wave in self.cases.waves() if self.has_enough else [range(len(self.cases))]:
                async with asyncio.TaskGroup() as lanes:
                    for number in range(len(self.study.lanes())):
                        lanes.create_task(self._play_lane(number, wave, journal))
                self.cases_played = wave.stop
                if self.roles.control.stopped or (self.has_enough and self.has_enough()):
                    break
            return await status_after_follow_up(self.study, self.roles)

    def _plays_at_once(self) -> int:
        spec = self.study.spec
        if spec.batch and not self.roles.options.dry_run:
            return _PLAYS_WHEN_BATCHING
        calls = max((model.concurrency or spec.concurrency for _, model in self.study.roles()), default=1)
        # An in-process model keeps a cache for every open conversation.
        return int(calls * (1 if any(model.in_process for model in spec.models) else _PLAYS_PER_CALL))

    def _plays(self, lane: int, wave: range) -> Iterator[tuple[_CaseInPlay, int, Play]]:
        player = self.study.lanes()[lane]
        for position, case in self.cases.in_playing_order(wave):
            if self.storage_fault:
                return
            plays = list(self.study.plays(case, player, self.roles))
            self.started += 1
            self.turns_started += len(plays) * case.counts().get("turns", 1)
            if not plays:
                self.done += 1
            in_play = _CaseInPlay(position, lane, len(plays))
            yield from ((in_play, part, play) for part, play in enumerate(plays))

    async def _play_lane(self, lane: int, wave: range, journal: Journal) -> None:
        places = asyncio.Semaphore(self._plays_at_once())
        async with asyncio.TaskGroup() as tasks:
            for in_play, part, play in self._plays(lane, wave):
                await places.acquire()
                task = tasks.create_task(self._play_one(in_play, part, play, journal))
                task.add_done_callback(lambda _: places.release())

    async def _play_one(self, case: _CaseInPlay, part: int, play: Play, journal: Journal) -> None:
        played = await to_the_end(play)
        case.plays_left -= 1
        self.done += not case.plays_left
        if not self.roles.options.dry_run:
            for place, transcript in enumerate(played if isinstance(played, list) else [played], start=part):
                self._store(case, place, transcript, journal)

    def _store(self, case: _CaseInPlay, part: int, transcript: Transcript, journal: Journal) -> None:
        try:
            journal.add_transcript(case.position, case.lane * _PARTS_PER_LANE + part, transcript)
        except StorageError as problem:
            self.roles.control.stop(str(problem))
            self.storage_fault = problem
        if self.on_transcript:
            self.on_transcript(transcript)
