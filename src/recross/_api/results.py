"""The results of a run, as Python sees them."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import msgspec

from recross._analysis.early_stop import with_watched_estimates
from recross._analysis.gates import exit_status, threshold_verdicts
from recross._analysis.human import checked_by_people, human_score_rows
from recross._analysis.measurements import Measurements
from recross._analysis.ranking import Place, rank
from recross._base.blocks import Page
from recross._base.registry import STUDIES, study_type
from recross._base.spec import Gate
from recross._base.study import AnyStudy
from recross._base.view import RunView
from recross._core.errors import RecrossError
from recross._core.records import Estimate, Transcript, Verdict
from recross._core.validation import STORED
from recross._report.decisions import describe_decisions
from recross._report.pages import page_of
from recross._store.stored_run import StoredRun

REPORT_FILE = "report.html"
_ALL_BLOCKED = (
    "Every call was blocked, so nothing shows how the model behaves: a wrong key can look the same. "
    "Check the key and the endpoint's `blocked`, and run it with --fresh, or add a case that gets through."
)


class Results:
    """What a run folder holds. Get one from `run`, `arun` or `load`."""

    def __init__(self, folder: Path, _on_transcript: Callable[[Transcript], None] | None = None) -> None:
        self._run, self._study = open_run(folder)
        transcripts = self._run.transcripts()
        summary = self._study.summarise(_shown_to(_on_transcript, transcripts) if _on_transcript else transcripts)
        if self._study.spec.early_stop:
            summary.estimates = with_watched_estimates(summary.estimates, self._measurements)
        summary.estimates += self._study.follow_up_estimates(self._run.status.facts)
        self._rules = summary.rules
        checked = checked_by_people(self._run, self._study)
        self._view = RunView(self._run, self._study, [*summary.estimates, *checked.estimates], summary.details)
        self._warnings = [*summary.warnings, *checked.warnings]

    @property
    def folder(self) -> Path:
        return self._run.folder

    @property
    def study(self) -> str:
        """dialogues, probes or debate."""
        return self._run.study

    @property
    def report(self) -> Path:
        return self.folder / REPORT_FILE

    @property
    def estimates(self) -> list[Estimate]:
        """Every figure, as in summary.json."""
        return list(self._view.estimates)

    @property
    def calls(self) -> dict[str, int]:
        """How many calls were `live`, and how many were `replayed` from the journal."""
        return self._run.status.calls

    @property
    def complete(self) -> bool:
        """False if the run stopped early or calls failed, so that running it again would add to it."""
        return self._run.status.complete

    @property
    def warnings(self) -> list[str]:
        """What a reader must know before trusting the figures."""
        return list(self._page.warnings)

    def estimate(self, metric: str, /, *, model: str | None = None, **by: str | int) -> Estimate:
        """One figure, such as `estimate("failure_rate", dimension="privacy")`. With several models, name one."""
        found = [each for each in self._view.estimates if (each.metric, each.by) == (metric, by)]
        chosen = [each for each in found if each.model == model] or (found if model is None else [])
        if len(chosen) == 1:
            return chosen[0]
        if found:
            raise RecrossError(f"say which model: one of {', '.join(str(each.model) for each in found)}.")
        metrics = dict.fromkeys(each.metric for each in self._view.estimates)
        raise RecrossError(f"this run has no {metric!r}{f' by {by}' if by else ''}. It has: {', '.join(metrics)}.")

    def scores(self) -> Iterator[dict[str, Any]]:
        """Every measurement, as in scores.jsonl."""
        for transcript in self._run.transcripts():
            yield from transcript.score_rows()
        yield from human_score_rows(self._run, self._study)

    def transcripts(self) -> Iterator[dict[str, Any]]:
        """Every conversation, with its turns and their scores (under the key `marks`)."""
        return (msgspec.to_builtins(transcript) for transcript in self._run.transcripts())

    def to_pandas(self, table: Literal["scores", "estimates", "turns"] = "scores", /) -> Any:
        """The measurements, the figures or the replies as a pandas DataFrame. Needs the `export` extra."""
        from recross._export.frames import frame

        return frame(self._view, table)

    def _repr_html_(self) -> str:
        from recross._report.notebook import notebook_html

        return notebook_html(self._page)

    def __repr__(self) -> str:
        return f"<Results of the {self.study} study in {self.folder}>"

    @cached_property
    def _page(self) -> Page:
        page = page_of(self._view, self._warnings)
        describe_decisions(page, self._view, self._verdicts, self._ranking)
        return page

    @cached_property
    def _measurements(self) -> Measurements:
        return Measurements.of(self._run, self._study)

    @cached_property
    def _ranking(self) -> list[Place]:
        return rank(self._measurements, self._view) if len(self._view.models) > 1 else []

    @cached_property
    def _verdicts(self) -> list[Verdict]:
        stored = msgspec.convert(self._run.status.facts.get("regression", []), list[Verdict])
        return [*self._own_verdicts, *map(self._with_caveat, stored)]

    @cached_property
    def _own_verdicts(self) -> list[Verdict]:
        """Those that need no other run."""
        own = map(self._with_caveat, self._study.verdicts(self._view))
        verdicts = [*self._judge([*self._study.spec.gates, *self._study.implied_gates(self._view)]), *own]
        for model in self._run.status.always_blocked:
            if not any(verdict.model == model for verdict in verdicts):
                verdicts.append(Verdict("a reply that was not blocked", model, "inconclusive", _ALL_BLOCKED))
        return verdicts

    def _judge(self, gates: Sequence[Gate]) -> list[Verdict]:
        verdicts = threshold_verdicts(gates, self._view.estimates, self._study, lambda: self._measurements)
        return [self._with_caveat(verdict) for verdict in verdicts]

    def _with_caveat(self, verdict: Verdict) -> Verdict:
        """A model that no call reached cannot pass. Replayed calls show a model as it was, and it can change."""
        if verdict.result == "pass" and verdict.model in self._run.status.always_blocked:
            return msgspec.structs.replace(verdict, result="inconclusive", reason=_ALL_BLOCKED)
        if verdict.result != "pass" or not self._run.status.only_replayed(verdict.model):
            return verdict
        caveat = "This rests on replayed calls alone: to test the model as it is now, use --fresh."
        return msgspec.structs.replace(verdict, reason=f"{verdict.reason} {caveat}")

    @property
    def _exit_status(self) -> int:
        return exit_status(self._verdicts, complete=self.complete)


def _shown_to(observer: Callable[[Transcript], None], transcripts: Iterator[Transcript]) -> Iterator[Transcript]:
    for transcript in transcripts:
        observer(transcript)
        yield transcript


def open_run(folder: Path) -> tuple[StoredRun, AnyStudy]:
    run = StoredRun(folder)
    if run.study not in STUDIES:
        raise RecrossError(f"{folder}: this folder holds no run of a study, but of {run.study}. Give a study's --out.")
    study = study_type(run.study)
    return run, study(study.spec_type.model_validate(run.spec, context=STORED))


def load(folder: str | os.PathLike[str], /) -> Results:
    """Read a run folder. It calls no model, and needs neither the data files nor any key.

    "DIR@2" names the folder's second result; `recross history DIR` lists them.
    """
    return Results(Path(folder))
