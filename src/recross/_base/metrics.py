"""How any study's metrics are named and shown."""

from recross._base.blocks import Figure, Unit
from recross._base.phrases import words
from recross._base.study import Metric
from recross._base.view import RunView
from recross._stats.intervals import RATE, RATE_DIFFERENCE


def level_unit(metric: Metric) -> Unit:
    return "rate" if metric.bounds == RATE else "points" if metric.bounds == RATE_DIFFERENCE else "number"


def change_unit(metric: Metric) -> Unit:
    return "shift" if level_unit(metric) == "number" else "points"


def metric_noun(name: str, metric: Metric) -> str:
    """What can follow "the": a score's name, such as handle, is no noun by itself."""
    noun = words(name)
    return f"{noun} score" if level_unit(metric) == "number" and not ("score" in noun or noun.endswith("s")) else noun


def figure_of(view: RunView, name: str, model: str | None, /, **by: str | int) -> Figure | None:
    found = view.get(name, model, **by)
    return Figure(found, level_unit(view.study.metrics[name])) if found else None


def headline_metric(view: RunView) -> str | None:
    """The first of the study's metrics that the run's models have."""
    return next((name for name in view.study.metrics if any(view.get(name, model) for model in view.models)), None)
