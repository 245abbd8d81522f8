"""Help with writing study files: an example to start from, and a JSON Schema for editors."""

import json
from inspect import getfile
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

from pydantic.json_schema import models_json_schema

from recross._api.specs import OTHER_KEYS
from recross._base.registry import STUDIES, study_type
from recross._compose.policy.prose import read_prose
from recross._core.errors import RecrossError
from recross._store.files import write_text

SCHEMA_FILE = "recross.schema.json"
_EXAMPLE = "example.yaml"
"""Each study's folder has one, and this folder has the part that they share."""


def write_example(path: Path, study: str) -> None:
    """Write a commented study file, and beside it the schema that it points editors to."""
    parts = [Path(module).with_name(_EXAMPLE).read_text("utf-8") for module in (getfile(study_type(study)), __file__)]
    _write_study(path, parts)


class Start(NamedTuple):
    """The files that a study of some prose names. They are still to be composed."""

    policy: Path
    cases: Path
    sentences: int


def write_study_of_prose(path: Path, prose: Path) -> Start:
    sentences = len(read_prose(prose).sentences)
    start = Start(free_name(path, "policy"), free_name(path, "cases"), sentences)
    template = Template(Path(__file__).with_name("example_from_prose.yaml").read_text("utf-8"))
    _write_study(path, [template.substitute(policy=start.policy.name, cases=start.cases.name)])
    return start


def free_name(neighbour: Path, stem: str) -> Path:
    """Beside another file. Compose would refuse to replace a file that it did not write."""
    path = neighbour.with_name(f"{stem}.yaml")
    number = 1
    while path.exists() or path == neighbour:
        number += 1
        path = neighbour.with_name(f"{stem}-{number}.yaml")
    return path


def _write_study(path: Path, parts: list[str]) -> None:
    if path.exists():
        raise RecrossError(f"{path} already exists, and was left as it is. Give another name.")
    write_text(path, "\n".join([f"# yaml-language-server: $schema={SCHEMA_FILE}", *parts]))
    write_text(path.with_name(SCHEMA_FILE), json.dumps(study_schema(), indent=1) + "\n")


def study_schema() -> dict[str, Any]:
    specs = [study_type(name).spec_type for name in STUDIES]
    references, schema = models_json_schema([(spec, "validation") for spec in specs])
    definitions = schema["$defs"]
    # The short forms that the reader takes, which pydantic cannot see.
    del definitions["ModelSpec"]["properties"]["function"]
    name_or_file = {"type": "string", "pattern": r"^[^/]+/.+|\.ya?ml$"}
    definitions["ModelSpec"] = {"anyOf": [name_or_file, definitions["ModelSpec"]]}
    definitions["EarlyStop"] = {"anyOf": [{"type": "boolean"}, definitions["EarlyStop"]]}
    scalar = {"type": ["string", "number", "boolean"]}
    definitions["Gate"]["properties"]["by"]["additionalProperties"] = scalar
    for spec in specs:
        definitions[spec.__name__]["required"] = ["study"]
        keys = definitions[spec.__name__]["properties"]
        keys["columns"]["additionalProperties"] = scalar
        keys["where"]["additionalProperties"] = {"anyOf": [scalar, {"type": "array", "items": scalar}]}
        for name in keys.keys() & {"data", *OTHER_KEYS.values()}:
            keys[name] = {"description": keys[name].get("description", ""), "anyOf": [keys[name], keys[name]["items"]]}
        keys |= {singular: keys[plural] for singular, plural in OTHER_KEYS.items() if plural in keys}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "A Recross study file",
        "anyOf": list(references.values()),
        "$defs": definitions,
    }
