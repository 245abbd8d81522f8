"""Runs of one study in the order of time, each beside the last one that was measured."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec import Struct

from recross._analysis.changes import changes
from recross._analysis.comparison import Comparison, Side
from recross._analysis.differences import Difference
from recross._analysis.rule_moves import RuleMove
from recross._base.claims import is_only_a_range
from recross._base.study import OWN_RULE, Metric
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
    """Since the last measured run: the kind of each, and its text."""
    differences: list[Difference] = []
    """Of the same figures from that run, on the cases that both have."""
    newly_broken: list[str] = []
    no_longer_broken: list[str] = []
    measured: bool = True
    """False for an outage: no figure has a value."""
    cause: str = ""
    """Of an outage."""
    compared_with: int | None = None
    """The number of the last run before it that was measured."""

    @property
    def can_be_a_base(self) -> bool:
        """Against a run of which over half is missing, a later change could go unseen."""
        return any(each.value is not None and not is_only_a_range(each) for each in self.estimates)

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
    """Of the last measured run with the first."""
    rule_moves: Mapping[int, Sequence[RuleMove]]
    """By the number of a run: since the one that it was compared with."""

    @property
    def measured(self) -> list[Step]:
        return [step for step in self.steps if step.measured]


def step_of(number: int, side: Side, view: RunView) -> Step:
    estimates = [each for each in view.estimates if each.metric in view.study.metrics and is_followed(each, side)]
    step = Step(number, side.name, view.run.started, view.run.status.complete, estimates)
    if all(each.value is None for each in estimates):
        step.measured = False
        step.cause = view.run.status.cause_of_failure or "nothing could be scored"
    return step


def add_differences(step: Step, comparison: Comparison, before: StoredRun, run: StoredRun) -> None:
    step.changes = [{"kind": change.kind, "text": change.text} for change in changes(comparison, before, run)]
    step.differences = [each for each in comparison.differences if is_followed(each, comparison.new)]
    step.newly_broken = [f"{each.model}: {each}" for each in comparison.newly_broken]
    step.no_longer_broken = [f"{each.model}: {each}" for each in comparison.no_longer_broken]


def compared(base: Side, new: Side) -> Comparison:
    """Models of one name belong together, and so do the only ones of two runs. Nothing need be in common."""
    old, now = base.measurements.models, new.measurements.models
    pairs: list[tuple[str | None, str | None]] = [(None, None)] * (None in new.measurements.by_model)
    pairs += [(old[0], now[0])] if len(old) == len(now) == 1 else [(name, name) for name in now if name in old]
    return Comparison(base, new, pairs)


def is_followed(figure: Estimate | Difference, side: Side) -> bool:
    """An overall figure, or that of one rule."""
    if figure.by.keys() in ({"rule"}, {OWN_RULE}):
        return next(iter(figure.by.values())) in side.rules.severities
    return not figure.by
