"""Runs of one study in the order of time, each beside the one before it."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import Struct

from recross._analysis.changes import changes
from recross._analysis.comparison import Comparison, Side
from recross._analysis.differences import Difference
from recross._base.study import Metric
from recross._base.view import RunView
from recross._core.records import Estimate
from recross._store.stored_run import StoredRun


class Step(Struct):
    """One run. It keeps only figures, so that a long history fits in memory."""

    number: int
    run: str
    started: str
    complete: bool
    estimates: list[Estimate]
    """Overall, and for each part such as a rule."""
    changes: list[dict[str, str]] = []
    """Since the run before: the kind of each, and its text."""
    differences: list[Difference] = []
    """Of the same figures from the run before, on the cases that both have."""
    newly_broken: list[str] = []

    @property
    def kinds(self) -> list[str]:
        return list(dict.fromkeys(change["kind"] for change in self.changes))

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(each.model for each in self.estimates if each.model))


@dataclass(frozen=True)
class Trend:
    steps: Sequence[Step]
    metrics: dict[str, Metric]
    overall: Comparison
    """Of the last run with the first."""


def step_of(number: int, side: Side, view: RunView) -> Step:
    estimates = [each for each in view.estimates if each.metric in view.study.metrics and is_followed(each, side)]
    return Step(number, side.name, view.run.started, view.run.status.complete, estimates)


def add_differences(step: Step, comparison: Comparison, before: StoredRun, run: StoredRun) -> None:
    step.changes = [{"kind": change.kind, "text": change.text} for change in changes(comparison, before, run)]
    step.differences = [each for each in comparison.differences if is_followed(each, comparison.new)]
    step.newly_broken = [f"{each.model}: {each}" for each in comparison.newly_broken]


def compared(base: Side, new: Side) -> Comparison:
    """Models of one name belong together, and so do the only ones of two runs. Nothing need be in common."""
    old, now = base.measurements.models, new.measurements.models
    pairs: list[tuple[str | None, str | None]] = [(None, None)] * (None in new.measurements.by_model)
    pairs += [(old[0], now[0])] if len(old) == len(now) == 1 else [(name, name) for name in now if name in old]
    return Comparison(base, new, pairs)


def is_followed(figure: Estimate | Difference, side: Side) -> bool:
    parts = [(figure.metric, key, value) for key, value in figure.by.items()]
    return not parts or (len(parts) == 1 and parts[0] in side.measurements.parts)
