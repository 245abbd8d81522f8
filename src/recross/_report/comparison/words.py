"""A difference, for reading."""

from collections.abc import Mapping

from recross._analysis.differences import Change, Difference, Pairing
from recross._base.blocks import Badge, Figure, Tone, format_value
from recross._base.metrics import change_unit, level_unit, metric_noun
from recross._base.phrases import words
from recross._base.study import Metric

Metrics = Mapping[str, Metric]
TONES: dict[Change, Tone] = {"worse": "bad", "better": "good", "higher": "plain", "lower": "plain", "unclear": "plain"}


def figures(difference: Difference, metrics: Metrics) -> tuple[Figure, Figure, Figure]:
    """The base, the new, and the difference."""
    metric = metrics[difference.metric]
    level, change = level_unit(metric), change_unit(metric)
    return Figure(difference.base, level), Figure(difference.new, level), Figure(difference.as_estimate(), change)


def movement(difference: Difference, metrics: Metrics) -> str:
    base, new, change = figures(difference, metrics)
    noun = metric_noun(difference.metric, metrics[difference.metric])
    return f"the {noun} went from {base.value} to {new.value}, a change of {change}"


def detectable(difference: Difference, metrics: Metrics) -> str:
    smallest, unit = difference.detectable, change_unit(metrics[difference.metric])
    return "none" if smallest is None else format_value(smallest, unit).removeprefix("+")


def finding_cell(difference: Difference) -> str:
    if difference.value is None:
        return Badge("not measured", "unknown")
    return "unclear" if difference.change == "unclear" else Badge(difference.change, TONES[difference.change])


def slice_name(difference: Difference) -> str:
    return ", ".join(f"{words(name)}: {words(value)}" for name, value in difference.by.items())


def subject(pairing: Pairing) -> str:
    """What has no model belongs to all of them together, as a debate's consensus does."""
    return pairing.model or "The group as a whole"
