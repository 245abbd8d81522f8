"""The journal's file: its tables, its format version, and the faults of opening and writing it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from recross._core.errors import RecrossError
from recross._core.exit_status import ExitStatus

JOURNAL_FILE = "journal.sqlite"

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
    """,
)
FORMAT = len(MIGRATIONS)
WITH_BODIES = "transcripts CROSS JOIN bodies ON bodies.id = transcripts.body"


class StorageError(RecrossError):
    """The run folder could not be written. What it held before is intact."""

    exit_status = ExitStatus.RESUMABLE


def connect(folder: Path, *, create: bool = False) -> sqlite3.Connection:
    """Open the folder's journal, bringing an older format up to date. Every statement commits by itself."""
    path = folder / JOURNAL_FILE
    if not create and not path.is_file():
        raise RecrossError(f"{folder}: this is not a run folder (no {JOURNAL_FILE}). Give the --out folder of a run.")
    try:
        # Results may be read from another thread than the one that made them, but never from two at once.
        connection = sqlite3.connect(path, isolation_level=None, timeout=30, check_same_thread=False)
        _migrate(connection, path)
        # In WAL mode this survives a killed process; a power cut can lose the last moments but damages nothing.
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA wal_autocheckpoint = 4000")
        connection.execute("PRAGMA cache_size = -16000")  # 16 MB, which holds the index of 400,000 calls
    except sqlite3.DatabaseError as problem:
        raise RecrossError(
            f"{path}: cannot be opened ({problem}). Check the disk's free space and the folder's permissions, "
            "or choose another folder."
        ) from None
    return connection


def _migrate(connection: sqlite3.Connection, path: Path) -> None:
    (found,) = connection.execute("PRAGMA user_version").fetchone()
    if found > FORMAT:
        connection.close()
        raise RecrossError(
            f"{path}: written in format {found} by a newer Recross; this one reads up to format {FORMAT}. "
            "Upgrade Recross. Nothing was changed."
        )
    if found == 0:
        connection.execute("PRAGMA journal_mode = WAL")
    for version, script in enumerate(MIGRATIONS[found:], start=found + 1):
        connection.executescript(f"BEGIN; {script}; PRAGMA user_version = {version}; COMMIT;")


def storage_error(where: Path, problem: Exception) -> StorageError:
    return StorageError(
        f"{where}: cannot be written ({getattr(problem, 'strerror', None) or problem}). Free some disk space or mend "
        "the permissions, then run the same command again; what was stored is intact."
    )


@contextmanager
def writing(where: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.OperationalError) as problem:
        raise storage_error(where, problem) from None
