"""People's labels. They cannot be recomputed, so none is ever deleted: a change is a new row, an undo a mark."""

from collections.abc import Container, Iterable
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import msgspec

from recross._store.database import LATEST_FIRST, connect, reading, writing

Queue = Literal["sample", "disputed", "browsed"]
"""How the rater came to a transcript. Only `sample` is random."""


class Label(msgspec.Struct, frozen=True, omit_defaults=True):
    item: str
    """A digest of the transcript's place in the run and of the text that was read."""
    rater: str
    queue: Queue
    answer: str | None
    """None if the rater passed."""
    scores: dict[str, float] = {}
    note: str = ""


_decode = msgspec.json.Decoder(Label).decode


class LabelStore:
    """Takes no lock on the folder, so that people can label while a run is under way."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._connection = connect(folder)
        self._connection.execute("PRAGMA synchronous = FULL")

    def current(self) -> list[Label]:
        """Each rater's latest word on each item in each queue."""
        return list({(label.item, label.rater, label.queue): label for _, label in self._standing()}.values())

    def add(self, labels: Iterable[Label]) -> None:
        """Commit all of them, or none."""
        rows = [(_now(), msgspec.json.encode(label)) for label in labels]
        with writing(self._folder), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            self._connection.executemany("INSERT INTO labels (made, body) VALUES (?, ?)", rows)

    def undo(self, rater: str, queue: Queue, among: Container[str]) -> Label | None:
        """Take back the rater's latest label on one of these items. One that it had replaced stands again."""
        for number, label in reversed(self._standing()):
            if (label.rater, label.queue) == (rater, queue) and label.item in among:
                with writing(self._folder):
                    self._connection.execute("UPDATE labels SET undone = ? WHERE id = ?", (_now(), number))
                return label
        return None

    def latest_run(self) -> tuple[int, int] | None:
        """Changes whenever other transcripts become the folder's result."""
        query = f"SELECT id, ending IS NULL FROM runs {LATEST_FIRST}"
        found: tuple[int, int] | None = self._connection.execute(query).fetchone()
        return found

    def close(self) -> None:
        self._connection.close()

    def _standing(self) -> list[tuple[int, Label]]:
        with reading(self._folder):
            rows = self._connection.execute("SELECT id, body FROM labels WHERE undone IS NULL ORDER BY id")
            return [(number, _decode(body)) for number, body in rows]


def read_labels(folder: Path) -> list[Label]:
    with closing(LabelStore(folder)) as store:
        return store.current()


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")
