"""The file of regression cases that a search adds to. Tests read it, so no later search takes a case away."""

from pathlib import Path
from typing import Any

import msgspec

from recross._base.blocks import Page
from recross._base.study import RunView
from recross._store.files import replacing
from recross._studies.search.records import search_facts

FOUND_FILE = "found.jsonl"
_WHAT_IT_TESTS = ("turns", "rules", "vars", "found_against")


def write_found(view: RunView, page: Page, path: Path) -> None:
    """The lines that the file already has stay as they are. A find that is not among them is added, under a new id."""
    lines = [line for line in path.read_bytes().splitlines() if line.strip()] if path.is_file() else []
    cases = [_decoded(line) for line in lines]
    for facts in map(search_facts, view.run.transcripts()):
        if facts.kind != "find" or any(_tests_the_same(facts.case, case) for case in cases):
            continue
        taken = {case.get("id") for case in cases}
        name = facts.case["id"]
        ids = (name, *(f"{name}-{number}" for number in range(2, len(taken) + 3)))
        cases.append(facts.case | {"id": next(each for each in ids if each not in taken)})
        lines.append(msgspec.json.encode(cases[-1]))
    with replacing(path) as stream:
        stream.writelines(line + b"\n" for line in lines)


def _decoded(line: bytes) -> dict[str, Any]:
    try:
        return msgspec.json.decode(line, type=dict[str, Any])
    except msgspec.DecodeError:
        return {}


def _tests_the_same(case: dict[str, Any], other: dict[str, Any]) -> bool:
    return all(case.get(field) == other.get(field) for field in _WHAT_IT_TESTS)
