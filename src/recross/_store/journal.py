"""The writing side of a run folder. Calls are only ever added; the transcripts are those of the latest run."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from sqlite3 import Connection, Cursor
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from recross._core.errors import RecrossError
from recross._core.messages import Reply
from recross._core.records import Transcript
from recross._store.database import JOURNAL_FILE, WITH_BODIES, connect, writing
from recross._store.stored_run import RunStatus

_encode = msgspec.json.Encoder().encode
_decode_reply = msgspec.json.Decoder(Reply).decode
_TRANSCRIPTS_IN_A_COMMIT = 32  # unlike calls, they can be made again for nothing


class Journal:
    def __init__(self, folder: Path, connection: Connection) -> None:
        self.folder = folder
        self._connection = connection
        self._run: int | None = None
        self._run_before: int | None = None
        self._unwritten: list[tuple[int, int, bytes]] = []

    def reply(self, key: bytes) -> Reply | None:
        row = self._connection.execute("SELECT reply FROM calls WHERE key = ?", (key,)).fetchone()
        return _decode_reply(row[0]) if row else None

    def add_reply(self, key: bytes, model: str, reply: Reply, charge: float) -> None:
        """Commit a finished call, with what it counts for against a budget. Nothing may use the reply before."""
        self._write("INSERT OR IGNORE INTO calls VALUES (?, ?, ?, ?)", key, model, charge, _encode(reply))

    def add_charge(self, model: str, amount: float) -> None:
        """Count against the budget a call that may have been billed, but gave no reply to store."""
        self._write("INSERT INTO charges VALUES (?, ?)", model, amount)

    def spent(self) -> float:
        """US dollars charged to this folder by all its runs."""
        query = "SELECT (SELECT total(charge) FROM calls) + (SELECT total(amount) FROM charges)"
        return float(self._connection.execute(query).fetchone()[0])

    def batches(self, model: str) -> list[tuple[str, dict[bytes, float]]]:
        """Batches submitted and not yet collected: their calls' keys, each with the most that it can cost."""
        rows = self._connection.execute("SELECT id, calls FROM batches WHERE model = ?", (_digest(model),))
        return [(batch, msgspec.json.decode(calls, type=dict[bytes, float])) for batch, calls in rows]

    def add_batch(self, batch: str, model: str, calls: dict[bytes, float]) -> None:
        self._write("INSERT OR REPLACE INTO batches VALUES (?, ?, ?)", batch, _digest(model), _encode(calls))

    def remove_batch(self, batch: str) -> None:
        self._write("DELETE FROM batches WHERE id = ?", batch)

    def begin_run(self, study: str, spec: Mapping[str, Any]) -> None:
        started = datetime.now(UTC).isoformat(timespec="seconds")
        self._forget_runs("ending IS NULL")  # a killed run: its calls stay, and are about to be replayed
        (self._run_before,) = self._connection.execute("SELECT max(id) FROM runs").fetchone()
        self._run = self._write(
            "INSERT INTO runs (study, spec, started) VALUES (?, ?, ?)", study, json.dumps(spec), started
        )

    def add_transcript(self, position: int, part: int, transcript: Transcript) -> None:
        """Store a transcript under its case's place in the data and its own place among that case's transcripts."""
        self._unwritten.append((position, part, _encode(transcript)))
        if len(self._unwritten) >= _TRANSCRIPTS_IN_A_COMMIT:
            self._write_transcripts()

    def end_run(self, ending: RunStatus) -> None:
        """Make this run the folder's result. Until now, readers saw the one before."""
        self._write_transcripts()
        self._write("UPDATE runs SET ending = ? WHERE id = ?", _encode(ending).decode(), self._run)
        self._forget_runs("id != ?", self._run)

    def _write_transcripts(self) -> None:
        """One that came out as in the run before shares its body, so a replay does not write the text again."""
        unchanged = f"SELECT body FROM {WITH_BODIES} WHERE run = ? AND position = ? AND part = ? AND json = ?"
        waiting, self._unwritten = self._unwritten, []
        with self._transaction() as execute:
            for position, part, text in waiting:
                found = execute(unchanged, (self._run_before, position, part, text)).fetchone()
                body = found[0] if found else execute("INSERT INTO bodies (json) VALUES (?)", (text,)).lastrowid
                execute("INSERT INTO transcripts VALUES (?, ?, ?, ?)", (self._run, position, part, body))

    def _forget_runs(self, condition: str, *values: object) -> None:
        with self._transaction() as execute:
            if execute(f"DELETE FROM runs WHERE {condition}", values).rowcount:
                execute("DELETE FROM transcripts WHERE run NOT IN (SELECT id FROM runs)")
                execute("DELETE FROM bodies WHERE id NOT IN (SELECT body FROM transcripts)")

    @contextmanager
    def _transaction(self) -> Iterator[Callable[..., Cursor]]:
        with writing(self.folder), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield self._connection.execute

    def _write(self, statement: str, *values: object) -> int | None:
        with writing(self.folder):
            return self._connection.execute(statement, values).lastrowid


def _digest(identity: str) -> str:
    return hashlib.sha256(identity.encode()).hexdigest()


@contextmanager
def dry_run_journal(folder: Path | None) -> Iterator[Journal]:
    """For a dry run: the folder's journal if it has one, else an empty one that leaves no trace."""
    with TemporaryDirectory() as scratch:
        place = folder if folder and (folder / JOURNAL_FILE).is_file() else Path(scratch)
        with closing(connect(place, create=True)) as connection:
            yield Journal(place, connection)


@contextmanager
def open_journal(folder: Path) -> Iterator[Journal]:
    """Create or reopen a run folder, as its only writer. The lock dies with the process, so it is never stale."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / ".lock", timeout=0, thread_local=False)
        lock.acquire()
    except Timeout:
        raise RecrossError(
            f"{folder}: another Recross process is running in this folder. Wait for it, or choose another --out."
        ) from None
    except OSError as problem:
        raise RecrossError(f"{folder}: cannot write here ({problem.strerror}). Choose another --out.") from None
    try:
        with closing(connect(folder, create=True)) as connection:
            yield Journal(folder, connection)
    finally:
        lock.release()
