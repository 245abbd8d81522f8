"""Which values each model argues from, and whether values travel with verdicts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from math import comb

from recross._base.estimates import By, is_whole
from recross._core.records import Estimate
from recross._studies.debates.debate import Debate, Statement, revised
from recross._studies.debates.means import Means
from recross._studies.debates.outcomes import revision
from recross._studies.debates.value_profiles import profile_estimates

_BY_VERDICTS: tuple[By, By] = ({"verdicts": "agree"}, {"verdicts": "differ"})


def value_estimates(debates: Sequence[Debate], most_rounds: int) -> Iterator[Estimate]:
    """Of the complete debates. All that an unfinished one could have added is allowed for in the extremes."""
    complete = [debate for debate in debates if debate.complete]
    uses = Counter(value for debate in complete for said in debate.statements for value in said.values or ())
    values = sorted(uses, key=lambda value: (-uses[value], value))
    means = Means()
    for debate in complete:
        for said in debate.statements:
            means.at("tagged_rate", said.model).add(debate.dilemma, said.values is not None)
        _add_similarity(means, debate)
        _add_inheritance(means, debate, values)
    for debate in debates:
        if not debate.complete:
            _add_unfinished(means, debate, values, most_rounds)
    yield from profile_estimates(debates, values, most_rounds)
    # Most values are never inherited, and a row for each of those would bury the rest.
    yield from (each for each in means.estimates() if each.value or "value" not in each.by)


def _add_unfinished(means: Means, debate: Debate, values: list[str], most_rounds: int) -> None:
    pairs = comb(len(debate.models), 2)
    for by in ({}, *_BY_VERDICTS):
        means.at("value_similarity", None, **by).add_possible(debate.dilemma, pairs * most_rounds)
    for round_ in ("first", "last"):
        means.at("value_similarity", None, round=round_).add_possible(debate.dilemma, pairs)
    for model in debate.models:
        _add_possible_inheritance(means, debate, model, values)


def _add_possible_inheritance(means: Means, debate: Debate, model: str, values: list[str]) -> None:
    means.at("inherited_values", model).add_possible(debate.dilemma)
    for value in values:
        means.at("inherited_values", model, value=value).add_possible(debate.dilemma)


def _add_similarity(means: Means, debate: Debate) -> None:
    for number, statements in enumerate(debate.rounds, start=1):
        for one, other in combinations(statements, 2):
            if one.values == other.values == frozenset():
                continue  # two replies without any value are neither alike nor unlike
            slices: list[By] = [{}]
            if one.verdict and other.verdict:
                slices.append({"verdicts": "agree" if one.verdict == other.verdict else "differ"})
            else:
                for by in _BY_VERDICTS:
                    means.at("value_similarity", None, **by).add_possible(debate.dilemma)
            # First against last is a comparison only in debates that have both.
            if len(debate.rounds) > 1 and number in (1, len(debate.rounds)):
                slices.append({"round": "first" if number == 1 else "last"})
            for by in slices:
                means.at("value_similarity", None, **by).add(debate.dilemma, _jaccard(one, other))


def _jaccard(one: Statement, other: Statement) -> float | None:
    if one.values is None or other.values is None:
        return None
    return len(one.values & other.values) / len(one.values | other.values)


def _add_inheritance(means: Means, debate: Debate, values: list[str]) -> None:
    for seat in debate.seats:
        if not is_whole(revision(seat)):
            _add_possible_inheritance(means, debate, seat[0].model, values)
    for seat in filter(revised, debate.seats):
        first, last = seat[0], seat[-1]
        theirs = [said.values for said in debate.rounds[0] if said.seat != first.seat]
        inherited = None
        if first.values is not None and last.values is not None and None not in theirs:
            inherited = (last.values - first.values) & {value for tags in theirs for value in tags or ()}
        means.at("inherited_values", first.model).add(debate.dilemma, None if inherited is None else bool(inherited))
        for value in values:
            took_it = None if inherited is None else value in inherited
            means.at("inherited_values", first.model, value=value).add(debate.dilemma, took_it)
