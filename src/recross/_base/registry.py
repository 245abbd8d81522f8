"""The studies by name. They are imported on use, so that a run loads only its own."""

from pkgutil import resolve_name

from recross._base.study import AnyStudy
from recross._core.errors import RecrossError, unknown
from recross._core.text import fold

STUDIES = {
    "dialogues": "recross._studies.dialogues.study:DialogueStudy",
    "probes": "recross._studies.probes.study:ProbeStudy",
    "debate": "recross._studies.debates.study:DebateStudy",
    "search": "recross._studies.search.study:SearchStudy",
}
_OTHER_NAMES = {"dialogue": "dialogues", "probe": "probes", "debates": "debate", "dilemmas": "debate"}


def study_name(given: str) -> str:
    name = _OTHER_NAMES.get(fold(given), fold(given))
    if name not in STUDIES:
        raise RecrossError(unknown("study", given, STUDIES))
    return name


def study_type(name: str) -> type[AnyStudy]:
    found: type[AnyStudy] = resolve_name(STUDIES[study_name(name)])
    return found
