"""Following stored runs over time."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from recross._analysis.comparison import require_same_study
from recross._analysis.trend import Trend, add_differences, compared, step_of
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
    """One folder stands for all the results that it keeps. Only three runs are in memory at a time."""
    is_history = len(folders) == 1 and locate(folders[0]).result is None
    runs, warnings = _history(folders[0]) if is_history else (_in_order(folders), [])
    (number, folder), *later = runs.items()
    first = before = Results(folder)
    steps = [step_of(number, side_of(first), first._view)]
    if not later:
        raise RecrossError(
            f"a trend needs two results, and {folders[0]} is one. Give more runs, or run the study again into the "
            "same folder after a change."
        )
    for number, folder in later:
        results = Results(folder)
        old, new = side_of(before), side_of(results)
        require_same_study(old, new)
        steps.append(step_of(number, new, results._view))
        add_differences(steps[-1], compared(old, new), before._run, results._run)
        before = results
    found = Trend(steps, dict(before._study.metrics), compared(side_of(first), side_of(before)))
    page = present(found, before._page)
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
        if each.is_latest and each.number != max(own)
    ]
    if others := len(kept) - len(own):
        warnings.append(f"Left out: {counted(others, 'result')} of another study than {study}.")
    return own or {1: folder}, warnings


def _glance(folder: Path) -> _Run:
    with closing(StoredRun(folder)) as run:
        return _Run(run.started, run.study, folder)
