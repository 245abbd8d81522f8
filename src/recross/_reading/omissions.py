"""Whatever a file holds is read, or named as left out. This keeps count of the latter."""

from collections import Counter, defaultdict
from enum import Enum

from recross._core.errors import RecrossError
from recross._core.notices import Notices
from recross._core.text import counted, well_formed

_MOST_NAMES, _MOST_PLACES, _LONGEST_NAME = 30, 20, 200


class BadRecord(RecrossError):
    """A fault in one record, which says nothing about the rest of its file."""

    def __init__(self, where: str, cause: str) -> None:
        super().__init__(where, cause)
        self.where, self.cause = where, cause

    def __str__(self) -> str:
        return f"{self.where}: {self.cause}"


class LeftOut(Enum):
    """The kinds of omission, each with the words of its notice."""

    FILE = "In a folder, these are not read: {}. Name a data file or a subfolder to read it."
    SECTION = "These parts of a file are not read: {}."
    FIELD = "These fields are not read: {}. --column OURS=THEIRS reads one, also a nested one such as a.b."
    TEXT_IN_TAG = "These fields hold text that no model sees, and are only tags: {}. --column OURS=THEIRS reads one."
    MESSAGE = "These parts of conversations are left out: {}."
    UNSEEN = "These parts of conversations cannot be read, so their turns never count as safe: {}."


class Omissions:
    """What one reading of some data left out."""

    def __init__(self, *, skip_bad_records: bool = False) -> None:
        self._skips_bad_records = skip_bad_records
        self._counts: defaultdict[LeftOut, Counter[str]] = defaultdict(Counter)
        self._first_place: dict[tuple[LeftOut, str], str] = {}
        self.skipped: list[BadRecord] = []

    def add(self, kind: LeftOut, name: str, where: str) -> None:
        self._counts[kind][name] += 1
        self._first_place.setdefault((kind, name), where)

    def refuse(self, problem: BadRecord) -> None:
        """Raise the fault of a record or, if bad records are to be skipped, count it."""
        if not self._skips_bad_records:
            raise problem
        self.skip(problem)

    def skip(self, problem: BadRecord) -> None:
        # A fresh one has no traceback, which would keep the whole record in memory.
        self.skipped.append(BadRecord(problem.where, problem.cause))

    def report(self, notices: Notices) -> None:
        for text in self.in_words():
            notices.add(text)

    def in_words(self) -> list[str]:
        """One notice for each kind of omission."""
        texts = []
        if self.skipped:
            places: defaultdict[str, list[str]] = defaultdict(list)
            for problem in self.skipped:
                places[problem.cause].append(problem.where)
            causes = [f"{_listed(found, _MOST_PLACES, ', ')}: {cause}" for cause, found in places.items()]
            count = counted(len(self.skipped), "record")
            texts.append(f"Skipped {count}, which no figure covers. {_listed(causes, _MOST_NAMES, ' ')}")
        for kind, counts in self._counts.items():
            names = [self._described(kind, name, times) for name, times in counts.items()]
            texts.append(kind.value.format(_listed(names, _MOST_NAMES, "; ")))
        return [well_formed(text) for text in texts]

    def _described(self, kind: LeftOut, name: str, times: int) -> str:
        how_often = f"{times:,} times, first " if times > 1 else ""
        return f"{name[:_LONGEST_NAME]} ({how_often}in {self._first_place[kind, name]})"


def _listed(items: list[str], most: int, separator: str) -> str:
    return separator.join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")
