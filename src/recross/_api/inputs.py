"""The files that a study reads."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from recross._core.errors import RecrossError
from recross._reading.files import data_files

_LONGEST_PATH = 4096


def input_files(settings: Mapping[str, Any]) -> Iterator[Path]:
    """The data's files, and every other setting that could name a file, such as a rubric."""
    for key, value in settings.items():
        for text in value if isinstance(value, list) else [value]:
            if isinstance(text, str) and 0 < len(text) < _LONGEST_PATH:
                with suppress(RecrossError, OSError):
                    yield from data_files(text) if key == "data" else [Path(text)]
