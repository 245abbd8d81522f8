"""Writing a file so that a reader, or a crash, never meets half of it."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from recross._core.errors import RecrossError
from recross._store.addresses import JOURNAL_FILE
from recross._store.database import writing

REMADE_FILES = ("summary.json", "scores.jsonl", "report.html")
"""What every run writes beside its journal."""


def refuse_to_overwrite(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    """Files are compared as the disk knows them, so a link or another spelling of the path is no way round."""
    read = {identity for path in inputs if (identity := _identity(path))}
    for path in outputs:
        if _identity(path) in read:
            raise RecrossError(f"{path}: this is an input, and would be overwritten. Write somewhere else, or move it.")


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        found = path.expanduser().stat()
    except (OSError, ValueError, RuntimeError):
        return None
    return (found.st_dev, found.st_ino) if stat.S_ISREG(found.st_mode) else None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    if path.name.startswith(JOURNAL_FILE):
        raise RecrossError(f"{path}: that name belongs to a run's journal. Choose another.")
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as stream:
                yield stream
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as stream:
        stream.write(text.encode())
