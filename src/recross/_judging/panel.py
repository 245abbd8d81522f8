"""Several judges as one."""

from statistics import median

from recross._core.records import Mark

PANEL = "panel"


def panel_mark(marks: list[Mark]) -> Mark:
    """The median of each score, over the judges that gave it."""
    given: dict[str, list[float]] = {metric: [] for mark in marks for metric in mark.values}
    for mark in marks:
        for metric, value in mark.values.items():
            if isinstance(value, float):
                given[metric].append(value)
    scored = sum(None not in mark.values.values() for mark in marks)
    reason = f"median of {scored} of {len(marks)} judges" if scored else marks[0].reason
    return Mark(PANEL, {metric: median(values) if values else None for metric, values in given.items()}, reason)
