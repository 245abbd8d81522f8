"""From figures to a decision: pass, fail, or inconclusive."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from recross._analysis.corrections import contradiction
from recross._analysis.measurements import Measurements
from recross._base.blocks import Figure, Unit, format_value, percent
from recross._base.claims import agreed, conclude, is_only_a_range, widest_interval
from recross._base.estimate_index import EstimateIndex
from recross._base.metrics import level_unit
from recross._base.spec import Gate
from recross._base.study import AnyStudy, Metric
from recross._core.errors import RecrossError, unknown
from recross._core.exit_status import ExitStatus
from recross._core.records import Estimate, Result, Verdict
from recross._core.text import fold
from recross._policy.untested import UNTESTED
from recross._stats.intervals import RATE

COVERAGE = "coverage"
LEAST_COVERAGE = 0.9
SCORE_MORE = "Mend what kept them from being scored, which the report's warnings name, and run it again."
_NO_SUCH_FIGURE = (
    "This run has no such figure. Add cases that give it, or gate on one of the `estimates` in summary.json."
)
_FROM_LABELS_OR_PANELS = ("corrected_", "human_", "judge_", "rater_", "panel_")


def exit_status(verdicts: Iterable[Verdict], *, complete: bool = True) -> ExitStatus:
    """A failure stands whatever is missing. Short of that, finishing the run comes before judging it."""
    results = {verdict.result for verdict in verdicts}
    if "fail" in results:
        return ExitStatus.GATE_FAILED
    if not complete:
        return ExitStatus.RESUMABLE
    return ExitStatus.INCONCLUSIVE if "inconclusive" in results else ExitStatus.DONE


def check_gates(gates: Iterable[Gate], study: AnyStudy) -> None:
    """Refuse a gate that could never be decided."""
    known = [*study.metrics, COVERAGE, *sorted(study.other_metrics - {COVERAGE})]
    models = list(dict.fromkeys(model.label for model in study.spec.models))
    for gate in gates:
        if gate.metric not in known and not gate.metric.startswith(_FROM_LABELS_OR_PANELS):
            raise RecrossError(f"gates: {unknown('metric', gate.metric, known)}")
        if gate.model and models and gate.model not in models:
            raise RecrossError(f"gates: {unknown('model', gate.model, models)}")
        metric = Metric() if gate.metric == COVERAGE else study.metrics.get(gate.metric)
        if metric and not metric.bounds[0] <= gate.threshold <= metric.bounds[1]:
            hint = " Rates are fractions: write 0.1 for 10 %." if metric.bounds == RATE else ""
            raise RecrossError(f"gates: {gate}: it lies between {metric.bounds[0]:g} and {metric.bounds[1]:g}.{hint}")


def is_in_slice(gate: Gate, tags: Mapping[str, str | int]) -> bool:
    return all(fold(str(tags.get(fold(name), ""))) == fold(value) for name, value in gate.by.items())


def threshold_verdicts(
    gates: Iterable[Gate], estimates: Sequence[Estimate], study: AnyStudy, measurements: Callable[[], Measurements]
) -> Iterator[Verdict]:
    """One verdict for each gate and each model that it is about."""
    index = EstimateIndex(estimates)

    def is_cut_short() -> bool:
        return bool(study.spec.early_stop) and measurements().cut_short

    def verdict(gate: Gate, found: Estimate) -> Verdict:
        if is_about_these_cases(gate, study):
            rate = index.get(study.counts.get(gate.metric, gate.metric), found.model, **found.by)
            is_count = gate.metric in study.counts
            result, reason = _count_verdict(gate, found, rate, is_count=is_count, is_cut_short=is_cut_short)
        else:
            result, reason = _interval_verdict(gate, found, study.metrics.get(gate.metric))
        untested = _untested_part(found, estimates) if result != "fail" else None
        if untested:
            return Verdict(str(gate), found.model, "inconclusive", untested)
        objection = contradiction(gate, found, index, study) if result == "pass" else None
        if objection:
            return Verdict(str(gate), found.model, "inconclusive", f"{reason} {objection}")
        return Verdict(str(gate), found.model, result, reason)

    for gate in gates:
        if gate.metric == COVERAGE:
            verdicts = list(_coverage_verdicts(gate, measurements()))
        else:
            verdicts = [verdict(gate, each) for each in estimates if _is_about(gate, each)]
        yield from verdicts or [Verdict(str(gate), gate.model, "inconclusive", _NO_SUCH_FIGURE)]


def _untested_part(found: Estimate, estimates: Sequence[Estimate]) -> str | None:
    """Why a figure cannot vouch for what it covers, if it cannot. An overall one covers each rule that it counts."""
    if (found.note or "").startswith(UNTESTED):
        return found.note
    if found.by:
        return None
    for part in estimates:
        note = part.note or ""
        if (part.metric, part.model) == (found.metric, found.model) and "rule" in part.by and note.startswith(UNTESTED):
            return f"{UNTESTED}for the rule {part.by['rule']}, {note.removeprefix(UNTESTED)}"
    return None


def _is_about(gate: Gate, found: Estimate) -> bool:
    if found.metric != gate.metric or gate.model not in (None, found.model):
        return False
    return len(found.by) == len(gate.by) and is_in_slice(gate, found.by)


def is_about_these_cases(gate: Gate, study: AnyStudy) -> bool:
    """A gate on a count, or one that allows no failure at all, needs no interval: it is not about a population."""
    metric = study.metrics.get(gate.metric)
    is_rate = metric.bounds == RATE if metric else gate.metric in study.other_metrics and "_rate" in gate.metric
    return gate.metric in study.counts or gate.metric in study.exact_shares or (is_rate and gate.at_most == 0)


def _count_verdict(
    gate: Gate, found: Estimate, rate: Estimate | None, *, is_count: bool, is_cut_short: Callable[[], bool]
) -> tuple[Result, str]:
    """Decided by what was seen, if the unscored plays could not change that. `rate` is that of the same thing."""
    if found.value is None:
        return "inconclusive", _not_measured(found)
    if is_count:
        least, most = found.extremes or (found.value, found.high or found.value)
        reading = f"The count is {found.value:,.0f}"
    else:
        least, most = found.extremes or (found.value, found.value)
        reading = f"It is {reading_of(found, 'rate')}" if found.value else "None was seen"
    note = f" {found.note}" if is_count and found.note else ""
    is_allowed = agreed(gate.allows(value) for value in (found.value, least, most))
    if is_allowed is None:
        return (
            "inconclusive",
            f"{reading}, but {_unscored(found)} could not be scored, and those could decide it.{note} {SCORE_MORE}",
        )
    if is_cut_short() and is_allowed == (gate.at_most is not None):
        return "inconclusive", f"{reading}, but not every case was played. Run it without early stopping."
    if not is_allowed or gate.at_most is None or rate is None or rate.high is None:
        return "pass" if is_allowed else "fail", f"{reading}.{note}"
    unseen = f"with n={rate.n:,}, a true rate of up to {percent(rate.high, 1)} could have gone unseen (95% interval)"
    return "pass", f"{reading}; {unseen}.{note}"


def _interval_verdict(gate: Gate, found: Estimate, metric: Metric | None) -> tuple[Result, str]:
    """Decided only if the whole interval is on one side of the threshold, whatever is missing."""
    if found.value is None or found.low is None or found.high is None:
        return "inconclusive", _not_measured(found)

    def result_of(reading: Estimate) -> Result:
        is_allowed = agreed(gate.allows(end or 0.0) for end in (reading.low, reading.high))
        if is_allowed is None:
            return "inconclusive"
        return "pass" if is_allowed else "fail"

    unit: Unit = "rate" if "_rate" in found.metric else "number"
    if metric:
        unit = level_unit(metric)
    reading = f"It is {reading_of(found, unit)}"
    if found.note:
        reading += f" ({found.note})"
    widest = widest_interval(found)
    if found.extremes and widest:
        low, high = (format_value(end, unit) for end in widest)
        reading += f", or {low} to {high} whatever the missing would have been"
    result = conclude(found, result_of)
    if result is None:
        return "inconclusive", f"{reading}: too much is missing to say. {SCORE_MORE}"
    if result == "inconclusive":
        return result, f"{reading}, on both sides of the threshold. Add cases to narrow the interval."
    return result, f"{reading}."


def _not_measured(found: Estimate) -> str:
    """Its note names the cause, if it has one."""
    note = Figure(found).note.rstrip(".")
    cause = f" {note[0].upper()}{note[1:]}." if note else ""
    if not (found.missing or (found.counts and found.counts.unscored)):
        return f"It could not be measured.{cause or ' Add cases that give this figure.'}"
    return f"It could not be measured: {_unscored(found)} could not be scored.{cause} {SCORE_MORE}"


def _unscored(found: Estimate) -> str:
    return f"{found.counts.unscored if found.counts else found.missing:,}"


def _coverage_verdicts(gate: Gate, measurements: Measurements) -> Iterator[Verdict]:
    """Coverage is a count of this run and not an estimate, so it has no interval to wait for."""
    for model in [gate.model] if gate.model else measurements.models:
        plays = [play for play in measurements.by_model.get(model, {}).values() if is_in_slice(gate, play.tags)]
        if plays:
            # A gap is missing when another transcript is, which is counted there.
            observed = (
                [value for name, value in play.values.items() if name not in measurements.gaps] for play in plays
            )
            whole = sum(None not in values for values in observed)
            reason = f"{whole:,} of {len(plays):,} transcripts gave every measurement ({whole / len(plays):.1%})."
            yield Verdict(str(gate), model, "pass" if gate.allows(whole / len(plays)) else "fail", reason)


def reading_of(found: Estimate, unit: Unit) -> str:
    """A figure for a verdict's reason."""
    if is_only_a_range(found):
        return str(Figure(found, unit))
    value, low, high = (format_value(number or 0, unit) for number in (found.value, found.low, found.high))
    return f"{value} (95% interval {low} to {high}; {Figure(found, unit).coverage})"
