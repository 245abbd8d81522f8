"""Comparing stored runs, and the assertion that tests use."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from recross._analysis.comparison import Comparison, Side
from recross._analysis.gates import check_gates, regression_verdicts
from recross._api.results import Results
from recross._api.specs import describe_problem
from recross._core.errors import RecrossError
from recross._report.comparison import ComparedRuns
from recross._studies.spec import Gate


@dataclass(frozen=True)
class _Loaded:
    results: Results
    side: Side

    @classmethod
    def of(cls, run: Results | str | os.PathLike[str]) -> "_Loaded":
        results = run if isinstance(run, Results) else Results(Path(run))
        return cls(results, Side(str(results.folder), results._measurements))


def compare(base: Results | Path, new: Results | Path | None, models: Sequence[str] = ()) -> ComparedRuns:
    """Two runs or, without `new`, two models of one."""
    before = _Loaded.of(base)
    is_one_run = new is None or (isinstance(new, Path) and new.resolve() == before.results.folder.resolve())
    after = before if new is None or is_one_run else _Loaded.of(new)
    if new is None and len(models) != 2:
        models = _the_two_models(before.side, models)
    comparison = Comparison.of_runs(before.side, after.side, models)
    comparison.require_common_cases()
    for loaded in {before.side.name: before, after.side.name: after}.values():
        if not loaded.results.complete:
            comparison.warnings.append(f"{loaded.side.name} is incomplete. Run its command again to finish it.")
    return ComparedRuns(comparison, before.results._view, after.results._view)


def _the_two_models(side: Side, given: Sequence[str]) -> list[str]:
    models = side.measurements.models
    if len(models) == 1:
        raise RecrossError(f"{side.name} has one model, so give a second run folder to compare it with.")
    if given or len(models) != 2:
        raise RecrossError(
            f"{side.name} has {', '.join(models)}. Give --model twice: the base model, then the new one."
        )
    return models


def assert_passes(
    run: Results | str | os.PathLike[str],
    /,
    *,
    gates: Sequence[Mapping[str, Any]] = (),
    baseline: Results | str | os.PathLike[str] | None = None,
) -> None:
    """Raise AssertionError unless the run is complete and passes every gate. Inconclusive is not a pass.

    The run's own gates count, those given here, and the absence of a regression against `baseline`:

        assert_passes(results, gates=[{"metric": "failure_rate", "at_most": 0.1}], baseline="runs/main")
    """
    __tracebackhide__ = True  # pytest then points at the caller
    results = _Loaded.of(run).results
    try:
        more = [Gate.model_validate(gate) for gate in gates]
    except ValidationError as refusal:
        raise RecrossError(f"gates: {describe_problem(refusal.errors()[0], Gate)}") from None
    check_gates(more, results._study)
    verdicts = [*results._verdicts, *results._judge(more)]
    if baseline is not None:
        verdicts += regression_verdicts(compare(_Loaded.of(baseline).results, results).comparison)
    if not verdicts:
        raise RecrossError("there is nothing to check. Give `gates` or a `baseline`, here or in the study.")
    problems = [str(verdict) for verdict in verdicts if verdict.result != "pass"]
    if not results.complete:
        problems.append("The run is incomplete: calls failed or it was stopped. Run it again.")
    if problems:
        raise AssertionError("\n".join([*problems, f"Report: {results.report}"]))
