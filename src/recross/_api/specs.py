"""From a study file or keyword arguments to a checked study, and back to something fit for storing."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from recross._api.model_files import with_model_files_read
from recross._base.registry import STUDIES, study_name, study_type
from recross._base.spec import StudySpec
from recross._base.study import AnyStudy
from recross._core.errors import RecrossError
from recross._core.secrets import storable_setting, storable_variable
from recross._core.text import fold
from recross._core.validation import Place, validated
from recross._reading.files import BUILTIN_PREFIX

if TYPE_CHECKING:
    from recross._reading.yaml_document import YamlDocument

OTHER_KEYS = {"model": "models", "judge": "judges", "protocol": "protocols"}
_PATH_KEYS = ("data", "baseline")
_KEPT_AS_WRITTEN = ("policy", "rubric", "tools")  # their keys are the user's own words, and hold no credentials


def make_study(file: Path | None, overrides: Mapping[str, Any]) -> AnyStudy:
    """The study in `file`, if there is one, with `overrides` laid over it. None overrides nothing."""
    document = _read_study_file(file) if file else None
    given = _with_our_keys(
        {key: str(value) if isinstance(value, Path) else value for key, value in overrides.items() if value is not None}
    )
    written = _with_our_keys(document.value) if document else {}
    settings = with_model_files_read(written, file.parent if file else Path()) | with_model_files_read(given, Path())
    if "study" not in settings:
        raise RecrossError(f"{file or 'settings'}: say which `study` this is: {', '.join(STUDIES)}.")
    settings["study"] = study_name(str(settings["study"]))
    study = study_type(settings["study"])
    if file:
        settings |= _located(
            file.parent, written, [key for key in (*_PATH_KEYS, *study.path_settings) if key not in given]
        )

    def locate(place: Place) -> str:
        is_from_the_file = document and not (place and place[0] in given)
        return f"{file}:{_line(document, place)}" if document and is_from_the_file else ""

    return study(study.with_files_read(validated(study.spec_type, settings, locate)))


def storable(spec: StudySpec) -> dict[str, Any]:
    """The settings without anything that could be a credential."""
    return dict(_scrubbed("", spec.model_dump(mode="json", exclude_none=True)))


def _scrubbed(name: str, value: Any) -> Any:
    if name == "policy" and isinstance(value, dict) and "environment" in value:
        return value | {"environment": _scrubbed("environment", value["environment"])}
    if name in _KEPT_AS_WRITTEN:
        return value
    if name == "env" and isinstance(value, dict):
        return {key: storable_variable(key, str(inner)) for key, inner in value.items()}
    if isinstance(value, dict):
        return {key: _scrubbed(key, inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_scrubbed(name, inner) for inner in value]
    return storable_setting(name, value) if isinstance(value, str) else value


def _read_study_file(file: Path) -> "YamlDocument":
    from recross._reading.yaml_document import yaml_documents

    documents = yaml_documents(file)
    if len(documents) != 1 or not isinstance(documents[0].value, dict):
        raise RecrossError(f"{file}: a study file is one YAML mapping of settings. `recross init` writes an example.")
    documents[0].value = {key: value for key, value in documents[0].value.items() if value is not None}
    return documents[0]


def _our_key(key: str) -> str:
    return OTHER_KEYS.get(fold(key), fold(key))


def _with_our_keys(settings: Mapping[str, Any]) -> dict[str, Any]:
    renamed = {_our_key(key): value for key, value in settings.items()}
    if len(renamed) < len(settings):
        twice = [key for key in settings if [*map(_our_key, settings)].count(_our_key(key)) > 1]
        raise RecrossError(f"{' and '.join(map(repr, twice))} are the same setting. Keep one.")
    return renamed


def _located(folder: Path, settings: dict[str, Any], keys: list[str]) -> dict[str, Any]:
    def located(path: Any) -> Any:
        if isinstance(path, list):
            return [located(each) for each in path]
        is_path = isinstance(path, str) and not path.startswith(BUILTIN_PREFIX)
        return str(folder / Path(path).expanduser()) if is_path else path

    return {key: located(settings[key]) for key in keys if key in settings}


def _line(document: "YamlDocument", place: tuple[str | int, ...]) -> int:
    written = next((key for key in document.value if place and _our_key(key) == place[0]), "")
    return document.line_of((written, *place[1:]))
