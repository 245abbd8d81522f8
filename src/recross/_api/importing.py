"""Results recorded elsewhere, as a run of whichever study knows the files."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from recross._api.publish import publish
from recross._api.results import Results
from recross._api.specs import storable
from recross._base.registry import STUDIES, study_type
from recross._base.spec import StudySpec
from recross._core.errors import RecrossError
from recross._core.notices import Notices
from recross._core.records import Transcript
from recross._reading.files import distinct_data_files
from recross._reading.omissions import Omissions
from recross._store.journal import open_journal
from recross._store.stored_run import RunStatus


def import_files(names: Sequence[str], out: Path, columns: Mapping[str, str] | None = None) -> Results:
    """Every file is read and checked before the folder is touched."""
    notices, omissions = Notices(), Omissions()
    paths = distinct_data_files(names, omissions)
    omissions.report(notices)
    for name in STUDIES:
        if found := study_type(name).imported(paths, columns, notices):
            return _record(found.spec.model_copy(update={"data": list(names)}), found.transcripts, notices, out)
    raise RecrossError(f"{paths[0]}: no study knows results of this kind. See `recross import --help`.")


def _record(spec: StudySpec, transcripts: Iterable[Transcript], notices: Notices, out: Path) -> Results:
    positions: dict[str, int] = {}
    with open_journal(out) as journal:
        journal.begin_run(spec.study, storable(spec))
        for part, transcript in enumerate(transcripts):
            journal.add_transcript(positions.setdefault(transcript.case, len(positions)), part, transcript)
        journal.end_run(RunStatus(notices=notices.all()))
        return publish(out)
