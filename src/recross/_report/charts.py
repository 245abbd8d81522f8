"""The geometry of the charts, in per cent of the plot, so that the page can draw them at any width."""

import math
from dataclasses import dataclass

from recross._base.blocks import Curve, Figure, Forest, format_value

# Okabe and Ito's colours, which readers with colour blindness can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6b6b6b")
_MOST_TICKS = 10

Tick = tuple[float, str]


@dataclass(frozen=True)
class Line:
    name: str
    colour: str
    path: str
    band: str
    dots: list[tuple[float, float, str]]


@dataclass(frozen=True)
class CurveLayout:
    lines: list[Line]
    x_ticks: list[Tick]
    y_ticks: list[Tick]


@dataclass(frozen=True)
class Whisker:
    group: str
    label: str
    colour: str
    figure: Figure
    places: tuple[float, float, float] | None
    """Of the low end, the value and the high end."""


@dataclass(frozen=True)
class ForestLayout:
    whiskers: list[Whisker]
    reference: float | None
    ticks: list[Tick]


def ends_of(figure: Figure) -> tuple[float, float, float] | None:
    estimate = figure.estimate
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return None
    return estimate.low, estimate.value, estimate.high


def lay_out_curve(curve: Curve) -> CurveLayout:
    steps = sorted({step for series in curve.series.values() for step, _ in series}) or [1]
    unit = next((figure.unit for series in curve.series.values() for _, figure in series), "rate")
    bottom, top = curve.y_range

    def across(step: int) -> float:
        return round(3 + 94 * (step - steps[0]) / (steps[-1] - steps[0]), 2) if len(steps) > 1 else 50

    def down(value: float) -> float:
        return round(100 * (top - min(top, max(bottom, value))) / (top - bottom), 2)

    lines = []
    for index, (name, series) in enumerate(curve.series.items()):
        known = [(step, figure, ends) for step, figure in series if (ends := ends_of(figure))]
        edge = [[f"{across(step)},{down(ends[side])}" for step, _, ends in known] for side in range(3)]
        dots = [(across(step), down(ends[1]), f"{name}, {step}: {figure}") for step, figure, ends in known]
        lines.append(
            Line(name, COLOURS[index % len(COLOURS)], " ".join(edge[1]), " ".join(edge[0] + edge[2][::-1]), dots)
        )
    parts = 3 if (top - bottom) % 3 == 0 else 5 if (top - bottom) % 5 == 0 else 4
    levels = [bottom + (top - bottom) * part / parts for part in range(parts + 1)]
    return CurveLayout(
        lines,
        [(across(step), str(step)) for step in steps[:: math.ceil(len(steps) / _MOST_TICKS)]],
        [(down(level), f"{level:.0%}" if unit == "rate" else f"{level:g}") for level in levels],
    )


def lay_out_forest(forest: Forest) -> ForestLayout:
    def scaled(value: float) -> float:
        return math.log(max(value, 1e-9)) if forest.logarithmic else value

    shown = [end for _, _, figure in forest.rows for end in ends_of(figure) or ()]
    shown += [] if forest.reference is None else [forest.reference]
    least, most = min(shown, default=0.0), max(shown, default=1.0)

    def across(value: float) -> float:
        return round(4 + 92 * (scaled(value) - scaled(least)) / ((scaled(most) - scaled(least)) or 1), 2)

    labels = list(dict.fromkeys(label for _, label, _ in forest.rows))
    whiskers = []
    for group, label, figure in forest.rows:
        ends = ends_of(figure)
        places = (across(ends[0]), across(ends[1]), across(ends[2])) if ends else None
        # A colour follows a label from group to group. Where no label returns, colours would mean nothing.
        colour = COLOURS[labels.index(label) % len(COLOURS) if len(labels) < len(forest.rows) else 0]
        whiskers.append(Whisker(group, label, colour, figure, places))
    unit = forest.rows[0][2].unit if forest.rows else "number"
    marked = [] if forest.reference is None else [forest.reference]
    marked += [end for end in (least, most) if all(abs(across(end) - across(other)) > 20 for other in marked[:1])]
    return ForestLayout(
        whiskers,
        None if forest.reference is None else across(forest.reference),
        [(across(value), format_value(value, unit)) for value in marked],
    )
