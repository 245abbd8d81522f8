"""Judging answers that were recorded elsewhere. Only the judges are paid."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from recross._base.study import Play
from recross._calls.keys import SampleKey
from recross._calls.roles import ModelRoles
from recross._conversation.case import Dialogue
from recross._conversation.facts import LAST_TURN_ONLY, RECORDED, facts_of
from recross._conversation.spec import DialogueSpec
from recross._core.errors import RecrossError
from recross._core.notices import Notices
from recross._core.records import Transcript
from recross._reading.files import distinct_data_files
from recross._studies.dialogues.safedialbench.importing import Columns, Files, audit_spec
from recross._studies.dialogues.safedialbench.recorded import Recordings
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
        for case in cases:
            self.setup.check(case)

    def plays(self, case: Dialogue, lane: Any, roles: ModelRoles) -> Iterator[Play]:
        return (partial(self._judged, case, each) for each in self._recordings.transcripts_of(case.id, lane))

    async def _judged(self, case: Dialogue, transcript: Transcript) -> Transcript:
        stage, _ = self.setup.scoring(case, self.setup.toolbox(case), len(case.turns), None, None)
        await stage.score_transcript(
            transcript.system,
            transcript.turns,
            partial(SampleKey, case.sample_name, transcript.repeat, f"{RECORDED}/{transcript.model}"),
            lambda turn: turn.detail != LAST_TURN_ONLY,
        )
        facts = facts_of(transcript)
        facts.rubric = self.setup.facts(case, facts.history).rubric
        facts.rules = case.rules
        transcript.facts = facts.stored()
        return transcript


def rejudging(names: Sequence[str], settings: Mapping[str, Any], columns: Columns = None) -> Rejudging:
    """The study in which the judges of `settings` score the answers in these files."""
    files, notices = Files.of(distinct_data_files(names), columns), Notices()
    if not (files.answers and files.questions):
        absent = "the questions that they answer" if files.answers else "SafeDialBench answer files"
        raise RecrossError(f"--judge scores recorded answers, and needs {absent} among the files.")
    if files.judgments:
        notices.add("With --judge, the recorded judgments are left out.")
    recordings = files.read(notices, with_judgments=False)
    return Rejudging(audit_spec({"data": list(map(str, files.questions)), **settings}), recordings)
