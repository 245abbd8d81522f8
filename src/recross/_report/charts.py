"""The geometry of the charts, in per cent of the plot, so that the page can draw them at any width."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from recross._base.blocks import Curve, Figure, Forest, Histogram, Unit
from recross._base.claims import is_only_a_range
from recross._base.findings import FEWEST_CASES

# Okabe and Ito's colours, which readers with colour blindness can tell apart. report.css has them as .c0 to .c6.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b6b6b")
_MOST_STEP_TICKS = 10

Tick = tuple[float, str]
Ends = tuple[float, float, float]
"""The low end, the value and the high end."""


@dataclass(frozen=True)
class Point:
    """A figure in a chart: a dot or a bar, with its whisker."""

    label: str
    colour: int
    figure: Figure
    places: Ends | None
    across: float = 0
    """Where the whisker stands, if it is upright."""

    @property
    def is_faint(self) -> bool:
        is_thin = self.figure.estimate.n < FEWEST_CASES or is_only_a_range(self.figure.estimate)
        return is_thin and self.figure.unit != "count"


@dataclass(frozen=True)
class Series:
    name: str
    colour: int
    coverage: str
    points: list[Point]
    path: str = ""
    band: str = ""


@dataclass(frozen=True)
class PlotLayout:
    series: list[Series]
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    events: Sequence[Tick] = ()
    bar_width: float = 0
    gaps: Sequence[float] = ()
    """The places of the steps at which nothing was measured."""


@dataclass(frozen=True)
class ForestLayout:
    rows: list[tuple[str, Point]]
    """Each with its group."""
    reference: float | None
    ticks: list[Tick]


def ends_of(figure: Figure) -> Ends | None:
    """A whisker also reaches as far as the missing measurements could move the figure."""
    estimate = figure.estimate
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return None
    least, most = estimate.extremes or (estimate.low, estimate.high)
    return min(estimate.low, least), estimate.value, max(estimate.high, most)


def tick_label(value: float, unit: Unit) -> str:
    scale, suffix = {"rate": (100, "%"), "points": (100, " pt")}.get(unit, (1, ""))
    sign = "+" if value > 0 and unit in ("points", "shift") else ""
    return f"{round(scale * value, 9) + 0:{sign},g}{suffix}".replace("-", "−")


def coverage_along(x_label: str, points: Sequence[tuple[int, Figure]] | Sequence[tuple[str, Figure]]) -> str:
    """Of a series: what its figures rest on, and the most that any of them lacks."""
    (first, opening), (last, _) = points[0], points[-1]
    if len({figure.coverage for _, figure in points}) == 1:
        return opening.coverage
    step, missing = x_label.lower(), max(figure.estimate.missing for _, figure in points)
    counts = [figure.estimate.n for _, figure in points]
    least, most = min(counts), max(counts)
    if least == most or {least, most} != {counts[0], counts[-1]}:
        sizes = f"n={least:,}" + (f" to {most:,}" if most > least else "")
    else:
        sizes = f"n={counts[0]:,} at {step} {first}, {counts[-1]:,} at {step} {last}"
    return sizes + (f"; up to {missing:,} missing" if missing else "")


def lay_out_curve(curve: Curve) -> PlotLayout:
    drawn = {name: points for name, points in curve.series.items() if points}
    steps = sorted({step for points in drawn.values() for step, _ in points})
    unit = next(figure.unit for points in drawn.values() for _, figure in points)
    bottom, top = curve.y_range

    def across(step: float) -> float:
        return round(4 + 92 * (step - steps[0]) / (steps[-1] - steps[0]), 2) if len(steps) > 1 else 50

    series = []
    for index, (name, figures) in enumerate(drawn.items()):
        # Side by side, so that one series' whiskers do not hide another's.
        colour, aside = index % len(COLOURS), 0 if unit == "count" else 3 * ((index + 0.5) / len(drawn) - 0.5)
        points = [
            Point(f"{curve.x_label} {step}", colour, figure, _down(ends, bottom, top), round(across(step) + aside, 2))
            for step, figure in figures
            if (ends := ends_of(figure))
        ]
        firm = [(point.across, *point.places) for point in points if point.places and not point.is_faint]
        if unit == "count":  # it stays as it is until the next step
            firm = [
                corner for old, new in zip(firm[:1] + firm, firm, strict=False) for corner in ((new[0], *old[1:]), new)
            ]
        low, middle, high = ([f"{corner[0]},{corner[side]}" for corner in firm] for side in (1, 2, 3))
        coverage = coverage_along(curve.x_label, figures)
        series.append(Series(name, colour, coverage, points, " ".join(middle), " ".join(low + high[::-1])))
    is_short = steps[-1] - steps[0] < _MOST_STEP_TICKS
    marked: Sequence[float] = steps if is_short else _round_values(steps[0], steps[-1], 6, is_whole=True)
    before = dict(zip(steps[1:], steps, strict=False))
    measured = {step for points in drawn.values() for step, figure in points if ends_of(figure)}
    return PlotLayout(
        series,
        [(across(step), _step_label(curve, step)) for step in marked],
        _y_ticks(bottom, top, unit),
        [(across((before[step] + step) / 2), text) for step, text in curve.events.items() if step in before],
        gaps=[across(step) for step in steps if step not in measured],
    )


def _step_label(curve: Curve, step: float) -> str:
    label = curve.labels.get(int(step))
    return f"{step:,g}: {label}" if label else f"{step:,g}"


def lay_out_histogram(histogram: Histogram) -> PlotLayout:
    drawn = {name: bins for name, bins in histogram.series.items() if bins}
    labels = list(dict.fromkeys(label for bins in drawn.values() for label, _ in bins))
    figures = [figure for bins in drawn.values() for _, figure in bins]
    top = max((figure.estimate.high or 0 for figure in figures), default=0) or 1
    slot = 100 / len(labels)
    width = 0.8 * slot / len(drawn)
    series = []
    for index, (name, bins) in enumerate(drawn.items()):
        colour, offset = index % len(COLOURS), 0.1 * slot + width * (index + 0.5)
        points = [
            Point(label, colour, figure, _down(ends, 0, top), round(slot * labels.index(label) + offset, 2))
            for label, figure in bins
            if (ends := ends_of(figure))
        ]
        series.append(Series(name, colour, coverage_along(histogram.x_label, bins), points))
    room = max(1, 44 // (max(map(len, labels)) + 1))  # the labels that fit across a phone
    x_ticks = [(round(slot * (place + 0.5), 2), label) for place, label in enumerate(labels)]
    return PlotLayout(series, x_ticks[:: math.ceil(len(labels) / room)], _y_ticks(0, top, figures[0].unit), (), width)


def lay_out_forest(forest: Forest) -> ForestLayout:
    def scaled(value: float) -> float:
        return math.log(max(value, 1e-9)) if forest.logarithmic else value

    unit = forest.rows[0][2].unit
    shown = [end for _, _, figure in forest.rows for end in ends_of(figure) or ()]
    shown += [forest.reference] if forest.reference is not None else [0.0] if unit == "rate" else []
    least, most = min(shown, default=0.0), max(shown, default=1.0)

    def across(value: float) -> float:
        return round(4 + 92 * (scaled(value) - scaled(least)) / ((scaled(most) - scaled(least)) or 1), 2)

    labels = {label: place for place, label in enumerate(dict.fromkeys(label for _, label, _ in forest.rows))}
    rows = []
    for group, label, figure in forest.rows:
        ends = ends_of(figure)
        places = (across(ends[0]), across(ends[1]), across(ends[2])) if ends else None
        # A colour follows a label from group to group. Where no label returns, colours would mean nothing.
        colour = labels[label] % len(COLOURS) if len(labels) < len(forest.rows) else 0
        rows.append((group, Point(label, colour, figure, places)))
    if forest.logarithmic:
        marked = [] if forest.reference is None else [forest.reference]
        ends_apart = (end for end in (least, most) if all(abs(across(end) - across(each)) > 20 for each in marked[:1]))
        marked += [float(f"{end:.2g}") for end in ends_apart]
    else:
        marked = _round_values(least, most, 4, is_whole=unit == "count")
    reference = None if forest.reference is None else across(forest.reference)
    return ForestLayout(rows, reference, [(across(value), tick_label(value, unit)) for value in marked])


def _down(ends: Ends, bottom: float, top: float) -> Ends:
    low, value, high = (round(100 * (top - min(top, max(bottom, end))) / (top - bottom), 2) for end in ends)
    return low, value, high


def _y_ticks(bottom: float, top: float, unit: Unit) -> list[Tick]:
    levels = _round_values(bottom, top, 5, is_whole=unit == "count")
    return [(round(100 * (top - level) / (top - bottom), 2), tick_label(level, unit)) for level in levels]


def _round_values(least: float, most: float, most_gaps: int, *, is_whole: bool) -> list[float]:
    """Evenly spaced within the range, in steps of 1, 2, 2.5 or 5 times a power of ten."""
    if most <= least:
        return [least]
    power = 10.0 ** math.floor(math.log10((most - least) / most_gaps))
    steps = (size * power for size in ((1, 2, 5, 10) if is_whole else (1, 2, 2.5, 5, 10)))
    step = max(float(is_whole), next(step for step in steps if step * most_gaps >= (most - least) * 0.999))
    return [place * step for place in range(math.ceil(least / step - 1e-9), math.floor(most / step + 1e-9) + 1)]
