"""The studies by name. They are imported on use, so that a run loads only its own."""

from importlib import import_module
from typing import Any

from recross._base.study import Study
from recross._core.errors import RecrossError, unknown
from recross._core.text import fold

AnyStudy = Study[Any, Any]

_STUDIES = {
    "dialogues": "dialogues.study:DialogueStudy",
    "probes": "probes.study:ProbeStudy",
    "debate": "debates.study:DebateStudy",
}
STUDY_NAMES = tuple(_STUDIES)
_OTHER_NAMES = {"dialogue": "dialogues", "probe": "probes", "debates": "debate", "dilemmas": "debate"}


def study_name(given: str) -> str:
    name = _OTHER_NAMES.get(fold(given), fold(given))
    if name not in _STUDIES:
        raise RecrossError(unknown("study", given, _STUDIES))
    return name


def study_type(name: str) -> type[AnyStudy]:
    module, attribute = _STUDIES[study_name(name)].split(":")
    found: type[AnyStudy] = getattr(import_module(f"recross._studies.{module}"), attribute)
    return found
