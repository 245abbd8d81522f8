"""Results recorded elsewhere, as a run."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from recross._api.publish import publish
from recross._api.results import Results
from recross._api.specs import storable
from recross._core.records import Transcript
from recross._reading.files import data_files
from recross._store.journal import open_journal
from recross._store.stored_run import Ending
from recross._studies.debates.recorded import read_debates
from recross._studies.debates.spec import DebateSpec
from recross._studies.spec import StudySpec


def import_files(names: Sequence[str], out: Path, columns: Mapping[str, str] | None = None) -> Results:
    """Every file is read and checked before the folder is touched."""
    paths = list({path.resolve(): path for name in names for path in data_files(name)}.values())
    spec = DebateSpec.model_validate({"data": list(names), "recorded": True})
    return _record(spec, list(read_debates(paths, columns)), out)


def _record(spec: StudySpec, transcripts: Sequence[Transcript], out: Path) -> Results:
    positions: dict[str, int] = {}
    with open_journal(out) as journal:
        journal.begin_run(spec.study, storable(spec))
        for part, transcript in enumerate(transcripts):
            journal.add_transcript(positions.setdefault(transcript.case, len(positions)), part, transcript)
        journal.end_run(Ending())
        return publish(out)
