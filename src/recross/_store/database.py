"""The journal's file: its tables, its format version, and the faults of opening, reading and writing it."""

import atexit
import hashlib
import json
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from pathlib import Path

import msgspec

from recross._core.errors import RecrossError
from recross._core.exit_status import ExitStatus
from recross._store.addresses import JOURNAL_FILE, has_journal, locate

# Entry n takes a journal from format n to n + 1. A released entry never changes: a new format is a new entry.
MIGRATIONS = (
    """
    CREATE TABLE calls (key BLOB NOT NULL UNIQUE, model TEXT NOT NULL, charge REAL NOT NULL, reply BLOB NOT NULL);
    CREATE TABLE runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        study TEXT NOT NULL, spec TEXT NOT NULL, started TEXT NOT NULL, ending TEXT
    );
    CREATE TABLE bodies (id INTEGER PRIMARY KEY, json BLOB NOT NULL);
    CREATE TABLE transcripts (
        run INTEGER NOT NULL, position INTEGER NOT NULL, part INTEGER NOT NULL, body INTEGER NOT NULL
    );
    CREATE UNIQUE INDEX transcripts_in_order ON transcripts (run, position, part);
    CREATE TABLE batches (id TEXT PRIMARY KEY, model TEXT NOT NULL, calls BLOB NOT NULL);
    CREATE TABLE labels (id INTEGER PRIMARY KEY, made TEXT NOT NULL, undone TEXT, body BLOB NOT NULL);
    """,
    """
    CREATE TABLE charges (model TEXT NOT NULL, amount REAL NOT NULL);
    CREATE TABLE replaced_calls (key BLOB NOT NULL, model TEXT NOT NULL, charge REAL NOT NULL, reply BLOB NOT NULL);
    CREATE TABLE fresh_start (last_old_call INTEGER NOT NULL, started TEXT NOT NULL);
    ALTER TABLE runs ADD COLUMN number INTEGER;
    ALTER TABLE runs ADD COLUMN is_latest INTEGER NOT NULL DEFAULT 0;
    UPDATE runs SET number = (SELECT count(*) FROM runs AS earlier WHERE earlier.id <= runs.id AND ending IS NOT NULL)
        WHERE ending IS NOT NULL;
    UPDATE runs SET is_latest = 1 WHERE number = (SELECT max(number) FROM runs);
    CREATE TABLE reservations (
        item TEXT NOT NULL, queue TEXT NOT NULL, rater TEXT NOT NULL, sheet TEXT NOT NULL, until REAL NOT NULL
    );
    CREATE TABLE digests (digest BLOB PRIMARY KEY, body INTEGER NOT NULL) WITHOUT ROWID;
    INSERT OR IGNORE INTO digests SELECT body_digest(json), id FROM bodies;
    """,
)
FORMAT = len(MIGRATIONS)
WITH_BODIES = "transcripts CROSS JOIN bodies ON bodies.id = transcripts.body"
LATEST_FIRST = "ORDER BY is_latest DESC, id DESC"
"""Puts first the run that the bare folder names: its latest result or, if it has none, a run that has not finished."""

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_UNDECODABLE = (msgspec.DecodeError, json.JSONDecodeError, UnicodeDecodeError)
_NOT_WRITABLE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)


class StorageError(RecrossError):
    """The run folder could not be written. What it held before is intact."""

    exit_status = ExitStatus.RESUMABLE


class DamagedJournal(RecrossError):
    def __init__(self, folder: Path) -> None:
        home = locate(folder).home
        super().__init__(
            f"{home / JOURNAL_FILE}: this file is damaged. Put back a copy of it, or keep all that can still be read "
            f"with: recross repair {home}"
        )


def body_digest(body: bytes) -> bytes:
    return hashlib.sha256(body).digest()[:20]


def connect(folder: Path, *, create: bool = False) -> sqlite3.Connection:
    """Open the folder's journal, bringing an older format up to date. Every statement commits by itself."""
    path = (folder if create else locate(folder).home) / JOURNAL_FILE
    if not create and not has_journal(path.parent):
        raise RecrossError(f"{folder}: this is not a run folder (no {JOURNAL_FILE}). Give the --out folder of a run.")
    try:
        try:
            return _open(path, path)
        except sqlite3.OperationalError as problem:
            if create or _code(problem) not in _NOT_WRITABLE:
                raise
        # Even to read, SQLite writes beside the journal, and an older format must be brought up to date.
        connection = _open(_private_copy(path.resolve(), path.stat().st_mtime_ns), path)
        connection.execute("PRAGMA query_only = ON")  # a label must not seem to be saved
        return connection
    except (sqlite3.DatabaseError, OSError) as problem:
        if _code(problem) in _DAMAGE:
            raise DamagedJournal(folder) from None
        raise RecrossError(
            f"{path}: cannot be opened ({problem}). Check the disk's free space and the folder's permissions, "
            "or choose another folder."
        ) from None


def _open(file: Path, shown_as: Path) -> sqlite3.Connection:
    # Results may be read from another thread than the one that made them, but never from two at once.
    connection = sqlite3.connect(file, isolation_level=None, timeout=30, check_same_thread=False)
    try:
        _migrate(connection, shown_as)
        # In WAL mode this survives a killed process; a power cut can lose the last moments but damages nothing.
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA wal_autocheckpoint = 4000")
        connection.execute("PRAGMA cache_size = -16000")  # 16 MB, which holds the index of 400,000 calls
    except BaseException:
        connection.close()
        raise
    return connection


@cache
def _private_copy(journal: Path, _modified: int) -> Path:
    scratch = Path(tempfile.mkdtemp(prefix="recross-"))
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    for file in (journal, journal.with_name(f"{journal.name}-wal")):
        if file.exists():
            shutil.copyfile(file, scratch / file.name)
    return scratch / journal.name


def _migrate(connection: sqlite3.Connection, path: Path) -> None:
    def version() -> int:
        return int(connection.execute("PRAGMA user_version").fetchone()[0])

    found = version()
    if found > FORMAT:
        raise RecrossError(
            f"{path}: written in format {found} by a newer Recross; this one reads up to format {FORMAT}. "
            "Upgrade Recross. Nothing was changed."
        )
    if found == 0:
        connection.execute("PRAGMA journal_mode = WAL")
    if found < FORMAT:
        connection.create_function("body_digest", 1, body_digest)
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            # Asked again, since another process may have done this while we waited for the lock.
            for statement in "".join(MIGRATIONS[version() :]).split(";"):
                connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {FORMAT}")


def _code(problem: BaseException) -> int:
    return int(getattr(problem, "sqlite_errorcode", 0)) & 0xFF


def storage_error(where: Path, problem: Exception) -> StorageError:
    return StorageError(
        f"{where}: cannot be written ({getattr(problem, 'strerror', None) or problem}). Free some disk space or mend "
        "the permissions, then run the same command again; what was stored is intact."
    )


class reading(AbstractContextManager[None]):  # a class, which is quicker than a generator: each replayed call needs one
    """SQLite does not check the pages that hold long values, so damage there shows only when they are decoded."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __exit__(self, kind: object, problem: BaseException | None, traceback: object) -> None:
        if problem and (isinstance(problem, _UNDECODABLE) or _code(problem) in _DAMAGE):
            raise DamagedJournal(self._folder) from None


@contextmanager
def writing(where: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.DatabaseError) as problem:
        raise DamagedJournal(where) if _code(problem) in _DAMAGE else storage_error(where, problem) from None
