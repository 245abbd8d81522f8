"""The first screen of a comparison: what got worse comes first."""

from collections.abc import Iterator, Sequence

from recross._analysis.comparison import Comparison
from recross._analysis.differences import Difference, Pairing
from recross._base.blocks import Figure, Finding, Forest, Tone
from recross._base.findings import MISSING
from recross._base.metrics import change_unit, metric_noun
from recross._base.phrases import listed, where_in_words
from recross._core.records import Verdict
from recross._core.text import counted
from recross._report.comparison.words import TONES, detectable, figures, movement, subject

_OTHERS, _WHERE = "And the others?", "Where did it change?"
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

    def _urgency(self, pairing: Pairing) -> tuple[int, float]:
        clear = [each for each in self._overall(pairing) if each.change != "unclear"]
        result = self._results.get(pairing.model)
        standing = 0 if result == "fail" else 1 if result == "inconclusive" else 2 if clear else 3
        return standing, -max((self._size(each) for each in clear if each.change == "worse"), default=0)

    def _clear_slices(self, pairing: Pairing) -> list[Difference]:
        """The worse first, then the largest. Each slice comes once, with the first of the study's figures."""
        clear: dict[tuple[object, ...], Difference] = {}
        for each in self._comparison.differences:
            if each.model == pairing.model and each.by and each.change != "unclear":
                clear.setdefault((*each.by.items(), each.change == "worse"), each)
        return sorted(clear.values(), key=lambda each: (each.change != "worse", -self._size(each)))

    def _outcome(self, pairing: Pairing) -> tuple[str, Tone]:
        who, metrics = subject(pairing), self._metrics
        measured = [each for each in self._overall(pairing) if each.value is not None]
        if not measured:
            return f"{who} could not be compared: no case was measured on both sides.", "unknown"
        is_same = pairing.base_model == pairing.model
        verb, than = ("got", "") if is_same else ("is", f" than {pairing.base_model}")
        clear = sorted((each for each in measured if each.change != "unclear"), key=lambda each: each.change != "worse")
        result = self._results.get(pairing.model)
        if result == "fail" and not (clear and clear[0].change == "worse"):
            if worse := [each for each in self._clear_slices(pairing) if each.change == "worse"]:
                return f"{who} {verb} worse{than} {where_in_words(worse[0].by)}: {movement(worse[0], metrics)}.", "bad"
            broken = [str(each) for each in self._comparison.newly_broken if each.model == pairing.model]
            return f"{who} {verb} worse{than}: {listed(broken)}.", "bad"
        doubt = " Too little was measured to rule out a regression." if result == "inconclusive" else ""
        if clear:
            first = clear[0]
            how = (
                f"{verb} {first.change}{than}"
                if TONES[first.change] != "plain"
                else "changed"
                if is_same
                else f"differs from {pairing.base_model}"
            )
            other_way = [metric_noun(each.metric, metrics[each.metric]) for each in clear if each.change == "better"]
            trade = f" It did better on the {listed(other_way)}." if first.change == "worse" and other_way else ""
            sentence = f"{who} {how}, by more than chance: {movement(first, metrics)}.{trade}{doubt}"
            return sentence, "unknown" if doubt else TONES[first.change]
        first = measured[0]
        how = "shows no clear change" if is_same else f"cannot be told from {pairing.base_model}"
        reach = (
            f" A change under {detectable(first, metrics)} could have been missed."
            if first.detectable
            else " So few cases could not have shown any."
        )
        return f"{who} {how}: {movement(first, metrics)}.{doubt or reach}", "unknown" if doubt else "plain"

    def _places(self, pairing: Pairing) -> Iterator[Finding]:
        """Rules, and then the slices that moved more than the whole. One that only follows it says nothing new."""
        who = f"{subject(pairing)}, " if len(self.pairings) > 1 else ""
        broken = [each for each in self._comparison.newly_broken if each.model == pairing.model]
        if broken:
            yield Finding(_WHERE, f"Newly broken by {pairing.model}: {listed([*map(str, broken)])}.", "bad")
        parts = {(key, value) for _, key, value in self._comparison.new.measurements.parts}
        overall = {each.metric: each for each in self._overall(pairing)}
        told = {each.part[1:] for each in broken}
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
            yield Finding(_WHERE, sentence, TONES[each.change])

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
