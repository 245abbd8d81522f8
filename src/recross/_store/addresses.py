"""What a path to a run names: DIR is the folder's latest result, and DIR@2 its second.

The files that are made from DIR@2 go in DIR/@2, which names the same result.
"""

import os
import re
from pathlib import Path
from typing import NamedTuple

JOURNAL_FILE = "journal.sqlite"
FAILED = "failed"
"""In place of a number: the last run, if nothing in it succeeded and so it replaced no result."""
_WITH_RESULT = re.compile(rf"(.*)@([0-9]{{1,9}}|{FAILED})", re.DOTALL)


class Address(NamedTuple):
    home: Path
    """The folder with the journal."""
    result: str | None = None
    """A number or FAILED. None stands for the latest."""

    @property
    def folder(self) -> Path:
        """Where this result's report and exports go."""
        return self.home / f"@{self.result}" if self.result else self.home


def locate(path: str | Path) -> Address:
    """A folder with a journal of its own is always itself, whatever its name."""
    path = Path(path)
    if (named := _WITH_RESULT.fullmatch(path.name)) and not has_journal(path) and has_journal(path.parent / named[1]):
        return Address(path.parent / named[1], named[2])
    return Address(path)


def result_folder(path: str) -> Path:
    return locate(path).folder


def names_a_run(path: str | Path) -> bool:
    return has_journal(locate(path).home)


def has_journal(folder: Path) -> bool:
    return os.path.isfile(folder / JOURNAL_FILE)  # noqa: PTH113 - Path.is_file raises for a name that is too long
