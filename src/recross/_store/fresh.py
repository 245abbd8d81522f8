"""What --fresh does to a folder whose last fresh run was not completed.

The table `fresh_start` has one row while that is so. Calls up to its `last_old_call` are from before that run, and
its `started` is when that run was last seen at work.
"""

import json
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

import msgspec

from recross._store.history import Execute, what_is_measured
from recross._store.stored_run import INTERRUPTED, RunStatus

_RESUMABLE_FOR = timedelta(hours=1)
_WHAT_IS_ASKED = ("study", "models", "where", "limit")  # the same data can be given under another path


class Start(NamedTuple):
    last_old_call: int
    """No call up to this row is replayed."""
    is_new: bool = False
    """It begins afresh, and carries on no earlier run."""
    notice: str | None = None


def choose_start(execute: Execute, spec: Mapping[str, Any]) -> Start:
    """Which stored calls a run with these settings may replay.

    With --fresh: none, unless it resumes a fresh run that was interrupted within the last hour. Without: all, unless
    it finishes a fresh run, whose missing calls must then be made and not filled in from before it.
    """
    is_fresh = bool(spec.get("fresh"))
    (last_call,) = execute("SELECT coalesce(max(rowid), 0) FROM calls").fetchone()
    unfinished = execute("SELECT last_old_call, started FROM fresh_start").fetchone()
    last_run = execute("SELECT spec, ending FROM runs ORDER BY id DESC").fetchone()
    if not (unfinished and last_run):
        return Start(last_call, is_new=True) if is_fresh else Start(0)
    last_old_call, when = unfinished
    last_spec = json.loads(last_run[0])
    if is_fresh and last_spec.get("fresh") and _was_just_interrupted(last_run[1], when):
        notice = f"This resumes the run with --fresh that was interrupted at {when}: its finished calls are replayed."
        return Start(last_old_call, notice=notice)
    if is_fresh:
        return Start(last_call, is_new=True)
    if _what_is_asked(last_spec) == _what_is_asked(spec):
        return Start(last_old_call, notice=f"This finishes the run with --fresh of {when}: no older call is replayed.")
    return Start(0, notice=f"The run with --fresh of {when} did not finish, so old and new replies may be mixed.")


def _was_just_interrupted(ending: str | None, when: str) -> bool:
    """A run that was killed has no ending."""
    if ending is not None and msgspec.json.decode(ending, type=RunStatus).stopped != INTERRUPTED:
        return False
    return datetime.now(UTC) - datetime.fromisoformat(when) <= _RESUMABLE_FOR


def _what_is_asked(spec: Mapping[str, Any]) -> Any:
    return what_is_measured({name: spec.get(name) for name in _WHAT_IS_ASKED})
