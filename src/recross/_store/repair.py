"""Saving what can still be read of a damaged journal."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import msgspec

from recross._core.errors import RecrossError
from recross._store.addresses import JOURNAL_FILE, has_journal
from recross._store.database import FORMAT, MIGRATIONS, body_digest, connect, writing
from recross._store.history import forget_runs
from recross._store.journal import only_writer
from recross._store.stored_run import REPLACED_NOTHING

# For each table, the columns that hold JSON. The table of digests is made again.
_TABLES = {
    "calls": (3,), "replaced_calls": (3,), "charges": (), "fresh_start": (), "batches": (2,), "labels": (3,),
    "runs": (2, 4), "bodies": (1,), "transcripts": (),
}  # fmt: skip
_FAULTS_OF_THE_MACHINE = (
    sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED,
)  # fmt: skip
_UNREADABLE_SECTOR = (sqlite3.SQLITE_IOERR_READ, sqlite3.SQLITE_IOERR_SHORT_READ, sqlite3.SQLITE_IOERR_CORRUPTFS)
_HIGHEST_ROW = 2**40


class Repaired(NamedTuple):
    calls: int
    labels: int
    results: int
    damaged_tables: list[str]
    original: Path | None
    """Where the damaged file now is. None if nothing was wrong with it."""


def repair(folder: Path) -> Repaired:
    """Copy every readable row to a new journal. A result with a gap is dropped: running it again replays its calls."""
    path = folder / JOURNAL_FILE
    if not has_journal(folder):
        connect(folder)  # for its refusal
    with only_writer(folder), writing(folder), TemporaryDirectory(dir=folder, prefix=".repair-") as scratch:
        with closing(sqlite3.connect(path)) as old, closing(sqlite3.connect(Path(scratch) / JOURNAL_FILE)) as new:
            damaged = _copy(old, new, path)
            is_sound = not damaged and _passes_check(old)
        with closing(connect(Path(scratch))) as new:
            _drop_results_with_gaps(new, all_of_them="transcripts" in damaged)
            queries = ("calls", "labels WHERE undone IS NULL", "runs WHERE number IS NOT NULL")
            calls, labels, results = (new.execute(f"SELECT count(*) FROM {each}").fetchone()[0] for each in queries)
        if is_sound:
            return Repaired(calls, labels, results, [], None)
        original = next(name for n in count(1) if not (name := folder / f"journal.damaged-{n}.sqlite").exists())
        for suffix in ("", "-wal", "-shm"):
            with suppress(FileNotFoundError):
                Path(f"{path}{suffix}").rename(f"{original}{suffix}")
        (Path(scratch) / JOURNAL_FILE).rename(path)
    return Repaired(calls, labels, results, damaged, original)


def _copy(old: sqlite3.Connection, new: sqlite3.Connection, path: Path) -> list[str]:
    """Returns the tables that have lost rows."""
    try:
        old.execute("PRAGMA writable_schema = ON")  # lets SQLite read a file that was cut short
        (version,) = old.execute("PRAGMA user_version").fetchone()
        present = {name for (name,) in old.execute("SELECT name FROM sqlite_master")}
    except sqlite3.DatabaseError as problem:
        _raise_unless_damage(problem)
        raise RecrossError(
            f"{path}: its first page is damaged, so nothing in it can be found. Put back a copy, or move it away "
            "to start afresh."
        ) from None
    if version > FORMAT:
        connect(path.parent)  # for its refusal
    new.create_function("body_digest", 1, body_digest)
    new.executescript(f"PRAGMA journal_mode = WAL; {''.join(MIGRATIONS[:version])}; PRAGMA user_version = {version}")
    damaged: dict[str, None] = {}
    with new:
        for table in filter(present.__contains__, _TABLES):
            columns = [column[1] for column in new.execute(f"PRAGMA table_info({table})")]
            insert = f"INSERT OR IGNORE INTO {table} (rowid, {', '.join(columns)}) VALUES (?{', ?' * len(columns)})"
            new.executemany(insert, _readable_rows(old, table, damaged.setdefault))
        if "digests" in present:
            new.execute("INSERT OR IGNORE INTO digests SELECT body_digest(json), id FROM bodies")
    return list(damaged)


def _readable_rows(old: sqlite3.Connection, table: str, note_loss: Callable[[str], None]) -> Iterator[tuple[Any, ...]]:
    after, step = 0, 1
    while after < _HIGHEST_ROW:
        try:
            # One row at a time, since a cursor reads ahead and would lose the row before a bad one.
            row = old.execute(f"SELECT rowid, * FROM {table} WHERE rowid > ? LIMIT 1", (after,)).fetchone()
        except sqlite3.DatabaseError as problem:
            _raise_unless_damage(problem)
            note_loss(table)
            after, step = after + 1 + step // 256, step + 1 + step // 256
            continue
        if row is None:
            return
        after, step = max(after + 1, row[0]), 1
        if all(row[1 + column] is None or _is_json(row[1 + column]) for column in _TABLES[table]):
            yield row
        else:
            note_loss(table)


def _is_json(value: Any) -> bool:
    try:
        msgspec.json.decode(value)
    except (msgspec.DecodeError, UnicodeDecodeError, TypeError):
        return False
    return True


def _passes_check(old: sqlite3.Connection) -> bool:
    try:
        old.execute("PRAGMA writable_schema = RESET")
        return bool(old.execute("PRAGMA integrity_check(1)").fetchone()[0] == "ok")
    except sqlite3.DatabaseError as problem:
        _raise_unless_damage(problem)
        return False


def _raise_unless_damage(problem: sqlite3.DatabaseError) -> None:
    """Even to read, SQLite writes beside the journal. A full disk or a lock says nothing about the file itself."""
    code = getattr(problem, "sqlite_errorcode", 0)
    if code & 0xFF in _FAULTS_OF_THE_MACHINE and code not in _UNREADABLE_SECTOR:
        raise problem


def _drop_results_with_gaps(new: sqlite3.Connection, *, all_of_them: bool) -> None:
    """If the latest goes, the newest that is left takes its place."""
    query = "SELECT DISTINCT run FROM transcripts WHERE body NOT IN (SELECT id FROM bodies)"
    for (run,) in new.execute("SELECT id FROM runs" if all_of_them else query).fetchall():
        forget_runs(new.execute, "id = ?", run)
    new.execute("DELETE FROM transcripts WHERE run NOT IN (SELECT id FROM runs)")
    results = f"runs WHERE json_extract(ending, '$.facts.{REPLACED_NOTHING}') IS NULL"
    new.execute(
        f"UPDATE runs SET is_latest = 1 WHERE number = (SELECT max(number) FROM {results}) "
        "AND NOT EXISTS (SELECT 1 FROM runs WHERE is_latest)"
    )
