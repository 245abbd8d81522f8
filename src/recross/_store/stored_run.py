"""The reading side of a run folder. It needs no data files, models or keys."""

import json
import weakref
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from recross._core.errors import RecrossError
from recross._core.messages import FINISHED, RESUMABLE, Outcome
from recross._core.records import Transcript
from recross._store.addresses import FAILED, Address, locate
from recross._store.database import LATEST_FIRST, WITH_BODIES, connect, reading

_decode_transcript = msgspec.json.Decoder(Transcript).decode
INTERRUPTED = "it was interrupted"
"""Why a run stopped, after Ctrl-C or a signal."""
REPLACED_NOTHING = "replaced_nothing"
"""Among the facts of a run in which some role had no success, so that the folder kept its earlier result."""
LATER_FAILURE = "later_failure"
"""Among the facts of that earlier result: the number, the start and the cause of the run that failed after it."""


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
    turned_away: int = 0
    """The calls that the product's own guardrail blocked. Among the outcomes they are answered, as refusals."""

    @property
    def was_always_blocked(self) -> bool:
        """Whether calls finished, and a guardrail or a provider's filter blocked every one."""
        blocked = self.turned_away + self.outcomes.get(Outcome.BLOCKED, 0)
        finished = sum(self.outcomes.get(outcome, 0) for outcome in FINISHED)
        return 0 < finished == blocked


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
    def role_without_success(self) -> str | None:
        """A role, such as the judge, in which calls were needed and not one finished."""
        succeeded = {usage.role for usage in self.usages if usage.live or usage.replayed}
        return next((usage.role for usage in self.usages if usage.outcomes and usage.role not in succeeded), None)

    @property
    def cause_of_failure(self) -> str:
        """Why it stopped, or else the last fault of its calls."""
        faults = (usage.last_fault for usage in self.usages if usage.last_fault)
        return (self.stopped or next(faults, "")).rstrip(".")

    def way_to_finish(self, *, is_fresh: bool) -> str:
        if is_fresh and self.stopped == INTERRUPTED:
            return "Run the same command again within an hour to resume, or later without --fresh."
        if is_fresh:
            return "To finish it, run the same command without --fresh. With it, every call is made again."
        return "Run the same command again to resume."

    @property
    def always_blocked(self) -> list[str]:
        """The tested models that no call reached."""
        return [usage.model for usage in self.usages if usage.role == "model" and usage.was_always_blocked]

    def only_replayed(self, model: str | None) -> bool:
        """Whether all replies of this tested model came from the journal. None stands for every tested model."""
        tested = [usage for usage in self.usages if usage.role == "model" and model in (None, usage.model)]
        return any(usage.replayed for usage in tested) and not any(usage.live for usage in tested)

    @property
    def complete(self) -> bool:
        return not (self.stopped or self.calls_failed)


class StoredRun:
    """One result of a folder: the latest unless the path says which, or else what an unfinished run has stored."""

    def __init__(self, folder: Path) -> None:
        address = locate(folder)
        self.folder = address.folder
        self._is_the_latest = address.result is None
        self._connection = connect(address.home)
        self._is_wanted: Callable[[Transcript], bool] | None = None
        self.close = weakref.finalize(self, self._connection.close)
        with reading(folder):
            row = self._find(address)
            self._run: int = row[0]
            self.study: str = row[1]
            self.spec: dict[str, Any] = json.loads(row[2])
            self.started: str = row[3]
            self.status = (
                msgspec.json.decode(row[4], type=RunStatus) if row[4] else RunStatus(stopped="it has not finished")
            )

    @property
    def later_failure(self) -> dict[str, Any] | None:
        """The folder's last run, if it failed throughout and so left this one as the latest result."""
        return self.status.facts.get(LATER_FAILURE) if self._is_the_latest else None

    def numbered(self) -> Iterator[tuple[int, Transcript]]:
        """Every transcript in the order of the data, one at a time, with the number that `transcript` takes."""
        self._check_current()
        query = f"SELECT transcripts.rowid, json FROM {WITH_BODIES} WHERE run = ? ORDER BY position, part"
        with reading(self.folder):
            for number, body in self._connection.execute(query, (self._run,)):
                yield number, _decode_transcript(body)

    def numbers(self) -> list[int]:
        """The numbers of the transcripts, in the order of the data."""
        query = "SELECT rowid FROM transcripts WHERE run = ? ORDER BY position, part"
        return [number for (number,) in self._connection.execute(query, (self._run,))]

    def case_count(self) -> int:
        with reading(self.folder):
            query = "SELECT count(DISTINCT position) FROM transcripts WHERE run = ?"
            return int(self._connection.execute(query, (self._run,)).fetchone()[0])

    def transcripts(self) -> Iterator[Transcript]:
        return filter(self._is_wanted, (transcript for _, transcript in self.numbered()))

    @property
    def is_filtered(self) -> bool:
        return self._is_wanted is not None

    def keep_only(self, is_wanted: Callable[[Transcript], bool]) -> None:
        """From now on, `transcripts` gives only these."""
        self._is_wanted = is_wanted

    def transcript(self, number: int) -> Transcript:
        query = f"SELECT json FROM {WITH_BODIES} WHERE run = ? AND transcripts.rowid = ?"
        with reading(self.folder):
            row = self._connection.execute(query, (self._run, number)).fetchone()
            if row is None:
                self._check_current()
                raise KeyError(number)
            return _decode_transcript(row[0])

    def _find(self, address: Address) -> tuple[Any, ...]:
        home, result = address
        # Earlier releases gave such a run no number.
        has_failed = f"number IS NULL OR json_extract(ending, '$.facts.{REPLACED_NOTHING}')"
        failed = f"WHERE ending IS NOT NULL AND ({has_failed}) ORDER BY id DESC"
        choice = LATEST_FIRST if result is None else failed if result == FAILED else f"WHERE number = {int(result)}"
        query = f"SELECT id, study, spec, started, ending FROM runs {choice}"
        if row := self._connection.execute(query).fetchone():
            return tuple(row)
        if result:
            raise RecrossError(f"{home}: this folder keeps no result @{result}. See: recross history {home}")
        raise RecrossError(f"{home}: no run has started in this folder. Run a study with --out {home} first.")

    def _check_current(self) -> None:
        if not self._connection.execute("SELECT 1 FROM runs WHERE id = ?", (self._run,)).fetchone():
            raise RecrossError(f"{self.folder}: a later run has carried this one on. Load the folder again.")
