"""Reading and writing the files of a test."""

import json
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]
SHARED = REPOSITORY.parent / "shared"


def shared(relative):
    """A path in the folder of public data beside the repository. The test is skipped where that is absent."""
    if not (SHARED / relative).exists():
        pytest.skip(f"needs ../shared/{relative}, which is not part of the repository")
    return SHARED / relative


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records), encoding="utf-8")
    return path


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def summary_of(folder):
    return json.loads((folder / "summary.json").read_text(encoding="utf-8"))
