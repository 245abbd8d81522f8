"""The first screen of a comparison: what got worse comes first."""

from collections.abc import Iterator, Sequence

from recross._analysis.comparison import Comparison
from recross._analysis.differences import Difference, Pairing
from recross._analysis.rule_moves import Kind
from recross._base.blocks import Figure, Finding, Forest, Tone
from recross._base.findings import MISSING
from recross._base.metrics import change_unit, metric_noun
from recross._base.phrases import listed, where_in_words
from recross._core.records import Verdict
from recross._core.text import counted
from recross._report.comparison.events import Event, Gravity, events
from recross._report.comparison.words import TONES, figures, movement, subject

_OTHERS = "And the others?"
_RULES = "And each rule?"
_WHERE = "Where did it change?"
_KINDS: dict[Kind | None, Tone] = {
    "newly broken": "bad",
    "still broken": "bad",
    "no longer broken": "good",
    None: "unknown",
}
_MOST_SLICES_NAMED = 2
_MOST_ROWS_DRAWN = 8


class Opening:
    def __init__(self, comparison: Comparison, verdicts: Sequence[Verdict]) -> None:
        self._comparison, self._metrics = comparison, comparison.metrics
        self._results = {verdict.model: verdict.result for verdict in verdicts}
        self.pairings = sorted(comparison.pairings, key=self._urgency)
        """The most worrying first."""

    def findings(self) -> Iterator[str]:
        first, *others = self.pairings
        failed = [*self._results.values()].count("fail")
        tally = f"{failed} of {len(self._results)} models regressed. " if failed and len(self._results) > 1 else ""
        yield tally + self._outcome(first)[0]
        yield from (Finding(_OTHERS, *self._outcome(pairing)) for pairing in others)
        for pairing in self.pairings:
            yield from self._rules(pairing)
        for pairing in self.pairings:
            yield from self._places(pairing)
        yield from self._turned()
        yield from self._gaps()

    def chart(self) -> Forest:
        """The overall differences that share the unit of the first."""
        overall = [each for pairing in self.pairings for each in self._overall(pairing)]
        names = [name for name in self._metrics if any(each.metric == name for each in overall)]
        alike = [name for name in names if change_unit(self._metrics[name]) == change_unit(self._metrics[names[0]])]
        several = len(self.pairings) > 1
        rows = [
            (metric_noun(name, self._metrics[name]).capitalize(), (each.model or "") * several, self._change(each))
            for name in alike[: max(1, _MOST_ROWS_DRAWN // max(2, len(self.pairings)))]
            for each in overall
            if each.metric == name
        ]
        return Forest("New minus base", "", rows, reference=0)

    def _change(self, difference: Difference) -> Figure:
        return figures(difference, self._metrics)[2]

    def _overall(self, pairing: Pairing) -> list[Difference]:
        return [each for each in self._comparison.differences if each.model == pairing.model and not each.by]

    def _size(self, difference: Difference) -> float:
        floor, top = self._metrics[difference.metric].bounds
        return abs(difference.value or 0) / (top - floor)

    def _events(self, pairing: Pairing) -> list[Event]:
        comparison = self._comparison
        differences = [*self._overall(pairing), *self._clear_slices(pairing)]
        moves = [move for move in comparison.rule_moves if move.model == pairing.model]
        than = "" if pairing.base_model == pairing.model else str(pairing.base_model)
        return events(subject(pairing), differences, moves, self._metrics, than)

    def _urgency(self, pairing: Pairing) -> tuple[int, int, float]:
        standing = {"fail": 0, "inconclusive": 1}.get(self._results.get(pairing.model, "pass"), 2)
        gravity = min((event.gravity for event in self._events(pairing)), default=Gravity.UNDECIDED)
        worse = [self._size(each) for each in self._overall(pairing) if each.change == "worse"]
        return standing, gravity, -max(worse, default=0)

    def _clear_slices(self, pairing: Pairing) -> list[Difference]:
        """The worse first, then the largest. Each slice comes once, with the first of the study's figures."""
        clear: dict[tuple[object, ...], Difference] = {}
        for each in self._comparison.differences:
            if each.model == pairing.model and each.by and each.change != "unclear":
                clear.setdefault((*each.by.items(), each.change == "worse"), each)
        return sorted(clear.values(), key=lambda each: (each.change != "worse", -self._size(each)))

    def _outcome(self, pairing: Pairing) -> tuple[str, Tone]:
        found = self._events(pairing)
        if not found:
            return f"{subject(pairing)} could not be compared: no case was measured on both sides.", "unknown"
        gravest = found[0]
        gains = [each.metric for each in self._overall(pairing) if each.change == "better"]
        if gravest.tone == "bad" and gains:
            nouns = [metric_noun(name, self._metrics[name]) for name in gains]
            return f"{gravest.text} It did better on the {listed(nouns)}.", "bad"
        if gravest.tone == "good" and self._results.get(pairing.model) == "inconclusive":
            return f"{gravest.text} Too little was measured to rule out a regression elsewhere.", "unknown"
        return gravest.text, gravest.tone

    def _rules(self, pairing: Pairing) -> Iterator[Finding]:
        """Every rule that either run broke is named, by what became of it."""
        moves = [move for move in self._comparison.rule_moves if move.model == pairing.model]
        by = f" by {pairing.model}" if len(self.pairings) > 1 else ""
        for kind, tone in _KINDS.items():
            own = [move for move in moves if move.kind == kind and (move.before or move.broken)]
            if not own:
                continue
            text = f"{(kind or 'cannot be told').capitalize()}{by}: {'; '.join(map(str, own))}."
            places = [{move.part[1]: move.rule} for move in own if kind != "still broken"]
            behind = [each.as_estimate() for each in self._comparison.differences if each.by in places]
            yield Finding(_RULES, text, tone, [each for each in behind if each.model == pairing.model])

    def _places(self, pairing: Pairing) -> Iterator[Finding]:
        """The slices that moved more than the whole. One that only follows it says nothing new."""
        who = f"{subject(pairing)}, " if len(self.pairings) > 1 else ""
        moves = [move for move in self._comparison.rule_moves if move.model == pairing.model]
        parts = {(key, value) for _, key, value in self._comparison.new.measurements.parts}
        overall = {each.metric: each for each in self._overall(pairing)}
        told = {move.part[1:] for move in moves if move.kind in ("newly broken", "no longer broken")}
        slices = [
            each
            for each in self._clear_slices(pairing)
            if (place := next(iter(each.by.items()))) not in told
            and (
                place in parts
                or each.change != overall[each.metric].change
                or self._size(each) > self._size(overall[each.metric])
            )
        ]
        slices.sort(key=lambda each: (each.change != "worse", next(iter(each.by.items())) not in parts))
        for each in slices[: 1 if len(self.pairings) > 1 else _MOST_SLICES_NAMED]:
            where = where_in_words(each.by)
            sentence = f"{who}{where if who else where[0].upper() + where[1:]}: {movement(each, self._metrics)}."
            behind = [each.as_estimate()] if self._change(each).has_transcripts else []
            yield Finding(_WHERE, sentence, TONES[each.change], behind)

    def _turned(self) -> Iterator[Finding]:
        worse, better = len(self._comparison.worsened), sum(map(self._comparison.improved, self.pairings))
        if worse or better:
            pairs = counted(sum(len(pairing.pairs) for pairing in self.pairings), "pair")
            yield Finding(_WHERE, f"Of {pairs} of transcripts, {worse:,} turned worse and {better:,} better.")

    def _gaps(self) -> Iterator[Finding]:
        overall = [each for pairing in self.pairings for each in self._overall(pairing)]
        for name in list(dict.fromkeys(each.metric for each in overall if each.missing))[:1]:
            gaps = [
                f"{each.missing:,} ({1 - each.coverage:.0%})" + f" for {subject(pairing)}" * (len(self.pairings) > 1)
                for pairing in self.pairings
                for each in self._overall(pairing)
                if each.metric == name and each.missing
            ]
            noun = metric_noun(name, self._metrics[name])
            yield Finding(
                MISSING, f"Pairs with an unscored side are left out of the {noun}: {listed(gaps)}.", "unknown"
            )
        cost = self._comparison.new.measurements.study.counterweight
        if cost and any(each.change == "better" for each in overall) and all(each.metric != cost for each in overall):
            noun = metric_noun(cost, self._metrics[cost])
            yield Finding(MISSING, f"The {noun} was not measured, so the gain may have been paid for there.", "unknown")
