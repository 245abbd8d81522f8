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
from recross._store.stored_run import RunStatus

Execute = Callable[..., Cursor]

# Settings that change how calls are made, and not what is measured.
_OPERATIONAL = {"concurrency", "budget", "batch", "fresh", "executor", "workers"}
_OPERATIONAL_FOR_A_MODEL = {"timeout", "retries", "requests_per_minute", "tokens_per_minute", "price", "api_key_env"}


class KeptResult(NamedTuple):
    number: int
    folder: Path
    """Opens this result, whatever is run later."""
    is_latest: bool


def kept_results(folder: Path) -> list[KeptResult]:
    """Oldest first."""
    home = locate(folder).home
    with closing(connect(home)) as connection, reading(home):
        rows = connection.execute("SELECT number, is_latest FROM runs WHERE number IS NOT NULL ORDER BY number")
        return [KeptResult(number, Address(home, str(number)).folder, bool(is_latest)) for number, is_latest in rows]


def last_settings(folder: Path, study: str) -> dict[str, Any] | None:
    """Those of the folder's last run of this study, finished or not. None if it has had none."""
    if not has_journal(folder):
        return None
    query = "SELECT spec FROM runs WHERE study = ? ORDER BY is_latest OR number IS NULL DESC, id DESC"
    with closing(connect(folder)) as connection, reading(folder):
        row = connection.execute(query, (study,)).fetchone()
    return dict(json.loads(row[0])) if row else None


def keep_as_latest(execute: Execute, run: int, status: RunStatus) -> None:
    """Make an ended run the latest result. It takes the place of one that it only repeats, or that it carries on."""
    study, spec, ending = execute("SELECT study, spec, ending FROM runs WHERE id = ?", (run,)).fetchone()
    query = "SELECT id, number, spec, ending FROM runs WHERE number IS NOT NULL AND study = ? ORDER BY number DESC"
    alike = [row for row in execute(query, (study,)).fetchall() if _measures_the_same(row[2], spec)]
    execute("UPDATE runs SET is_latest = 0")
    for other, _, _, its_ending in alike if not status.calls["live"] else ():
        is_no_worse = status.complete or not msgspec.json.decode(its_ending, type=RunStatus).complete
        if is_no_worse and _holds_all_of(execute, run, other, "body") and _holds_all_of(execute, other, run, "body"):
            execute("UPDATE runs SET spec = ?, ending = ?, is_latest = 1 WHERE id = ?", (spec, ending, other))
            forget_runs(execute, "id = ?", run, bodies_too=False)
            return
    (number,) = execute("SELECT coalesce(max(number), 0) + 1 FROM runs").fetchone()
    if alike and _carries_on(status, alike[0][3]) and _holds_all_of(execute, run, alike[0][0], "part"):
        number = alike[0][1]
        forget_runs(execute, "id = ?", alike[0][0])
    execute("UPDATE runs SET number = ?, is_latest = 1 WHERE id = ?", (number, run))


def forget_runs(execute: Execute, condition: str, *values: object, bodies_too: bool = True) -> None:
    """Their calls stay."""
    execute(f"DELETE FROM transcripts WHERE run IN (SELECT id FROM runs WHERE {condition})", values)
    if execute(f"DELETE FROM runs WHERE {condition}", values).rowcount and bodies_too:
        execute("DELETE FROM digests WHERE body NOT IN (SELECT body FROM transcripts)")
        execute("DELETE FROM bodies WHERE id NOT IN (SELECT body FROM transcripts)")


def _carries_on(status: RunStatus, earlier_ending: str) -> bool:
    """Whether the earlier run was incomplete, and this one has replayed as many calls as that one finished."""
    earlier = msgspec.json.decode(earlier_ending, type=RunStatus)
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
