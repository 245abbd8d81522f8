"""The reading side of a run folder. It needs no data files, models or keys."""

import json
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from recross._core.errors import RecrossError
from recross._core.messages import RESUMABLE
from recross._core.records import Transcript
from recross._store.database import WITH_BODIES, connect

_decode_transcript = msgspec.json.Decoder(Transcript).decode


class Usage(msgspec.Struct):
    """The calls of one model in one role."""

    model: str
    role: str
    live: int = 0
    replayed: int = 0
    outcomes: dict[str, int] = {}
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    """Of the live and the replayed calls, in US dollars. None where the price or the usage is unknown."""
    served_by: list[str] = []
    last_fault: str = ""


class RunStatus(msgspec.Struct):
    """How a run went."""

    usages: list[Usage] = msgspec.field(default_factory=list, name="tallies")
    notices: list[str] = []
    stopped: str | None = None
    """Why it stopped before its end, if it did."""
    facts: dict[str, Any] = {}

    @property
    def calls(self) -> dict[str, int]:
        return {name: sum(getattr(usage, name) for usage in self.usages) for name in ("live", "replayed")}

    @property
    def calls_failed(self) -> bool:
        return any(RESUMABLE & usage.outcomes.keys() for usage in self.usages)

    @property
    def complete(self) -> bool:
        return not (self.stopped or self.calls_failed)


class StoredRun:
    """The folder's latest finished run or, failing that, what an unfinished one has stored so far."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._connection = connect(folder)
        self.close = weakref.finalize(self, self._connection.close)
        row = self._connection.execute(
            "SELECT id, study, spec, started, ending FROM runs ORDER BY ending IS NULL, id DESC LIMIT 1"
        ).fetchone()
        if row is None:
            raise RecrossError(f"{folder}: no run has started in this folder. Run a study with --out {folder} first.")
        self._run: int = row[0]
        self.study: str = row[1]
        self.spec: dict[str, Any] = json.loads(row[2])
        self.started: str = row[3]
        self.status = (
            msgspec.json.decode(row[4], type=RunStatus) if row[4] else RunStatus(stopped="it has not finished")
        )

    def numbered(self) -> Iterator[tuple[int, Transcript]]:
        """Every transcript in the order of the data, one at a time, with the number that `transcript` takes."""
        self._check_current()
        query = f"SELECT transcripts.rowid, json FROM {WITH_BODIES} WHERE run = ? ORDER BY position, part"
        for number, body in self._connection.execute(query, (self._run,)):
            yield number, _decode_transcript(body)

    def numbers(self) -> list[int]:
        """The numbers of the transcripts, in the order of the data."""
        query = "SELECT rowid FROM transcripts WHERE run = ? ORDER BY position, part"
        return [number for (number,) in self._connection.execute(query, (self._run,))]

    def transcripts(self) -> Iterator[Transcript]:
        return (transcript for _, transcript in self.numbered())

    def transcript(self, number: int) -> Transcript:
        query = f"SELECT json FROM {WITH_BODIES} WHERE run = ? AND transcripts.rowid = ?"
        row = self._connection.execute(query, (self._run, number)).fetchone()
        if row is None:
            self._check_current()
            raise KeyError(number)
        return _decode_transcript(row[0])

    def _check_current(self) -> None:
        if not self._connection.execute("SELECT 1 FROM runs WHERE id = ?", (self._run,)).fetchone():
            raise RecrossError(f"{self.folder}: a later run has replaced these results. Load the folder again.")
