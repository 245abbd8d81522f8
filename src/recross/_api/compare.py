"""Comparing stored runs, and the assertion that tests use."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from recross._analysis.comparison import Comparison, Side, require_comparable
from recross._analysis.gates import check_gates
from recross._api.results import Results
from recross._base.spec import Gate
from recross._core.errors import RecrossError
from recross._core.validation import validated
from recross._report.calls import later_failure_in_words
from recross._report.comparison.page import ComparedRuns


def compare(base: Path, new: Path | None, models: Sequence[str] = ()) -> ComparedRuns:
    """Two runs or, without `new`, two models of one."""
    before = Results(base)
    if new is None and len(models) != 2:
        models = _the_two_models(side_of(before), models)
    return _compared(before, before if new is None or new.resolve() == base.resolve() else Results(new), models)


def _compared(base: Results, new: Results, models: Sequence[str] = ()) -> ComparedRuns:
    sides = {results: side_of(results) for results in (base, new)}
    comparison = Comparison.of_runs(sides[base], sides[new], models)
    comparison.require_common_cases()
    for results, side in sides.items():
        if not results.complete:
            way_out = results._run.status.way_to_finish(is_fresh=results._study.spec.fresh)
            comparison.warnings.append(f"{side.name} is incomplete. {way_out}")
        later_failure = later_failure_in_words(results._run)
        if later_failure:
            comparison.warnings.append(f"{side.name}: {later_failure}")
    return ComparedRuns(comparison, base._view, new._view, new._own_verdicts)


def side_of(results: Results) -> Side:
    side = Side(str(results.folder), results._measurements, results._rules)
    require_comparable(side)
    return side


def _loaded(run: Results | str | os.PathLike[str]) -> Results:
    return run if isinstance(run, Results) else Results(Path(run))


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
    results = _loaded(run)
    more = [validated(Gate, gate, lambda _: "gates") for gate in gates]
    check_gates(more, results._study)
    verdicts = [*results._verdicts, *results._judge(more)]
    if baseline is not None:
        verdicts += _compared(_loaded(baseline), results).verdicts()
    if not verdicts:
        raise RecrossError("there is nothing to check. Give `gates` or a `baseline`, here or in the study.")
    problems = [str(verdict) for verdict in verdicts if verdict.result != "pass"]
    if not results.complete:
        way_out = results._run.status.way_to_finish(is_fresh=results._study.spec.fresh)
        problems.append(f"The run is incomplete: calls failed or it was stopped. {way_out}")
    later_failure = later_failure_in_words(results._run)
    if later_failure:
        problems.append(f"{later_failure} Run it again.")
    if problems:
        raise AssertionError("\n".join([*problems, f"Report: {results.report}"]))
