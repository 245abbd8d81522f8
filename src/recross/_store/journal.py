"""The writing side of a run folder. Calls are only ever added, and finished results are kept."""

import hashlib
import json
import time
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
from recross._core.exit_status import ExitStatus
from recross._core.messages import Reply
from recross._core.records import Transcript
from recross._store.addresses import has_journal, locate
from recross._store.database import body_digest, connect, reading, writing
from recross._store.fresh import Start, choose_start
from recross._store.history import forget_runs, keep_as_failure, keep_as_latest
from recross._store.stored_run import REPLACED_NOTHING, RunStatus

_encode = msgspec.json.Encoder().encode
_decode_reply = msgspec.json.Decoder(Reply).decode
_SECONDS_BETWEEN_SIGNS_OF_LIFE = 60
_TRANSCRIPTS_IN_A_COMMIT = 32  # unlike calls, they can be made again for nothing


class NothingSucceeded(RecrossError):
    """The run has ended, and the folder's latest result stays what it was."""

    exit_status = ExitStatus.RESUMABLE


class Journal:
    def __init__(self, folder: Path, connection: Connection) -> None:
        self.folder = folder
        self._connection = connection
        self._run = 0
        self._last_old_call = 0
        """With --fresh: calls up to this row are not replayed."""
        self._start = Start(0)
        self._is_fresh = False
        self._last_sign_of_life = time.monotonic()
        self._unwritten: list[tuple[int, int, bytes]] = []

    def reply(self, key: bytes) -> Reply | None:
        query = "SELECT reply FROM calls WHERE key = ? AND +rowid > ?"
        with reading(self.folder):
            row = self._connection.execute(query, (key, self._last_old_call)).fetchone()
            return _decode_reply(row[0]) if row else None

    def add_reply(self, key: bytes, model: str, reply: Reply, charge: float) -> None:
        """Commit a finished call, with what it counts for against a budget. Nothing may use the reply before."""
        values = (key, model, charge, _encode(reply))
        if self._is_fresh and time.monotonic() - self._last_sign_of_life > _SECONDS_BETWEEN_SIGNS_OF_LIFE:
            self._last_sign_of_life = time.monotonic()  # so that a long run can be resumed soon after it is killed
            self._write("UPDATE fresh_start SET started = ?", _now())
        if not self._last_old_call:
            self._write("INSERT OR IGNORE INTO calls VALUES (?, ?, ?, ?)", *values)
            return
        with self._transaction() as execute:
            set_aside = "INSERT INTO replaced_calls SELECT * FROM calls WHERE key = ? AND +rowid <= ?"
            replaces = execute(set_aside, (key, self._last_old_call)).rowcount
            execute(f"INSERT OR {'REPLACE' if replaces else 'IGNORE'} INTO calls VALUES (?, ?, ?, ?)", values)

    def choose_start(self, spec: Mapping[str, Any]) -> str | None:
        """Settle which stored calls a run may replay, and return what its user should be told. It writes nothing."""
        with reading(self.folder):
            self._start = choose_start(self._connection.execute, spec)
        self._last_old_call = self._start.last_old_call
        return self._start.notice

    def add_charge(self, model: str, amount: float) -> None:
        """Count against the budget a call that may have been billed, but gave no reply to store."""
        self._write("INSERT INTO charges VALUES (?, ?)", model, amount)

    def spent(self) -> float:
        """US dollars charged to this folder by all its runs."""
        amounts = {"calls": "charge", "replaced_calls": "charge", "charges": "amount"}
        return sum(float(self._read(f"SELECT total({column}) FROM {table}")[0][0]) for table, column in amounts.items())

    def batches(self, model: str) -> list[tuple[str, dict[bytes, float]]]:
        """Batches submitted and not yet collected: their calls' keys, each with the most that it can cost."""
        rows = self._read("SELECT id, calls FROM batches WHERE model = ?", _digest(model))
        return [(batch, msgspec.json.decode(calls, type=dict[bytes, float])) for batch, calls in rows]

    def add_batch(self, batch: str, model: str, calls: dict[bytes, float]) -> None:
        self._write("INSERT OR REPLACE INTO batches VALUES (?, ?, ?)", batch, _digest(model), _encode(calls))

    def remove_batch(self, batch: str) -> None:
        self._write("DELETE FROM batches WHERE id = ?", batch)

    def begin_run(self, study: str, spec: Mapping[str, Any]) -> None:
        with self._transaction() as execute:
            forget_runs(execute, "number IS NULL")  # killed
            if self._start.is_new:
                execute("DELETE FROM fresh_start")
                execute("INSERT INTO fresh_start VALUES (?, ?)", (self._last_old_call, _now()))
        self._is_fresh = bool(spec.get("fresh"))
        insert = "INSERT INTO runs (study, spec, started) VALUES (?, ?, ?)"
        self._run = self._write(insert, study, json.dumps(spec), _now()) or 0

    def add_transcript(self, position: int, part: int, transcript: Transcript) -> None:
        """Store a transcript under its case's place in the data and its own place among that case's transcripts."""
        self._unwritten.append((position, part, _encode(transcript)))
        if len(self._unwritten) >= _TRANSCRIPTS_IN_A_COMMIT:
            self._write_transcripts()

    def revise_transcripts(self, revise: Callable[[Transcript], object]) -> None:
        """Let `revise` change each transcript of this run in place, and store it again."""
        self._write_transcripts()
        places = self._read("SELECT position, part, body FROM transcripts WHERE run = ?", self._run)
        for position, part, body in places:
            [(text,)] = self._read("SELECT json FROM bodies WHERE id = ?", body)
            transcript = msgspec.json.decode(text, type=Transcript)
            if revise(transcript):
                where = "run = ? AND position = ? AND part = ?"
                self._write(f"DELETE FROM transcripts WHERE {where}", self._run, position, part)
                self.add_transcript(position, part, transcript)
        self._write_transcripts()
        with self._transaction() as execute:
            execute("DELETE FROM digests WHERE body NOT IN (SELECT body FROM transcripts)")
            execute("DELETE FROM bodies WHERE id NOT IN (SELECT body FROM transcripts)")

    def end_run(self, status: RunStatus) -> None:
        """Make this run the folder's latest result. Until now, readers saw the one before.

        Raises NothingSucceeded if all calls in some role failed and there is a result to keep.
        """
        self._write_transcripts()
        latest = self._read("SELECT number FROM runs WHERE is_latest")
        failed = status.role_without_success if latest else None
        if failed:
            kept = f"No call to the {failed} succeeded, so {self.folder} still holds its earlier result."
            status.notices = [*status.notices, kept]
            status.facts[REPLACED_NOTHING] = True
        with self._transaction() as execute:
            execute("UPDATE runs SET ending = ? WHERE id = ?", (_encode(status).decode(), self._run))
            keep = keep_as_failure if failed else keep_as_latest
            keep(execute, self._run, status, is_new_start=self._start.is_new)
            if status.complete:
                execute("DELETE FROM fresh_start")
            elif self._is_fresh:
                execute("UPDATE fresh_start SET started = ?", (_now(),))
        if failed:
            raise NothingSucceeded(f"{status.cause_of_failure}. {kept} {status.way_to_finish(is_fresh=self._is_fresh)}")

    def _write_transcripts(self) -> None:
        """One that came out as in an earlier run shares its body, so a replay does not write the text again."""
        waiting, self._unwritten = self._unwritten, []
        with self._transaction() as execute:
            for position, part, text in waiting:
                digest = body_digest(text)
                if found := execute("SELECT body FROM digests WHERE digest = ?", (digest,)).fetchone():
                    body = found[0]
                else:
                    body = execute("INSERT INTO bodies (json) VALUES (?)", (text,)).lastrowid
                    execute("INSERT INTO digests VALUES (?, ?)", (digest, body))
                execute("INSERT INTO transcripts VALUES (?, ?, ?, ?)", (self._run, position, part, body))

    def _read(self, query: str, *values: object) -> list[Any]:
        with reading(self.folder):
            return self._connection.execute(query, values).fetchall()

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


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@contextmanager
def dry_run_journal(folder: Path | None) -> Iterator[Journal]:
    """For a dry run: the folder's journal if it has one, else an empty one that leaves no trace."""
    with TemporaryDirectory() as scratch:
        place = folder if folder and has_journal(folder) else Path(scratch)
        with closing(connect(place, create=place != folder)) as connection:
            yield Journal(place, connection)


@contextmanager
def open_journal(folder: Path) -> Iterator[Journal]:
    """Create or reopen a run folder, as its only writer. An earlier result's folder, DIR/@N, has DIR's journal."""
    if folder.name.startswith("@"):
        folder = locate(folder).home
    with only_writer(folder), closing(connect(folder, create=True)) as connection:
        yield Journal(folder, connection)


@contextmanager
def only_writer(folder: Path) -> Iterator[None]:
    """The lock dies with the process, so it is never stale."""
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
        yield
    finally:
        lock.release()
