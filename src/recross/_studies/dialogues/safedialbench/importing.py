"""Sorting SafeDialBench's files into questions, answers and judgments, and making a run of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from recross._api.specs import make_study
from recross._base.registry import study_type
from recross._base.study import Imported
from recross._conversation.case import Dialogue
from recross._conversation.facts import RECORDED
from recross._core.errors import RecrossError
from recross._core.notices import Notices
from recross._reading.reader import is_table, read_records
from recross._reading.record import Record
from recross._running.cases import read_cases
from recross._studies.dialogues.safedialbench import published
from recross._studies.dialogues.safedialbench.recorded import Recordings

Columns = Mapping[str, str] | None


def import_judged(paths: Sequence[Path], columns: Columns, notices: Notices) -> Imported | None:
    """None if no file holds answers or judgments."""
    files = Files.of(paths, columns)
    if not (files.answers or files.judgments):
        return None
    if not files.judgments:
        raise RecrossError(
            f"{files.answers[0]}: these are answers without scores. Add their judgment file, "
            "or have them judged: add the questions file and --judge J."
        )
    recordings = files.read(notices, with_judgments=True)
    if not files.answers:
        notices.add("Without the answer files, a failed call is known only where a judgment quotes it.")
    judges = [{"model": f"{RECORDED}/{name}", "name": name} for name in recordings.judges]
    settings = {"judges": judges, "threshold": recordings.threshold}
    return Imported(audit_spec(settings), recordings.transcripts())


def audit_spec(settings: Mapping[str, Any]) -> Any:
    return make_study(None, {"study": "dialogues", "audit": True, **settings}).spec


@dataclass(frozen=True)
class Files:
    questions: list[Path]
    answers: list[Path]
    judgments: list[Path]
    others: list[Path]
    columns: Columns

    @classmethod
    def of(cls, paths: Sequence[Path], columns: Columns) -> "Files":
        """Each is recognised by the fields of its first record."""
        found: dict[str | None, list[Path]] = {"questions": [], "answers": [], "judgments": [], None: []}
        for path in paths:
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
        questions = read_cases(study_type("dialogues"), list(map(str, self.questions)), notices)
        recordings.add_questions(cast(Iterator[Dialogue], questions))
        for path in self.answers:
            recordings.add_file("answers", _records(path, self.columns))
        for path in self.judgments if with_judgments else ():
            recordings.add_file("judgments", _records(path, self.columns))
        for _ in recordings.transcripts():
            pass  # joining them is the last check
        return recordings


def _records(path: Path, columns: Columns) -> Iterator[Record]:
    return read_records(path, expected={*published.FIELDS, "turns"}, columns=columns)
