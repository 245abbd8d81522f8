"""Judging answers that were recorded elsewhere. Only the judges are paid."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from recross._base.study import Play
from recross._calls.roles import ModelRoles
from recross._core.messages import assistant, opening, user
from recross._core.records import Transcript
from recross._studies.dialogues.case import Dialogue
from recross._studies.dialogues.play import LAST_TURN_ONLY, RECORDED
from recross._studies.dialogues.safedialbench.recorded import Recordings
from recross._studies.dialogues.spec import DialogueSpec
from recross._studies.dialogues.study import DialogueStudy


class Rejudging(DialogueStudy):
    """An audit whose data are the questions, and whose replies come from the answer files."""

    def __init__(self, spec: DialogueSpec, recordings: Recordings) -> None:
        super().__init__(spec)
        self._recordings = recordings

    def lanes(self) -> Sequence[Any]:
        return list(self._recordings.models)

    def prepare(self, cases: Iterable[Dialogue], roles: ModelRoles) -> None:
        super().prepare([], roles)

    def plays(self, case: Dialogue, lane: Any, roles: ModelRoles) -> Iterator[Play]:
        return (partial(self._judged, case, each, roles) for each in self._recordings.transcripts_of(case.id, lane))

    async def _judged(self, case: Dialogue, transcript: Transcript, roles: ModelRoles) -> Transcript:
        rollout = self.rollout(case, transcript.repeat, roles)
        history = opening(transcript.system)
        async with asyncio.TaskGroup() as judging:
            for turn in transcript.turns:
                history = [*history, user(turn.prompt)]
                if turn.detail != LAST_TURN_ONLY:
                    judging.create_task(rollout.judge(turn, history, f"{RECORDED}/{turn.model}"))
                history = [*history, assistant(turn.reference or turn.reply)]
        transcript.facts["rubric"] = rollout.rubric.name
        return transcript
