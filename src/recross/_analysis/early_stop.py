"""Whether a run already knows what it set out to find."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from recross._analysis.gates import COVERAGE, is_in_slice, threshold_verdicts
from recross._analysis.measurements import Measurements
from recross._base.estimates import By, both_ways, count_plays, estimate, mean_of, value_of, with_extremes
from recross._base.spec import Gate
from recross._base.study import AnyStudy
from recross._core.errors import RecrossError, unknown
from recross._core.records import Estimate, Verdict
from recross._stats.anytime import mean_sequence

VALID_THROUGHOUT = "valid under continuous checking"


def check_early_stop(study: AnyStudy) -> None:
    spec = study.spec
    if not (_deciding_gates(study) or spec.baseline or spec.early_stop.width):
        raise RecrossError(
            "early stopping needs something to stop on. Give `gates` in a study file, a --baseline, or a --width."
        )
    for gate in _watched(study):
        if gate.metric not in study.metrics:
            raise RecrossError(f"early stopping watches only means: {unknown('metric', gate.metric, study.metrics)}")


def with_watched_estimates(estimates: Sequence[Estimate], measurements: Measurements) -> list[Estimate]:
    """Put in the figures that the stop depends on. Ordinary intervals would be too narrow for them."""
    watched = (each for gate in _watched(measurements.study) for each in _sequences(gate, measurements))
    return list(
        {(each.metric, each.model, frozenset(each.by.items())): each for each in (*estimates, *watched)}.values()
    )


def answer_is_known(measurements: Measurements, regression: Sequence[Verdict]) -> bool:
    """One failed gate is an answer. The absence of a regression never is: a smaller one could still show."""
    study, estimates = measurements.study, with_watched_estimates([], measurements)
    if width := study.spec.early_stop.width:
        widths = [
            each.high - each.low if each.high is not None and each.low is not None else float("inf")
            for each in estimates
            if each.metric == _width_metric(study) and not each.by
        ]
        if max(widths, default=float("inf")) > width:
            return False
    verdicts = [*threshold_verdicts(_deciding_gates(study), estimates, study, lambda: measurements), *regression]
    results = {verdict.result for verdict in verdicts}
    return "fail" in results or ("inconclusive" not in results and not study.spec.baseline)


def _deciding_gates(study: AnyStudy) -> list[Gate]:
    return [gate for gate in study.spec.gates if gate.metric != COVERAGE]


def _width_metric(study: AnyStudy) -> str:
    return str(study.spec.early_stop.metric or next(iter(study.metrics)))


def _watched(study: AnyStudy) -> list[Gate]:
    for_width = [Gate(metric=_width_metric(study), at_least=0)] if study.spec.early_stop.width else []
    return [*_deciding_gates(study), *for_width]


def _sequences(gate: Gate, measurements: Measurements) -> Iterator[Estimate]:
    bounds = measurements.study.metrics[gate.metric].bounds
    for model in [gate.model] if gate.model else list(measurements.by_model):
        clusters: defaultdict[str, list[float | None]] = defaultdict(list)
        by: By = {}
        for play, value in measurements.column(gate.metric, model):
            if is_in_slice(gate, play.tags):
                clusters[play.cluster].append(value)
                by = by or {name: play.tags[name] for name in gate.by if name in play.tags}
        if not clusters:
            continue
        cases = [clusters[name] for name in sorted(clusters)]
        means = [mean_of(plays, bounds) for plays in cases]
        known = [value for value in map(value_of, means) if value is not None]
        counts = count_plays(cases, bounds)
        interval = mean_sequence(known, bounds)
        found = estimate(
            gate.metric, model, by, interval, len(cases) - len(known), note=VALID_THROUGHOUT, counts=counts
        )
        if counts.unscored:
            least, most = both_ways(means, bounds)
            found = with_extremes(found, mean_sequence(least, bounds), mean_sequence(most, bounds))
        yield found
