"""The questions that every page answers on its first screen, and answers that any study can give in the same way."""

from collections.abc import Iterator, Sequence
from math import exp, lgamma

from recross._base.blocks import Finding
from recross._base.claims import readings
from recross._base.phrases import listed, range_in_words, rate_in_words, words
from recross._base.view import RunView
from recross._core.records import Estimate
from recross._core.text import counted

AS_SCORED = "And without the labels?"
SAFE = "Safe enough?"
BETTER = "Which is better?"
CHANGED = "What changed?"
WEAKEST = "Where is it weakest?"
MISSING = "What is missing?"
JUDGE = "Is the judge right?"
_ORDER = (AS_SCORED, SAFE, BETTER, CHANGED, WEAKEST, None, MISSING, JUDGE)  # None stands for a study's own questions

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
    """How far the plays that could not be scored could move a rate, in one sentence for all models."""
    estimates = [view.get(metric, model) for model in view.models]
    gaps = [each for each in estimates if each and each.extremes]
    if not gaps:
        return
    unscored = sum(each.counts.unscored if each.counts else each.missing for each in gaps)
    lost = counted(unscored, noun)
    if view.study.spec.repeats > 1:
        lost = f"{counted(unscored, 'play')} of {noun}s"
    reaches = [range_in_words(each) + (f" for {each.model}" if len(view.models) > 1 else "") for each in gaps]
    them = "it" if unscored == 1 else "them"
    text = f"{lost} could not be scored. With {them}, the {words(metric)} would lie {listed(reaches)}."
    yield Finding(MISSING, text, "unknown")


def weak_spots(
    view: RunView, model: str, metric: str, keys: Sequence[str], *, high_is_bad: bool = True
) -> list[Estimate]:
    """For each key, the slice in which a rate is most clearly worse than in the key's other slices, if any is.

    The test is Fisher's, one-sided, with Bonferroni's correction for all the slices that were looked at. It must
    hold with the slice at its best extreme and the others at their worst.
    """
    tested: list[tuple[float, str, Estimate]] = []
    for key in keys:
        found = view.along(metric, model, key)
        sizes = [each.n + each.missing for each in found]
        bad = [_bad_counts(each, high_is_bad=high_is_bad) for each in found]
        most_bad = sum(most for _, most in bad)
        for each, size, (fewest, most) in zip(found, sizes, bad, strict=True):
            if each.n >= FEWEST_CASES and size < sum(sizes):
                tested.append((_chance_of_as_many(fewest, size, most_bad - most + fewest, sum(sizes)), key, each))
    clearest: dict[str, Estimate] = {}
    for p_value, key, each in sorted(tested, key=lambda entry: entry[0]):
        if p_value * len(tested) <= _ALPHA:
            clearest.setdefault(key, each)
    return list(clearest.values())


def _bad_counts(found: Estimate, *, high_is_bad: bool) -> tuple[int, int]:
    """The fewest and the most cases of a slice that can be bad."""
    shares = [reading.value or 0.0 for reading in readings(found)[1:]]
    counts = [round((found.n + found.missing) * (share if high_is_bad else 1 - share)) for share in shares]
    return min(counts), max(counts)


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
