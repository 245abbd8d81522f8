"""The page of a trend."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from recross._analysis.differences import Difference
from recross._analysis.trend import Step, Trend
from recross._base.blocks import Badge, Block, Cell, Curve, Figure, Finding, Page, Table
from recross._base.findings import MISSING, SAFE, WEAKEST, in_reading_order
from recross._base.metrics import level_unit, metric_noun
from recross._base.phrases import listed, moment, words
from recross._core.records import Estimate
from recross._report.comparison.words import figures, finding_cell
from recross._report.trend_opening import gravest_rule, opening

_ALL = "all models"
_MOST_SPELT_OUT = 6  # with more runs, the marks of changes have room only for a letter
_MOST_RUNS_ACROSS = 6
Subject = tuple[str, tuple[tuple[str, str | int], ...]]
"""What a curve follows: a metric, and its part if it is not overall."""


def present(trend: Trend, latest: Page) -> Page:
    """`latest` is the last run's own page."""
    series = _Series(trend)
    number = (trend.measured or trend.steps)[-1].number
    of_latest = [
        each for each in latest.findings if isinstance(each, Finding) and each.question in (SAFE, WEAKEST, MISSING)
    ]
    findings = [*opening(trend), *(Finding(each.question, f"{each} (Run {number})", each.tone) for each in of_latest)]
    part = gravest_rule(trend)
    leading = (part[0], (part[1:],)) if part else None
    curves = [series.curve(subject) for subject in sorted(series.subjects, key=lambda subject: subject != leading)]
    blocks: list[Block] = [series.runs_table(), series.parts_table(), _changes_table(trend.steps), *curves[1:]]
    method = [
        "Each point is a run's own figure, on all its cases. Whether it moved is tested on the cases that it shares "
        "with the last measured run, as `recross compare` does. Each step is tested by itself, so among twenty steps "
        "one may move by chance.",
        *(f"Run {step.number}: {step.run}, started {_time(step)} UTC." for step in trend.steps),
    ]
    warnings = [f"Run {step.number} is incomplete." for step in trend.measured if not step.complete]
    page = Page("Trend", in_reading_order(findings), blocks, method=method, warnings=warnings)
    page.chart, page.example = next(iter(curves), None), latest.example
    last = trend.steps[-1]
    if not last.measured:
        page.alert = f"The last run, on {moment(last.started)}, could not be measured: {last.cause}."
        page.warnings.insert(0, page.alert)
    page.example_title = f"One failure, in run {number}"
    return page


class _Series:
    def __init__(self, trend: Trend) -> None:
        self._trend, self._steps = trend, trend.steps
        self._is_one_line = all(len(step.models) == 1 for step in trend.steps)
        self._points: defaultdict[Subject, defaultdict[str, dict[int, Figure]]] = defaultdict(lambda: defaultdict(dict))
        """By subject, then by line, then by run."""
        for step in trend.steps:
            for each in (each for each in step.estimates if each.metric in trend.metrics):
                figure = Figure(each, level_unit(trend.metrics[each.metric]))
                self._points[each.metric, tuple(each.by.items())][self._line(each)][step.number] = figure
        names = list(trend.metrics)
        self.subjects: list[Subject] = []
        # The figure for all rules together is left out where it only repeats the headline.
        of_parts, shown = {name for name, by in self._points if by}, []
        for subject in sorted(self._points, key=lambda subject: (bool(subject[1]), names.index(subject[0]))):
            readings = [[*map(str, points.values())] for points in self._points[subject].values()]
            if subject[1] or subject[0] not in of_parts or readings not in shown:
                self.subjects.append(subject)
                shown.append(readings)

    def _line(self, figure: Estimate | Difference) -> str:
        """Where each run has one model, they are one line whatever their names."""
        if figure.model and self._is_one_line:
            return " → ".join(dict.fromkeys((self._steps[0].models[0], self._steps[-1].models[0])))
        return figure.model or _ALL

    def _title(self, subject: Subject) -> str:
        name, by = subject
        noun = metric_noun(name, self._trend.metrics[name]).capitalize()
        return "".join(f"{words(key).capitalize()} {value}: " for key, value in by) + (noun.lower() if by else noun)

    def curve(self, subject: Subject) -> Curve:
        lines, metric = self._points[subject], self._trend.metrics[subject[0]]
        highest = max(figure.estimate.high or 0 for points in lines.values() for figure in points.values())
        y_range = (0, min(1, 1.1 * highest) or 1) if level_unit(metric) == "rate" else metric.bounds
        is_brief = len(self._steps) > _MOST_SPELT_OUT
        events = {
            step.number: "".join(kind[0].upper() for kind in step.kinds) if is_brief else ", ".join(step.kinds)
            for step in self._steps
            if step.kinds
        }
        kinds = dict.fromkeys(kind for step in self._steps for kind in step.kinds)
        key = f" of {listed([f'{kind} ({kind[0].upper()})' for kind in kinds], most=5)}" if is_brief and kinds else ""
        series: dict[str, Sequence[tuple[int, Figure]]] = {name: list(points.items()) for name, points in lines.items()}
        caption = f"Dashes mark a change{key}." if events else ""
        curve = Curve(self._title(subject), caption, "Run", y_range, series, events)
        if len(self._steps) <= _MOST_SPELT_OUT and len({step.started[:10] for step in self._steps}) > 1:
            return replace(curve, labels={step.number: step.started[5:10] for step in self._steps})
        return curve

    def runs_table(self) -> Table:
        cost = (self._trend.overall.new.measurements.study.counterweight, ())
        shown = [subject for subject in self.subjects if subject in (self.subjects[0], cost)]
        lines = dict.fromkeys(line for subject in shown for line in self._points[subject])
        rows: list[list[Cell]] = [
            [
                str(step.number),
                step.models[0] if self._is_one_line and line != _ALL else line,
                _time(step),
                *cells,
                *self._since_the_last(step, line, shown[0][0]),
                ", ".join(step.kinds) or None,
            ]
            for step in reversed(self._steps)
            for line in lines
            if any(cells := [self._points[subject].get(line, {}).get(step.number) for subject in shown])
        ]
        columns = ["Run", "Model", "Started (UTC)", *map(self._title, shown), "Difference", "Finding", "Changed"]
        caption = "The difference is that of the first figure from the last measured run, on the cases that both have."
        return Table("Each run, newest first", caption, columns, rows).without_empty_columns()

    def _since_the_last(self, step: Step, line: str, metric: str) -> tuple[Cell, Cell]:
        if not step.measured:
            return None, Badge("not measured", "unknown")
        moves = [
            move for move in self._trend.rule_moves.get(step.number, ()) if self._is_one_line or move.model == line
        ]
        news = [Badge("rule newly broken", "bad") for move in moves if move.kind == "newly broken"]
        news += [Badge("rule no longer broken", "good") for move in moves if move.kind == "no longer broken"]
        for each in step.differences:
            if (each.metric, each.by, self._line(each)) == (metric, {}, line):
                return figures(each, self._trend.metrics)[2], news[
                    0
                ] if news and each.change == "unclear" else finding_cell(each)
        return None, None if step.compared_with is None else Badge("not compared", "unknown")

    def parts_table(self) -> Table:
        steps = self._steps[-_MOST_RUNS_ACROSS:]
        rows: list[list[Cell]] = [
            [str(by[0][1]), None if self._is_one_line else line, *(points.get(step.number) for step in steps)]
            for name, by in self.subjects
            for line, points in self._points[name, by].items()
            if by
        ]
        caption = "How often each was broken."
        if steps != self._steps:
            caption += " These are the last runs; the charts have all."
        columns = ["Rule", "Model", *(f"Run {step.number}, {step.started[:10]}" for step in steps)]
        return Table("Each rule", caption, columns, rows, in_summary=True).without_empty_columns()


def _changes_table(steps: Sequence[Step]) -> Table:
    rows: list[list[Cell]] = [
        [str(step.number), change["kind"], change["text"].replace("`", "")]
        for step in reversed(steps)
        for change in step.changes
    ]
    return Table("What changed", "", ["Before run", "Kind", "Change"], rows)


def _time(step: Step) -> str:
    return step.started[:16].replace("T", " ")
