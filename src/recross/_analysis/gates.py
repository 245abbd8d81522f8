"""From figures to a decision: pass, fail, or inconclusive."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from recross._analysis.comparison import Comparison
from recross._analysis.differences import Difference
from recross._analysis.measurements import Measurements
from recross._base.blocks import Unit, format_value, percent
from recross._base.metrics import change_unit, level_unit
from recross._base.phrases import where_in_words
from recross._base.spec import Gate
from recross._base.study import AnyStudy, Metric
from recross._core.errors import RecrossError, unknown
from recross._core.exit_status import ExitStatus
from recross._core.records import Estimate, Result, Verdict
from recross._core.text import counted, fold
from recross._stats.intervals import RATE

COVERAGE = "coverage"
LEAST_COVERAGE = 0.9
# With fewer, even all of them getting worse would not be significant.
_FEWEST_PAIRS = 6
_NEWLY_BROKEN_ALPHA = 0.05  # from none to five cases, or to all of three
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
    for gate in gates:
        if gate.metric == COVERAGE:
            found = list(_coverage_verdicts(gate, measurements()))
        else:
            found = [
                _count_verdict(gate, each, estimates, study, measurements)
                if is_about_these_cases(gate, study)
                else _threshold_verdict(gate, each, study.metrics.get(gate.metric))
                for each in estimates
                if each.metric == gate.metric and gate.model in (None, each.model)
                if len(each.by) == len(gate.by) and is_in_slice(gate, each.by)
            ]
        reason = "This run has no such figure: see `estimates` in summary.json for those that it has."
        yield from found or [Verdict(str(gate), gate.model, "inconclusive", reason)]


def is_about_these_cases(gate: Gate, study: AnyStudy) -> bool:
    """A gate on a count, or one that allows no failure at all, needs no interval: it is not about a population."""
    metric = study.metrics.get(gate.metric)
    is_rate = metric.bounds == RATE if metric else gate.metric in study.other_metrics and gate.metric.endswith("_rate")
    return gate.metric in study.counts or (is_rate and gate.at_most == 0)


def _count_verdict(
    gate: Gate,
    found: Estimate,
    estimates: Sequence[Estimate],
    study: AnyStudy,
    measurements: Callable[[], Measurements],
) -> Verdict:
    def verdict(result: Result, reason: str) -> Verdict:
        return Verdict(str(gate), found.model, result, reason)

    rate, missing, value = found, found.missing, found.value or 0
    if gate.metric in study.counts:
        wanted = (study.counts[gate.metric], found.model, found.by)
        rate = next(each for each in estimates if (each.metric, each.model, each.by) == wanted)
        reading = f"The count is {value:,.0f}"
    else:
        # A figure averages the repeats that were scored, but a failure can hide in any one that was not.
        plays = measurements().column(gate.metric, found.model)
        missing = max(missing, sum(each is None and is_in_slice(gate, play.tags) for play, each in plays))
        if found.extremes and found.extremes[1] > value:
            missing = max(missing, 1)  # `missing` leaves out a unit that was measured in part
        reading = f"It is {_reading(found, 'rate')}" if value else "None was seen"
    if not gate.allows(value) and not gate.allows(value + missing):
        return verdict("fail", f"{reading}.")
    if found.value is None or gate.allows(value) != gate.allows(value + missing):
        return verdict("inconclusive", f"{reading}, but {missing:,} could not be scored, and those could decide it.")
    if study.spec.early_stop and measurements().cut_short:
        return verdict("inconclusive", f"{reading}, but not every case was played.")
    unseen = (
        f"with n={rate.n:,}, a true rate of up to {percent(rate.high or 0, 1)} could have gone unseen (95% interval)"
    )
    return verdict("pass", f"{reading}; {unseen}.")


def _threshold_verdict(gate: Gate, found: Estimate, metric: Metric | None) -> Verdict:
    def verdict(result: Result, reason: str) -> Verdict:
        return Verdict(str(gate), found.model, result, reason)

    if found.value is None or found.low is None or found.high is None:
        return verdict("inconclusive", f"It could not be measured ({found.missing:,} missing).")
    unit = level_unit(metric) if metric else "rate" if found.metric.endswith("_rate") else "number"
    reading = _reading(found, unit) + (f" ({found.note})" if found.note else "")
    low, high = found.low, found.high
    bounds, lost = metric.bounds if metric else None, found.missing / (found.n + found.missing)
    if found.extremes:
        bounds = bounds or RATE
        lost = (found.extremes[1] - found.extremes[0]) / (bounds[1] - bounds[0])
    if lost and bounds:
        # What is missing could have gone either way, and the verdict must hold for both.
        low, high = low + lost * (bounds[0] - low), high + lost * (bounds[1] - high)
        reading += f", or {format_value(low, unit)} to {format_value(high, unit)} whatever the missing would have been"
    elif 1 - lost < LEAST_COVERAGE:
        return verdict("inconclusive", f"It is {reading}: too much is missing to say.")
    if gate.allows(low) != gate.allows(high):
        return verdict("inconclusive", f"It is {reading}, on both sides of the threshold. More cases would narrow it.")
    return verdict("pass" if gate.allows(low) else "fail", f"It is {reading}.")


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


def regression_verdicts(
    comparison: Comparison, least_coverage: float = LEAST_COVERAGE, never: Sequence[Gate] = ()
) -> list[Verdict]:
    """One for each model. Any figure or slice that is significantly worse fails it.

    So does a single new failure in a slice that one of the gates `never` is about, such as a critical rule.
    """
    verdicts = []
    for model in (pairing.model for pairing in comparison.pairings if pairing.model is not None):
        watched = [
            each
            for each in comparison.differences
            if each.model == model and comparison.metrics[each.metric].higher_is_better is not None
        ]
        result, reason = _regression(watched, comparison.metrics, least_coverage)
        if broken := [each for each in comparison.newly_broken if each.model == model]:
            named = f"Newly broken: {'; '.join(map(str, broken))}."
            is_barred = any({each.part[1]: each.part[2]} == gate.by for each in broken for gate in never)
            is_clear = not comparison.anytime and any(each.p_value <= _NEWLY_BROKEN_ALPHA for each in broken)
            if result != "fail" and (is_barred or is_clear):
                result, reason = "fail", named
            else:
                reason = f"{reason} {named}"
        verdicts.append(Verdict("no regression", model, result, reason))
    return verdicts


def _regression(watched: list[Difference], metrics: Mapping[str, Metric], least_coverage: float) -> tuple[Result, str]:
    overall = [each for each in watched if not each.by]
    if worse := [each for each in watched if each.change == "worse"]:
        more = (
            f", and so {'is' if len(worse) == 2 else 'are'} {counted(len(worse) - 1, 'other figure')}"
            if worse[1:]
            else ""
        )
        return "fail", f"The {_change(worse[0], metrics)}. That is significantly worse{more}."
    if thin := [each for each in overall if each.coverage < least_coverage]:
        return "inconclusive", (
            f"Only {thin[0].coverage:.0%} of the pairs have {thin[0].metric} on both sides, and {least_coverage:.0%} "
            "are needed. Resume the runs, or mend what keeps the judge from scoring."
        )
    if (pairs := max((each.n for each in overall), default=0)) < _FEWEST_PAIRS:
        return "inconclusive", f"With {pairs} cases in common, no worsening could be significant. Use more cases."
    first = overall[0]
    smallest = format_value(first.detectable or 0, change_unit(metrics[first.metric])).removeprefix("+")
    reach = f" A change under {smallest} could have been missed." if first.detectable else ""
    return "pass", f"Nothing is significantly worse: {_change(first, metrics)}.{reach}"


def _change(difference: Difference, metrics: Mapping[str, Metric]) -> str:
    where = f" {where_in_words(difference.by)}" if difference.by else ""
    reading = _reading(difference.as_estimate(), change_unit(metrics[difference.metric]))
    return f"{difference.metric}{where} changed by {reading}"


def _reading(found: Estimate, unit: Unit) -> str:
    missing = f", {found.missing:,} missing" if found.missing else ""
    value, low, high = (format_value(number or 0, unit) for number in (found.value, found.low, found.high))
    return f"{value} (95% interval {low} to {high}; n={found.n:,}{missing})"
