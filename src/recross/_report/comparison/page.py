"""Two compared runs, and their page."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

from recross._analysis.changes import Change, changes
from recross._analysis.comparison import ChangedPair, Comparison
from recross._analysis.differences import SLICES_ALPHA, Difference, Pairing
from recross._analysis.gates import LEAST_COVERAGE
from recross._analysis.regression import regression_verdicts
from recross._base.blocks import Badge, Block, Card, Cell, Finding, Forest, Page, Table
from recross._base.findings import CHANGED, in_reading_order
from recross._base.metrics import metric_noun
from recross._base.phrases import words
from recross._base.view import RunView
from recross._core.records import Verdict
from recross._report.comparison.cards import changed_exchange, paired_card
from recross._report.comparison.opening import Opening
from recross._report.comparison.words import detectable, figures, finding_cell, slice_name
from recross._report.judges import how_checked
from recross._report.verdicts import gates_table, safety_findings

_MOST_SLICES_DRAWN = 15
_CAPTION = (
    "New minus base, on the cases that both have. The interval is for one figure alone; the finding and its p-value "
    "allow for all the figures that were tested with it. Detectable is the smallest true difference that this many "
    "cases would reveal four times out of five."
)


@dataclass(frozen=True)
class ComparedRuns:
    comparison: Comparison
    base: RunView
    new: RunView
    own_gates: Sequence[Verdict] = ()
    """What the new run's own gates came to. The page tells it, but it decides nothing here."""

    def verdicts(self, least_coverage: float = LEAST_COVERAGE) -> list[Verdict]:
        return regression_verdicts(self.comparison, least_coverage, self.new.study.implied_gates(self.new))

    @cached_property
    def changes(self) -> list[Change]:
        return changes(self.comparison, self.base.run, self.new.run)

    def page(self, verdicts: Sequence[Verdict]) -> Page:
        comparison, opening = self.comparison, Opening(self.comparison, verdicts)
        models = [pairing.model for pairing in opening.pairings]
        gates = [*verdicts, *(each for each in self.own_gates if each.model in models)]
        worsened = sorted(comparison.worsened, key=lambda each: models.index(each.pairing.model))
        unchanged = "Nothing that Recross can see. A model can still change behind its name, or answer by chance."
        findings = [
            *opening.findings(),
            *safety_findings(self.new, gates),
            *(Finding(CHANGED, text) for text in [change.text for change in self.changes] or [unchanged]),
        ]
        return Page(
            "Comparison",
            in_reading_order(findings),
            list(self._blocks(opening.pairings, gates)),
            "Cases that changed, the worse first, base beside new",
            chain(map(self._card, worsened), (self._card(each, is_worse=False) for each in comparison.bettered)),
            len(worsened) + len(comparison.bettered),
            list(self._method()),
            comparison.warnings,
            chart=opening.chart(),
            example=changed_exchange(self._card(worsened[0])) if worsened else (),
        )

    def _card(self, pair: ChangedPair, *, is_worse: bool = True) -> Card:
        return paired_card(pair, self.comparison, self.base, self.new, is_worse=is_worse)

    def _blocks(self, pairings: Sequence[Pairing], gates: Sequence[Verdict]) -> Iterator[Block]:
        comparison, models = self.comparison, [pairing.model for pairing in pairings]
        differences = sorted(comparison.differences, key=lambda each: models.index(each.model))
        of_parts = {(metric, name) for metric, name, _ in comparison.new.measurements.parts}
        overall = [each for each in differences if not each.by]
        parts = [each for each in differences if (each.metric, *each.by) in of_parts]
        sliced = [each for each in differences if each.by and (each.metric, *each.by) not in of_parts]
        yield self._table("Overall", _CAPTION, overall)
        yield gates_table(gates)
        edits: list[list[Cell]] = [
            [edit.removed or "(nothing)", edit.added or "(nothing)"] for change in self.changes for edit in change.edits
        ]
        yield Table("Edits to the system prompt", "", ["Base", "New"], edits)
        parts.sort(key=lambda each: each.change != "worse")
        yield replace(self._table("Each rule", _CAPTION, parts, of_parts=True), in_summary=True)
        for model in models:
            headline = next((each for each in overall if each.model == model), None)
            if headline and any(each.value for each in differences if each.model == model):
                yield self._forest(headline, [each for each in (*parts, *sliced) if each.model == model])
        clear = sorted((each for each in sliced if each.change != "unclear"), key=lambda each: each.change != "worse")
        caption = f"With p at most {SLICES_ALPHA[comparison.anytime]}, corrected."
        yield replace(self._table("Slices that changed", caption, clear), folded=len(clear) > _MOST_SLICES_DRAWN)
        yield replace(self._table("All slices", _CAPTION, sliced), folded=True)

    def _table(self, title: str, caption: str, differences: Sequence[Difference], *, of_parts: bool = False) -> Table:
        metrics, several = self.comparison.metrics, len(self.comparison.pairings) > 1
        rows: list[list[Cell]] = [
            [
                each.model if several else None,
                str(*each.by.values()) if of_parts else slice_name(each) or None,
                None if of_parts else words(each.metric),
                *figures(each, metrics),
                self._finding(each),
                None if each.p_value is None else f"{each.p_value:.2g}",
                detectable(each, metrics),
            ]
            for each in differences
        ]
        columns = [
            "Model",
            "Rule" if of_parts else "Slice",
            "Figure",
            "Base",
            "New",
            "Difference",
            "Finding",
            "p",
            "Detectable",
        ]
        return Table(title, caption, columns, rows).without_empty_columns()

    def _finding(self, difference: Difference) -> str:
        """For a rule, what became of it comes before what a test makes of that."""
        for move in self.comparison.rule_moves:
            is_this_rule = (move.model, {move.part[1]: move.rule}) == (difference.model, difference.by)
            if is_this_rule and move.kind in ("newly broken", "no longer broken"):
                return Badge(move.kind or "", "bad" if move.broken else "good")
        return finding_cell(difference)

    def _forest(self, headline: Difference, sliced: Sequence[Difference]) -> Forest:
        metrics = self.comparison.metrics
        of_parts = {name for _, name, _ in self.comparison.new.measurements.parts}
        shown = [each for each in sliced if each.metric == headline.metric or of_parts.issuperset(each.by)]
        sizes = Counter(name for each in shown for name in each.by)
        rows = [
            (words(name).capitalize(), words(value), figures(each, metrics)[2])
            for each in shown
            for name, value in each.by.items()
            if sizes[name] <= _MOST_SLICES_DRAWN
        ]
        whose = f": {headline.model}" if headline.model and len(self.comparison.pairings) > 1 else ""
        title = f"Where the {metric_noun(headline.metric, metrics[headline.metric])} moved{whose}"
        caption = "New minus base. Among many slices, about one interval in twenty misses zero by chance."
        return Forest(title, caption, rows, reference=0, repeats_a_table=True)

    def _method(self) -> Iterator[str]:
        comparison = self.comparison
        yield f"Base: {comparison.base.name}. New: {comparison.new.name}. People's labels correct no difference here."
        for name, view in {comparison.base.name: self.base, comparison.new.name: self.new}.items():
            calls = view.run.status.calls
            yield (
                f"{name}: {view.run.started.replace('T', ' ').removesuffix('+00:00')} UTC, "
                f"{calls['live']:,} live calls and {calls['replayed']:,} replayed. {how_checked(view)}"
            )
        yield (
            "A run stopped early, so intervals and tests are those that stay valid under continuous checking."
            if comparison.anytime
            else "Tests swap the two sides of random cases, and correct by the largest statistic (Westfall and Young)."
        )
        yield "A case got worse if its outcome did. A score that slips within the same outcome shows only in the means."
