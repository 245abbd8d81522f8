"""A difference, for reading."""

from collections.abc import Mapping

from recross._analysis.differences import Change, Difference, Pairing
from recross._base.blocks import Badge, Figure, Tone, format_value
from recross._base.claims import is_only_a_range
from recross._base.metrics import change_unit, level_unit, metric_noun
from recross._base.phrases import words
from recross._base.study import Metric

FEW_PLAYS = 20
"""Under this, a rate is told as its count."""
Metrics = Mapping[str, Metric]
TONES: dict[Change, Tone] = {"worse": "bad", "better": "good", "higher": "plain", "lower": "plain", "unclear": "plain"}


def figures(difference: Difference, metrics: Metrics) -> tuple[Figure, Figure, Figure]:
    """The base, the new, and the difference."""
    metric = metrics[difference.metric]
    level, change = level_unit(metric), change_unit(metric)
    # The page holds the pairs whose outcome changed. They are behind a difference of yes or no, and nothing else.
    sides = (difference.base.counts, difference.new.counts)
    is_yes_or_no = all(counts and counts.hits is not None for counts in sides)
    return (
        Figure(difference.base, level, has_transcripts=False),
        Figure(difference.new, level, has_transcripts=False),
        Figure(difference.as_estimate(), change, has_transcripts=is_yes_or_no),
    )


def movement(difference: Difference, metrics: Metrics) -> str:
    base, new, change = figures(difference, metrics)
    noun = metric_noun(difference.metric, metrics[difference.metric])
    if is_only_a_range(change.estimate):
        return f"the {noun} changed by {change}"
    before = difference.base.counts
    after = difference.new.counts
    if before and after and before.hits is not None and after.hits is not None and after.scored < FEW_PLAYS:
        unscored = f", with {after.unscored:,} more unscored" if after.unscored else ""
        counts = f"from {before.hits:,} of {before.scored:,} to {after.hits:,} of {after.scored:,}"
        return f"the {noun} went {counts}{unscored}"
    return f"the {noun} went from {base.value} to {new.value}, a change of {change}"


def detectable(difference: Difference, metrics: Metrics) -> str:
    smallest, unit = difference.detectable, change_unit(metrics[difference.metric])
    return "none" if smallest is None else format_value(smallest, unit).removeprefix("+")


def finding_cell(difference: Difference) -> str:
    if difference.value is None:
        return Badge("not measured", "unknown")
    if difference.rule_changed:
        return Badge("rule changed", "unknown")
    if difference.is_undecided:
        return Badge("too much is missing", "unknown")
    return "unclear" if difference.change == "unclear" else Badge(difference.change, TONES[difference.change])


def slice_name(difference: Difference) -> str:
    return ", ".join(f"{words(name)}: {words(value)}" for name, value in difference.by.items())


def subject(pairing: Pairing) -> str:
    """What has no model belongs to all of them together, as a debate's consensus does."""
    return pairing.model or "The group as a whole"
