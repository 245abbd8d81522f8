"""Who has which transcript in hand, on the page or in a sheet, so that raters who split the work get different ones."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from recross._store.database import connect, writing
from recross._store.labels import Queue


class Reservation(NamedTuple):
    item: str
    queue: Queue
    rater: str = ""
    """Empty for a sheet that names nobody."""
    sheet: str = ""
    """The file's name. Empty on the page."""


class Reservations:
    """Each runs out, since a gap in the random order keeps the labels beyond it from counting."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._connection = connect(folder)

    @contextmanager
    def locked(self) -> Iterator[list[Reservation]]:
        """Those that stand. No other process changes them, or adds a label, until the block ends."""
        with writing(self._folder), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            self._connection.execute("DELETE FROM reservations WHERE until < ?", (time.time(),))
            rows = self._connection.execute("SELECT item, queue, rater, sheet FROM reservations")
            yield [Reservation(*row) for row in rows]

    def add(self, reservations: Iterable[Reservation], seconds: float) -> None:
        rows = [(*each, time.time() + seconds) for each in reservations]
        self._connection.executemany("INSERT INTO reservations VALUES (?, ?, ?, ?, ?)", rows)

    def release(self, reservations: Iterable[Reservation]) -> None:
        statement = "DELETE FROM reservations WHERE (item, queue, rater, sheet) = (?, ?, ?, ?)"
        self._connection.executemany(statement, reservations)

    def close(self) -> None:
        self._connection.close()
