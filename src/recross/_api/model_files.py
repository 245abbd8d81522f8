"""A model that is described in a YAML file, so that a study's command can take an endpoint with all its settings."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from recross._core.errors import RecrossError
from recross._core.models import ModelSpec
from recross._core.validation import validated

_MODEL_KEYS = ("models", "judges", "user")


def with_model_files_read(settings: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """The settings with each such file's content in place of its path, which is relative to `folder`."""
    return {key: _resolved(value, folder) if key in _MODEL_KEYS else value for key, value in settings.items()}


def _resolved(given: Any, folder: Path) -> Any:
    if isinstance(given, list):
        return [_resolved(each, folder) for each in given]
    is_a_file = isinstance(given, str) and given.lower().endswith((".yaml", ".yml"))
    return _read(folder / Path(given).expanduser()) if is_a_file else given


def _read(path: Path) -> dict[str, Any]:
    from recross._reading.yaml_document import yaml_documents

    documents = yaml_documents(path)
    if len(documents) != 1 or not isinstance(model := documents[0].value, dict):
        raise RecrossError(f"{path}: a model's file is one YAML mapping, with `model: provider/name` and its settings.")
    validated(ModelSpec, model, lambda place: f"{path}:{documents[0].line_of(place)}")
    return model
