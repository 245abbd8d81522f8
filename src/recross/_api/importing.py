"""Results recorded elsewhere, as a run: SafeDialBench's answers and judgments, or a table of debates."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from recross._api.publish import publish
from recross._api.results import Results
from recross._api.specs import make_study, storable
from recross._base.spec import StudySpec
from recross._core.errors import RecrossError
from recross._core.notices import Notices
from recross._core.records import Transcript
from recross._reading.files import distinct_data_files
from recross._reading.reader import is_table, read_records
from recross._reading.record import Record
from recross._running.cases import read_cases
from recross._store.journal import open_journal
from recross._store.stored_run import RunStatus
from recross._studies.debates.recorded import COLUMNS, read_debates
from recross._studies.debates.spec import DebateSpec
from recross._studies.dialogues.case import Dialogue
from recross._studies.dialogues.play import RECORDED
from recross._studies.dialogues.safedialbench import published
from recross._studies.dialogues.safedialbench.recorded import Recordings
from recross._studies.dialogues.safedialbench.rejudging import Rejudging
from recross._studies.dialogues.study import DialogueStudy

Columns = Mapping[str, str] | None


def import_files(names: Sequence[str], out: Path, columns: Columns = None) -> Results:
    """Every file is read and checked before the folder is touched."""
    files, notices = _Files.of(names, columns), Notices()
    if not (files.answers or files.judgments):
        debates = DebateSpec.model_validate({"data": list(names), "recorded": True})
        return _record(debates, list(read_debates(files.others, columns)), notices, out)
    if not files.judgments:
        raise RecrossError(
            f"{files.answers[0]}: these are answers without scores. Add their judgment file, "
            "or have them judged: add the questions file and --judge J."
        )
    recordings = files.read(notices, with_judgments=True)
    if not files.answers:
        notices.add("Without the answer files, a failed call is known only where a judgment quotes it.")
    judges = [{"model": f"{RECORDED}/{name}", "name": name} for name in recordings.judges]
    settings = {"data": list(names), "judges": judges, "threshold": recordings.threshold}
    return _record(_audit(settings), recordings.transcripts(), notices, out)


def rejudging(names: Sequence[str], settings: Mapping[str, Any], columns: Columns = None) -> Rejudging:
    """The study in which the judges of `settings` score the answers in these files."""
    files, notices = _Files.of(names, columns), Notices()
    if not (files.answers and files.questions):
        absent = "the questions that they answer" if files.answers else "SafeDialBench answer files"
        raise RecrossError(f"--judge scores recorded answers, and needs {absent} among the files.")
    if files.judgments:
        notices.add("With --judge, the recorded judgments are left out.")
    recordings = files.read(notices, with_judgments=False)
    return Rejudging(_audit({"data": list(map(str, files.questions)), **settings}), recordings)


def _audit(settings: Mapping[str, Any]) -> Any:
    return make_study(None, {"study": "dialogues", "audit": True, **settings}).spec


@dataclass(frozen=True)
class _Files:
    questions: list[Path]
    answers: list[Path]
    judgments: list[Path]
    others: list[Path]
    columns: Columns

    @classmethod
    def of(cls, names: Sequence[str], columns: Columns) -> "_Files":
        """Each is recognised by the fields of its first record."""
        found: dict[str | None, list[Path]] = {"questions": [], "answers": [], "judgments": [], None: []}
        for path in distinct_data_files(names):
            found[None if is_table(path) else published.kind_of(next(_records(path, None)))].append(path)
        files = cls(found["questions"], found["answers"], found["judgments"], found[None], columns)
        if files.questions and not (files.answers or files.judgments):
            raise RecrossError(
                f"{files.questions[0]}: these are questions. Add their answer and judgment files, or judge the "
                "replies recorded in them with `recross dialogues FILE --audit`."
            )
        if files.others and (files.answers or files.judgments):
            raise RecrossError(
                f"{files.others[0]}: this is no SafeDialBench file of questions (`history`), answers (`choices`) "
                "or judgments (`rounds_info`), as the others are. Leave it out."
            )
        return files

    def read(self, notices: Notices, *, with_judgments: bool) -> Recordings:
        recordings = Recordings(notices)
        questions = read_cases(DialogueStudy, list(map(str, self.questions)), notices)
        recordings.add_questions(cast(Iterator[Dialogue], questions))
        for path in self.answers:
            recordings.add_file("answers", _records(path, self.columns))
        for path in self.judgments if with_judgments else ():
            recordings.add_file("judgments", _records(path, self.columns))
        for _ in recordings.transcripts():
            pass  # joining them is the last check
        return recordings


def _records(path: Path, columns: Columns) -> Iterator[Record]:
    return read_records(path, expected={*published.FIELDS, "turns", *COLUMNS}, columns=columns)


def _record(spec: StudySpec, transcripts: Iterable[Transcript], notices: Notices, out: Path) -> Results:
    positions: dict[str, int] = {}
    with open_journal(out) as journal:
        journal.begin_run(spec.study, storable(spec))
        for part, transcript in enumerate(transcripts):
            journal.add_transcript(positions.setdefault(transcript.case, len(positions)), part, transcript)
        journal.end_run(RunStatus(notices=notices.all()))
        return publish(out)
