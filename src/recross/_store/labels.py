"""People's labels. They cannot be recomputed, so none is ever deleted: a change is a new row, an undo a mark."""

from collections.abc import Container, Iterable
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, NamedTuple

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
    sheet: str = ""
    """The name of the file that it was read from, if any."""
    rule: str = ""
    """Set in a dispute. Then `answer` is the verdict on this rule that the rater holds to be wrong."""

    def says_the_same_as(self, other: "Label") -> bool:
        return (self.answer, self.scores, self.note) == (other.answer, other.scores, other.note)


class _Row(NamedTuple):
    number: int
    made: str
    """The same for labels that were added together."""
    stands: bool
    label: Label


_decode = msgspec.json.Decoder(Label).decode


class LabelStore:
    """Takes no lock on the folder, so that people can label while a run is under way."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._connection = connect(folder)
        self._connection.execute("PRAGMA synchronous = FULL")

    def current(self) -> list[Label]:
        """Each rater's latest word on each item in each queue."""
        standing = (row.label for row in self._rows() if row.stands and not row.label.rule)
        return list({(label.item, label.rater, label.queue): label for label in standing}.values())

    def disputes(self) -> list[Label]:
        """Each rater's latest objection to each rule's verdict on each item."""
        standing = (row.label for row in self._rows() if row.stands and row.label.rule)
        return list({(label.item, label.rater, label.rule): label for label in standing}.values())

    def withdraw_dispute(self, item: str, rater: str, rule: str) -> None:
        standing = (row for row in self._rows() if row.stands and row.label.rule)
        self._take_back(
            [row for row in standing if (row.label.item, row.label.rater, row.label.rule) == (item, rater, rule)]
        )

    def history(self) -> list[Label]:
        """All that were ever given, oldest first, also those since replaced or taken back."""
        return [row.label for row in self._rows()]

    def add(self, labels: Iterable[Label]) -> None:
        """Commit all of them, or none."""
        made = _now()
        rows = [(made, msgspec.json.encode(label)) for label in labels]
        with writing(self._folder), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            self._connection.executemany("INSERT INTO labels (made, body) VALUES (?, ?)", rows)

    def undo(self, rater: str, queue: Queue, among: Container[str]) -> Label | None:
        """Take back the rater's latest label on one of these items. One that it had replaced stands again."""
        for row in reversed([row for row in self._rows() if not row.label.rule]):
            if row.stands and (row.label.rater, row.label.queue) == (rater, queue) and row.label.item in among:
                return self._take_back([row])[0]
        return None

    def undo_import(self, sheet: str, rater: str | None = None) -> list[Label]:
        """Take back the labels that were last read from a file of this name, or this rater's among them."""
        rows = [row for row in self._rows() if row.stands and row.label.sheet == sheet]
        rows = [row for row in rows if rater in (None, row.label.rater)]
        return self._take_back([row for row in rows if row.made == rows[-1].made])

    def latest_run(self) -> tuple[int, int] | None:
        """Changes whenever other transcripts become the folder's result."""
        query = f"SELECT id, ending IS NULL FROM runs {LATEST_FIRST}"
        found: tuple[int, int] | None = self._connection.execute(query).fetchone()
        return found

    def close(self) -> None:
        self._connection.close()

    def _rows(self) -> list[_Row]:
        with reading(self._folder):
            rows = self._connection.execute("SELECT id, made, undone, body FROM labels ORDER BY id")
            return [_Row(number, made, undone is None, _decode(body)) for number, made, undone, body in rows]

    def _take_back(self, rows: list[_Row]) -> list[Label]:
        with writing(self._folder), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            marks = [(_now(), row.number) for row in rows]
            self._connection.executemany("UPDATE labels SET undone = ? WHERE id = ?", marks)
        return [row.label for row in rows]


def read_labels(folder: Path) -> list[Label]:
    with closing(LabelStore(folder)) as store:
        return store.current()


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")
