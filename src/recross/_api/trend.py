"""Following stored runs over time."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from recross._analysis.comparison import require_same_study
from recross._analysis.trend import Step, Trend, add_differences, compared, step_of
from recross._api.compare import side_of
from recross._api.results import Results
from recross._base.blocks import Page
from recross._core.errors import RecrossError
from recross._core.text import counted
from recross._report.trend import present
from recross._store.addresses import locate
from recross._store.history import kept_results
from recross._store.stored_run import StoredRun


class _Run(NamedTuple):
    started: str
    study: str
    folder: Path


def trend(folders: Sequence[Path]) -> tuple[Trend, Page]:
    """One folder stands for all the results that it keeps. Only four runs are in memory at a time."""
    is_history = len(folders) == 1 and locate(folders[0]).result is None
    runs, warnings = _history(folders[0]) if is_history else (_in_order(folders), [])
    if len(runs) < 2:
        raise RecrossError(
            f"a trend needs two results, and {folders[0]} is one. Give more runs, or run the study again into the "
            "same folder after a change."
        )
    steps: list[Step] = []
    moves = {}
    first: Results | None = None
    last: Results | None = None
    base: tuple[int, Results] | None = None
    for number, folder in runs.items():
        results = Results(folder)
        side = side_of(results)
        step = step_of(number, side, results._view)
        steps.append(step)
        if last:
            require_same_study(side_of(last), side)
        if base and step.measured:
            step.compared_with, before = base
            comparison = compared(side_of(before), side)
            add_differences(step, comparison, before._run, results._run)
            moves[number] = comparison.rule_moves
        if step.can_be_a_base or (step.measured and not base):
            base = (number, results)
            first = first or results
        if step.measured or not last:
            last = results
    assert last
    found = Trend(steps, dict(last._study.metrics), compared(side_of(first or last), side_of(last)), moves)
    page = present(found, last._page)
    page.warnings += warnings
    return found, page


def _in_order(folders: Sequence[Path]) -> dict[int, Path]:
    distinct = {folder.resolve(): folder for folder in folders}.values()
    runs = sorted(map(_glance, distinct), key=lambda run: run.started)
    return {number: run.folder for number, run in enumerate(runs, start=1)}


def _history(folder: Path) -> tuple[dict[int, Path], list[str]]:
    study = _glance(folder).study
    kept = [(each, _glance(each.folder).study == study) for each in kept_results(folder)]
    own = {each.number: each.folder for each, is_alike in kept if is_alike}
    warnings = [
        f"The folder's latest result is run {each.number}, which its last command repeated."
        for each, _ in kept
        if each.is_latest and any(other.number > each.number and not other.replaced_nothing for other, _ in kept)
    ]
    if others := len(kept) - len(own):
        warnings.append(f"Left out: {counted(others, 'result')} of another study than {study}.")
    return own or {1: folder}, warnings


def _glance(folder: Path) -> _Run:
    with closing(StoredRun(folder)) as run:
        return _Run(run.started, run.study, folder)
