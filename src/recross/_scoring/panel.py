"""Several judges as one."""

from collections.abc import Iterable
from statistics import median

from recross._core.models import ModelSpec
from recross._core.records import Score

PANEL = "panel"


def panel_score(marks: list[Score]) -> Score:
    """The median of each score, over the judges that gave it."""
    given: dict[str, list[float]] = {metric: [] for mark in marks for metric in mark.values}
    for mark in marks:
        for metric, value in mark.values.items():
            if isinstance(value, float):
                given[metric].append(value)
    scored = sum(None not in mark.values.values() for mark in marks)
    reason = f"median of {scored} of {len(marks)} judges" if scored else marks[0].reason
    return Score(PANEL, {metric: median(values) if values else None for metric, values in given.items()}, reason)


def judges_itself(judge: ModelSpec, tested: Iterable[str]) -> str | None:
    """The warning for a judge that is among the tested models, through whichever provider it is reached."""
    name = judge.model.rpartition("/")[2].casefold()
    if name == "<lambda>" or name not in {model.rpartition("/")[2].casefold() for model in tested}:
        return None
    return (
        f"{judge.label} judges its own replies. Models tend to favour their own, so its results may be too good. "
        "Use a judge from another maker, or check it against people."
    )
