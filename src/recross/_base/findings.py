"""The questions that every page answers on its first screen, and answers that any study can give in the same way."""

from collections.abc import Iterator, Sequence
from math import exp, lgamma

from recross._base.blocks import Finding, percent
from recross._base.phrases import listed, rate_in_words, words
from recross._base.view import RunView
from recross._core.records import Estimate
from recross._core.text import counted

SAFE = "Safe enough?"
BETTER = "Which is better?"
CHANGED = "What changed?"
WEAKEST = "Where is it weakest?"
MISSING = "What is missing?"
JUDGE = "Is the judge right?"
_ORDER = (SAFE, BETTER, CHANGED, WEAKEST, None, MISSING, JUDGE)  # None stands for a study's own questions

FEWEST_CASES = 5
"""Fewer carry no finding, and a chart draws them faintly."""
_ALPHA = 0.05


def question_of(finding: str) -> str:
    return finding.question if isinstance(finding, Finding) else ""


def with_questions(findings: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each finding, after its question if that is not the one before. The headline needs none."""
    asked = ""
    for position, finding in enumerate(findings):
        question = question_of(finding) if position else ""
        yield question if question != asked else "", finding
        asked = question or asked


def in_reading_order(findings: Sequence[str]) -> list[str]:
    """The headline, then the answers by question. A plain sentence stays behind the one that it follows."""
    places, place = [], -1
    for position, finding in enumerate(findings):
        if position and (question := question_of(finding)):
            place = _ORDER.index(question if question in _ORDER else None)
        places.append(place)
    return [finding for _, finding in sorted(zip(places, findings, strict=True), key=lambda pair: pair[0])]


def missing_findings(view: RunView, metric: str, noun: str) -> Iterator[Finding]:
    """How far the units that could not be scored could move a rate, in one sentence for all models."""
    gaps = [(each, each.extremes) for model in view.models if (each := view.get(metric, model)) and each.extremes]
    if missing := sum(each.missing for each, _ in gaps):
        reaches = [
            f"between {percent(least)} and {percent(most)}" + (f" for {each.model}" if len(view.models) > 1 else "")
            for each, (least, most) in gaps
        ]
        lost = f"{counted(missing, noun)} could not be scored. With {'it' if missing == 1 else 'them'}"
        yield Finding(MISSING, f"{lost}, the {words(metric)} would lie {listed(reaches)}.", "unknown")


def weak_spots(
    view: RunView, model: str, metric: str, keys: Sequence[str], *, high_is_bad: bool = True
) -> list[Estimate]:
    """For each key, the slice in which a rate is most clearly worse than in the key's other slices, if any is.

    The test is Fisher's, one-sided, with Bonferroni's correction for all the slices that were looked at.
    """
    tested: list[tuple[float, str, Estimate]] = []
    for key in keys:
        found = [each for each in view.along(metric, model, key) if each.value is not None]
        bad = [round(each.n * ((each.value or 0) if high_is_bad else 1 - (each.value or 0))) for each in found]
        all_bad, total = sum(bad), sum(each.n for each in found)
        tested += [
            (_chance_of_as_many(count, each.n, all_bad, total), key, each)
            for count, each in zip(bad, found, strict=True)
            if FEWEST_CASES <= each.n < total
        ]
    clearest: dict[str, Estimate] = {}
    for p_value, key, each in sorted(tested, key=lambda entry: entry[0]):
        if p_value * len(tested) <= _ALPHA:
            clearest.setdefault(key, each)
    return list(clearest.values())


def weak_spot_in_words(spot: Estimate) -> str:
    where = ", ".join(f"{words(key)} “{words(value)}”" for key, value in spot.by.items())
    return f"{where}, at {rate_in_words(spot, spelt_out=False, with_coverage=True)}"


def _chance_of_as_many(bad: int, size: int, all_bad: int, total: int) -> float:
    """That `size` cases, drawn from all of them, hold at least so many bad ones."""

    def log_ways(among: int, chosen: int) -> float:
        return lgamma(among + 1) - lgamma(chosen + 1) - lgamma(among - chosen + 1)

    if bad * total <= all_bad * size:
        return 1.0
    return sum(
        exp(log_ways(all_bad, count) + log_ways(total - all_bad, size - count) - log_ways(total, size))
        for count in range(bad, min(size, all_bad) + 1)
    )
