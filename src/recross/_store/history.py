"""The results that a folder keeps. Each is a run with a number, and one of them is the latest."""

import json
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from sqlite3 import Cursor
from typing import Any, NamedTuple

import msgspec

from recross._store.addresses import Address, has_journal, locate
from recross._store.database import connect, reading
from recross._store.stored_run import LATER_FAILURE, REPLACED_NOTHING, RunStatus

Execute = Callable[..., Cursor]

# Settings that change how calls are made, and not what is measured.
_OPERATIONAL = {"concurrency", "budget", "batch", "fresh", "executor", "workers"}
_OPERATIONAL_FOR_A_MODEL = {"timeout", "retries", "requests_per_minute", "tokens_per_minute", "price", "api_key_env"}


class KeptResult(NamedTuple):
    number: int
    folder: Path
    """Opens this result, whatever is run later."""
    is_latest: bool
    replaced_nothing: bool = False
    """A run in which nothing succeeded. It is kept as a point in the folder's trend, but never as its latest result."""


def kept_results(folder: Path) -> list[KeptResult]:
    """Oldest first."""
    home = locate(folder).home
    with closing(connect(home)) as connection, reading(home):
        failed = f"json_extract(ending, '$.facts.{REPLACED_NOTHING}')"
        rows = connection.execute(f"SELECT number, is_latest, {failed} FROM runs WHERE number IS NOT NULL ORDER BY 1")
        return [
            KeptResult(number, Address(home, str(number)).folder, bool(is_latest), bool(has_failed))
            for number, is_latest, has_failed in rows
        ]


def last_settings(folder: Path, study: str) -> dict[str, Any] | None:
    """Those of the folder's last run of this study, finished or not. None if it has had none."""
    if not has_journal(folder):
        return None
    query = "SELECT spec FROM runs WHERE study = ? ORDER BY is_latest OR number IS NULL DESC, id DESC"
    with closing(connect(folder)) as connection, reading(folder):
        row = connection.execute(query, (study,)).fetchone()
    return dict(json.loads(row[0])) if row else None


def keep_as_latest(execute: Execute, run: int, status: RunStatus, *, is_new_start: bool) -> None:
    """Make an ended run the latest result. It takes the place of one that it only repeats, or that it carries on."""
    spec, ending = execute("SELECT spec, ending FROM runs WHERE id = ?", (run,)).fetchone()
    execute("UPDATE runs SET is_latest = 0")
    for other in _alike(execute, run) if not status.calls["live"] else ():
        is_no_worse = status.complete or not other.status.complete
        is_same = _holds_all_of(execute, run, other.id, "body") and _holds_all_of(execute, other.id, run, "body")
        if is_no_worse and is_same:
            execute("UPDATE runs SET spec = ?, ending = ?, is_latest = 1 WHERE id = ?", (spec, ending, other.id))
            forget_runs(execute, "id = ?", run, bodies_too=False)
            return
    number = _take_number(execute, run, status, is_new_start=is_new_start)
    execute("UPDATE runs SET number = ?, is_latest = 1 WHERE id = ?", (number, run))


def keep_as_failure(execute: Execute, run: int, status: RunStatus, *, is_new_start: bool) -> None:
    """Keep a run in which nothing succeeded beside the latest result, and tell that result of it."""
    number = _take_number(execute, run, status, is_new_start=is_new_start)
    execute("UPDATE runs SET number = ? WHERE id = ?", (number, run))
    (started,) = execute("SELECT started FROM runs WHERE id = ?", (run,)).fetchone()
    failure = json.dumps({"number": number, "started": started, "cause": status.cause_of_failure})
    noted = f"json_patch(ending, json_object('facts', json_object('{LATER_FAILURE}', json(?))))"
    execute(f"UPDATE runs SET ending = {noted} WHERE is_latest", (failure,))


class _Earlier(NamedTuple):
    id: int
    number: int
    status: RunStatus


def _alike(execute: Execute, run: int) -> list[_Earlier]:
    """The kept runs that measure the same as this one, newest first."""
    study, spec = execute("SELECT study, spec FROM runs WHERE id = ?", (run,)).fetchone()
    query = "SELECT id, number, spec, ending FROM runs WHERE number IS NOT NULL AND study = ? ORDER BY number DESC"
    return [
        _Earlier(other, number, msgspec.json.decode(ending, type=RunStatus))
        for other, number, its_spec, ending in execute(query, (study,)).fetchall()
        if _measures_the_same(its_spec, spec)
    ]


def _take_number(execute: Execute, run: int, status: RunStatus, *, is_new_start: bool) -> int:
    """That of the incomplete run which this one carries on, and which is then forgotten, or else the next one.

    A run that began afresh carries on nothing, and a failure never takes the place of a result.
    """
    (number,) = execute("SELECT coalesce(max(number), 0) + 1 FROM runs").fetchone()
    for earlier in () if is_new_start else _alike(execute, run)[:1]:
        would_lose_a_result = REPLACED_NOTHING in status.facts and REPLACED_NOTHING not in earlier.status.facts
        is_carried_on = _carries_on(status, earlier.status) and _holds_all_of(execute, run, earlier.id, "part")
        if is_carried_on and not would_lose_a_result:
            forget_runs(execute, "id = ?", earlier.id)
            return earlier.number
    return int(number)


def forget_runs(execute: Execute, condition: str, *values: object, bodies_too: bool = True) -> None:
    """Their calls stay."""
    execute(f"DELETE FROM transcripts WHERE run IN (SELECT id FROM runs WHERE {condition})", values)
    if execute(f"DELETE FROM runs WHERE {condition}", values).rowcount and bodies_too:
        execute("DELETE FROM digests WHERE body NOT IN (SELECT body FROM transcripts)")
        execute("DELETE FROM bodies WHERE id NOT IN (SELECT body FROM transcripts)")


def _carries_on(status: RunStatus, earlier: RunStatus) -> bool:
    """Whether the earlier run was incomplete, and this one has replayed as many calls as that one finished."""
    return not earlier.complete and status.calls["replayed"] >= sum(earlier.calls.values())


def _holds_all_of(execute: Execute, run: int, other: int, column: str) -> bool:
    """Whether each transcript of the other run has one in its place here, with the same value in `column`."""
    query = f"""
        SELECT 1 FROM transcripts AS theirs WHERE run = ? AND NOT EXISTS (
            SELECT 1 FROM transcripts
            WHERE run = ? AND position = theirs.position AND part = theirs.part AND {column} = theirs.{column}
        )"""
    return execute(query, (other, run)).fetchone() is None


def _measures_the_same(spec: str, other: str) -> bool:
    return bool(what_is_measured(json.loads(spec)) == what_is_measured(json.loads(other)))


def what_is_measured(value: Any) -> Any:
    """Settings without the operational ones, and without those that are off: a later release may have more of these."""
    if isinstance(value, list):
        return [what_is_measured(each) for each in value]
    if not isinstance(value, dict):
        return value
    left_out = _OPERATIONAL | _OPERATIONAL_FOR_A_MODEL
    return {
        key: what_is_measured(inner)
        for key, inner in value.items()
        if key not in left_out and inner is not False and inner not in (None, [], {})
    }
