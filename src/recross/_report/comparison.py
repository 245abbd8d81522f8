"""The page of a comparison."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from recross._analysis.comparison import Comparison, Worsened
from recross._analysis.differences import SLICES_ALPHA, Difference
from recross._analysis.gates import LEAST_COVERAGE, regression_verdicts
from recross._base.blocks import Block, Bubble, Card, Cell, Figure, Forest, Page, Table, Unit, format_value
from recross._base.view import RunView
from recross._core.records import Verdict
from recross._core.text import counted
from recross._report.judges import how_checked
from recross._report.verdicts import gates_table
from recross._stats.intervals import RATE, RATE_DIFFERENCE, Bounds

_MOST_SLICES_NAMED = 3


@dataclass(frozen=True)
class ComparedRuns:
    comparison: Comparison
    base: RunView
    new: RunView

    def verdicts(self, least_coverage: float = LEAST_COVERAGE) -> list[Verdict]:
        return regression_verdicts(self.comparison, least_coverage, self.new.study.implied_gates(self.new))

    def page(self, verdicts: Sequence[Verdict]) -> Page:
        comparison = self.comparison
        overall = [each for each in comparison.differences if not each.by]
        sliced = [each for each in comparison.differences if each.by]
        of_parts = {(metric, name) for metric, name, _ in comparison.new.measurements.parts}
        parts = [each for each in sliced if (each.metric, next(iter(each.by))) in of_parts]
        clear = sorted((each for each in sliced if each.change != "unclear"), key=lambda each: each.p_value or 0)
        caption = (
            "New minus base, on the cases that both have. The interval is for one figure alone; the finding and its "
            "p-value allow for all figures of the table. Detectable is the smallest true difference that this many "
            "cases would reveal four times out of five."
        )
        blocks: list[Block] = [
            self._table("Overall", caption, overall),
            replace(self._table("Each rule", caption, parts), in_summary=True),
            gates_table(verdicts),
            self._table("Slices that changed", f"With p at most {SLICES_ALPHA[comparison.anytime]}, corrected.", clear),
            self._forest(overall[:1], sliced),
            replace(self._table("All slices", caption, sliced), folded=True),
        ]
        method = [
            f"Base: {comparison.base.name}. New: {comparison.new.name}. People's labels correct no difference here.",
            *(
                f"{side.name}: {view.run.started.replace('T', ' ').removesuffix('+00:00')} UTC, "
                f"{view.run.status.calls['live']:,} live calls and "
                f"{view.run.status.calls['replayed']:,} replayed. {how_checked(view)}"
                for side, view in ((comparison.base, self.base), (comparison.new, self.new))
            ),
            "A run stopped early, so intervals and tests are those that stay valid under continuous checking."
            if comparison.anytime
            else "Tests swap the two sides of random cases, and correct by the largest statistic (Westfall and Young).",
        ]
        return Page(
            "Comparison",
            list(self._findings(overall, clear)),
            blocks,
            "Cases that got worse, base beside new",
            map(self._card, comparison.worsened),
            len(comparison.worsened),
            method,
            comparison.warnings,
        )

    def _findings(self, overall: list[Difference], clear: list[Difference]) -> Iterator[str]:
        for pairing in self.comparison.pairings:
            own = [each for each in overall if each.model == pairing.model]
            if not (measured := [each for each in own if each.value is not None]):
                yield f"{pairing.model or 'The debates'} could not be compared: no case was measured on both sides."
                continue
            who = pairing.model or "The debates"
            who += f" against {pairing.base_model}" if pairing.base_model != pairing.model else ""
            changed = sorted(
                (each for each in own if each.change != "unclear"), key=lambda each: each.change != "worse"
            )
            if changed:
                yield f"{who}: the {self._words(changed[0])}. That is significantly {changed[0].change}."
                if others := [f"{each.metric.replace('_', ' ')} ({each.change})" for each in changed[1:]]:
                    yield f"Also changed: {', '.join(others)}."
            else:
                yield f"{who}: no clear change overall. The {self._words(measured[0])}. {self._reach(measured[0])}"
        for broken in self.comparison.newly_broken:
            yield f"Newly broken by {broken.model}: {broken}."
        for each in clear[:_MOST_SLICES_NAMED]:
            yield f"For {_slice_name(each)}, the {self._words(each)}. That is significantly {each.change}."
        if cases := dict.fromkeys(each.key.case for each in self.comparison.worsened):
            most = ", ".join([*cases][:3])
            yield f"{counted(len(cases), 'case')} got worse on some figure, by chance or not: most of all {most}."

    def _words(self, difference: Difference) -> str:
        base, new, change = self._figures(difference)
        return f"{difference.metric.replace('_', ' ')} went from {base.value} to {new.value}, a change of {change}"

    def _reach(self, difference: Difference) -> str:
        if difference.detectable is None:
            return "So few cases could not have shown any difference."
        return f"This many cases could have shown a difference of {self._detectable(difference)} or more."

    def _units(self, difference: Difference) -> tuple[Unit, Unit]:
        units: dict[Bounds, tuple[Unit, Unit]] = {RATE: ("rate", "points"), RATE_DIFFERENCE: ("points", "points")}
        return units.get(self.comparison.metrics[difference.metric].bounds, ("number", "number"))

    def _figures(self, difference: Difference) -> tuple[Figure, Figure, Figure]:
        level, change = self._units(difference)
        return Figure(difference.base, level), Figure(difference.new, level), Figure(difference.as_estimate(), change)

    def _detectable(self, difference: Difference) -> str:
        smallest = difference.detectable
        return "none" if smallest is None else format_value(smallest, self._units(difference)[1]).removeprefix("+")

    def _table(self, title: str, caption: str, differences: Sequence[Difference]) -> Table:
        several = len(self.comparison.pairings) > 1
        rows: list[list[Cell]] = [
            [
                _slice_name(each) or None,
                each.model if several else None,
                each.metric.replace("_", " "),
                *self._figures(each),
                each.change + ("" if each.p_value is None else f" (p={each.p_value:.2g})"),
                self._detectable(each),
            ]
            for each in differences
        ]
        columns = ["Slice", "Model", "Figure", "Base", "New", "Difference", "Finding", "Detectable"]
        return Table(title, caption, columns, rows).without_empty_columns()

    def _forest(self, headline: list[Difference], sliced: list[Difference]) -> Forest:
        shown = [
            each for each in sliced for first in headline if (each.metric, each.model) == (first.metric, first.model)
        ]
        sizes = [next(iter(each.by)) for each in shown]
        rows = [
            (name.capitalize(), str(value).replace("_", " "), self._figures(each)[2])
            for each in shown
            for name, value in each.by.items()
            if sizes.count(name) <= 10
        ]
        what = " of ".join(filter(None, (headline[0].metric.replace("_", " "), headline[0].model))) if headline else ""
        caption = "New minus base. Among many slices, about one interval in twenty misses zero by chance."
        return Forest(f"Where the {what} moved", caption, rows, reference=0)

    def _card(self, worsened: Worsened) -> Card:
        key, pairing, base, new, metrics = worsened
        before, after = (
            view.study.card(view.run.transcript(play.number)) for view, play in ((self.base, base), (self.new, new))
        )
        threads = [
            [
                Bubble(f"{side}: {card.verdict}", f"{folder.name}, {model or 'all seats'}", "aside"),
                *(replace(bubble, anchors=()) for bubble in card.threads[-1]),
            ]
            for side, card, folder, model in (
                ("Base", before, self.comparison.base, pairing.base_model),
                ("New", after, self.comparison.new, pairing.model),
            )
        ]
        changes = ", ".join(
            f"{name.replace('_', ' ')} {base.values[name]:g} → {new.values[name]:g}" for name in metrics
        )
        facets = {name: value for name, value in after.facets.items() if name != "result"}
        return Card(
            title=", ".join(
                [key.case, *(value for _, value in key.variant), *[f"repeat {key.repeat}"] * (key.repeat > 1)]
            ),
            verdict=f"{before.verdict} → {after.verdict}",
            tone="bad" if before.verdict != after.verdict else "plain",
            facets={"result": f"{before.verdict} → {after.verdict}", **facets},
            threads=threads,
            preview=changes,
            lists=after.lists,
        )


def _slice_name(difference: Difference) -> str:
    return ", ".join(f"{name} {value}" for name, value in difference.by.items()).replace("_", " ")
