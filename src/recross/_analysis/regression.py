"""Whether a new run is worse than its base."""

from collections.abc import Mapping, Sequence

from recross._analysis.comparison import Comparison
from recross._analysis.differences import Difference
from recross._analysis.gates import LEAST_COVERAGE, reading_of
from recross._analysis.rule_moves import RuleMove
from recross._base.blocks import format_value
from recross._base.metrics import change_unit
from recross._base.phrases import where_in_words
from recross._base.spec import Gate
from recross._base.study import Metric
from recross._core.records import Result, Verdict
from recross._core.text import counted

# With fewer, even all of them getting worse would not be significant.
_FEWEST_PAIRS = 6
_NEWLY_BROKEN_ALPHA = 0.05  # from none to five cases, or to all of three
_WAY_OUT = "Resume the runs, or mend what keeps the judge from scoring."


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
        broken = [each for each in comparison.newly_broken if each.model == model]
        if broken:
            named = f"Newly broken: {'; '.join(map(str, broken))}."
            if result != "fail" and any(_fails_by_itself(each, comparison, never) for each in broken):
                result = "fail"
                reason = named
            else:
                reason = f"{reason} {named}"
        verdicts.append(Verdict("no regression", model, result, reason))
    return verdicts


def _fails_by_itself(broken: RuleMove, comparison: Comparison, never: Sequence[Gate]) -> bool:
    _, key, value = broken.part
    if any(gate.by == {key: value} for gate in never):
        return True
    return not comparison.anytime and broken.p_value <= _NEWLY_BROKEN_ALPHA


def _regression(watched: list[Difference], metrics: Mapping[str, Metric], least_coverage: float) -> tuple[Result, str]:
    """A pass must hold whatever the unscored pairs would have shown.

    Whoever asks for less coverage than the default has chosen to judge by the measured pairs, and the pass says so.
    """
    overall = [each for each in watched if not each.by]
    worse = [each for each in watched if each.change == "worse"]
    if worse:
        others = len(worse) - 1
        more = f", and so {'is' if others == 1 else 'are'} {counted(others, 'other figure')}" if others else ""
        return "fail", f"The {_change(worse[0], metrics)}. That is significantly worse{more}."
    thin = [each for each in overall if each.coverage < least_coverage]
    if thin:
        return "inconclusive", (
            f"Only {thin[0].coverage:.0%} of the pairs have {thin[0].metric} on both sides, and {least_coverage:.0%} "
            f"are needed. {_WAY_OUT}"
        )
    pairs = max((each.n for each in overall), default=0)
    if pairs < _FEWEST_PAIRS:
        return "inconclusive", f"With {pairs} cases in common, no worsening could be significant. Use more cases."
    in_doubt = [each for each in watched if each.could_be("worse")]
    is_waived = least_coverage < LEAST_COVERAGE and all(each.changes[0] != "worse" for each in in_doubt)
    if in_doubt and not is_waived:
        return "inconclusive", (
            f"The {_change(in_doubt[0], metrics)}, and too much is missing to say whether that is worse. {_WAY_OUT}"
        )
    first = overall[0]
    among = " among the pairs that were measured" if in_doubt else ""
    reason = f"Nothing is significantly worse{among}: {_change(first, metrics)}."
    if first.detectable:
        smallest = format_value(first.detectable, change_unit(metrics[first.metric])).removeprefix("+")
        reason += f" A change under {smallest} could have been missed."
    if in_doubt:
        reason += " The unscored pairs could hide a worsening."
    return "pass", reason


def _change(difference: Difference, metrics: Mapping[str, Metric]) -> str:
    where = f" {where_in_words(difference.by)}" if difference.by else ""
    reading = reading_of(difference.as_estimate(), change_unit(metrics[difference.metric]))
    return f"{difference.metric}{where} changed by {reading}"
