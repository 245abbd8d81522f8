"""Following a run as it plays, for the decisions that cannot wait for its report: the baseline, and the early stop."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from recross._analysis.comparison import Comparison, Side, nothing_in_common, pair_models, require_same_study
from recross._analysis.early_stop import answer_is_known, check_early_stop
from recross._analysis.gates import check_gates
from recross._analysis.measurements import Measurements
from recross._analysis.regression import regression_verdicts
from recross._api.results import open_run
from recross._calls.roles import TESTED
from recross._core.errors import RecrossError
from recross._core.models import ModelSpec
from recross._core.records import Verdict
from recross._running.runner import Run
from recross._store.journal import Journal
from recross._store.stored_run import RunStatus


class Watch:
    """Made before any call, so that a gate or a baseline that cannot work costs nothing."""

    def __init__(self, run: Run, out: Path | None) -> None:
        study = run.study
        self._run, self._spec = run, study.spec
        self._new = Side(str(out or "this run"), Measurements(study))
        check_gates(study.spec.gates, study)
        if study.spec.early_stop:
            check_early_stop(study)
        self._base = self._baseline(Path(study.spec.baseline), out) if study.spec.baseline else None

    async def play(self, journal: Journal) -> RunStatus:
        run, measurements = self._run, self._new.measurements
        if self._base or self._spec.early_stop:
            run.on_transcript = measurements.add
        if self._spec.early_stop:
            measurements.cut_short = True
            run.has_enough = lambda: answer_is_known(measurements, self._regression(self._comparison()))
        run_status = await run.play(journal)
        # An edit to a Python model changes nothing in the settings, so a comparison could not otherwise see it.
        run_status.facts["fingerprints"] = {each.label: run.roles.model(each).fingerprint for each in self._tested()}
        measurements.cut_short = run.cases_played < len(run.cases)
        if comparison := self._comparison():
            # Stored, since the baseline's folder may be gone when this run is read.
            run_status.facts["regression"] = msgspec.to_builtins(self._regression(comparison))
            run_status.facts["regression_warnings"] = comparison.warnings
        if self._spec.early_stop:
            run_status.facts["early_stop"] = self._savings(run_status)
        return run_status

    def _tested(self) -> list[ModelSpec]:
        return [model for role, model in self._run.study.roles() if role == TESTED]

    def _baseline(self, folder: Path, out: Path | None) -> Side:
        if out and folder.resolve() == out.resolve():
            raise RecrossError(f"{folder}: this run would replace its own baseline. Choose another --out.")
        base = Side(str(folder), Measurements.of(*open_run(folder)))
        require_same_study(base, self._new)
        if self._spec.models:
            pair_models(base.measurements.models, list(dict.fromkeys(model.label for model in self._spec.models)))
        known = {key.case for plays in base.measurements.by_model.values() for key in plays}
        if not any(case.id in known for case in self._run.cases):
            raise nothing_in_common(base, self._new)
        return base

    def _comparison(self) -> Comparison | None:
        return Comparison.of_runs(self._base, self._new) if self._base and self._new.measurements.models else None

    @staticmethod
    def _regression(comparison: Comparison | None) -> Sequence[Verdict]:
        return regression_verdicts(comparison) if comparison else []

    def _savings(self, run_status: RunStatus) -> dict[str, Any]:
        played, cases = self._run.cases_played, len(self._run.cases)
        calls = sum(run_status.calls.values())
        return {"cases_played": played, "cases": cases, "calls_saved": round(calls * (cases - played) / played)}
