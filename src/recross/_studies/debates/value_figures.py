"""Which values each model argues from, and whether values travel with verdicts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from recross._base.estimates import By, estimate
from recross._core.records import Estimate
from recross._stats import intervals
from recross._stats.intervals import Floats
from recross._stats.sign_flips import holm, sign_flip_p_values
from recross._studies.debates.debate import Debate, Statement, revised
from recross._studies.debates.means import Means


def value_estimates(debates: Sequence[Debate]) -> Iterator[Estimate]:
    """Of complete debates."""
    uses = Counter(value for debate in debates for said in debate.statements for value in said.values or ())
    values = sorted(uses, key=lambda value: (-uses[value], value))
    means = Means()
    for debate in debates:
        for said in debate.statements:
            means.at("tagged_rate", said.model).add(debate.dilemma, said.values is not None)
        _add_similarity(means, debate)
        _add_inheritance(means, debate, values)
    yield from _profiles(debates, values)
    # Most values are never inherited, and a row for each of those would bury the rest.
    yield from (each for each in means.estimates() if each.value or "value" not in each.by)


def _profiles(debates: Sequence[Debate], values: list[str]) -> Iterator[Estimate]:
    rows = {name: row for row, name in enumerate(dict.fromkeys(debate.dilemma for debate in debates))}
    columns = {value: column for column, value in enumerate(values)}
    # For each model, by dilemma: its replies with each value, its tagged replies, and whether it spoke.
    uses: defaultdict[str, Floats] = defaultdict(lambda: np.zeros((len(rows), len(values))))
    tagged: defaultdict[str, Floats] = defaultdict(lambda: np.zeros(len(rows)))
    spoke: defaultdict[str, NDArray[np.bool_]] = defaultdict(lambda: np.zeros(len(rows), dtype=bool))
    for debate in debates:
        row = rows[debate.dilemma]
        for said in debate.statements:
            spoke[said.model][row] = True
            tagged[said.model][row] += said.values is not None
            for value in said.values or ():
                uses[said.model][row, columns[value]] += 1
    for model in spoke:
        for value, column in columns.items():
            share = intervals.ratio(uses[model][:, column], tagged[model])
            yield estimate("value_share", model, {"value": value}, share, int(spoke[model].sum()) - share.n)

    pairs, differences, p_values = [], [], []
    for model, other in combinations(spoke, 2):
        both = (tagged[model] > 0) & (tagged[other] > 0)
        if both.any() and values:
            gaps = uses[model][both] / tagged[model][both, None] - uses[other][both] / tagged[other][both, None]
            pairs.append((model, other, int((spoke[model] & spoke[other]).sum() - both.sum())))
            differences.append(gaps)
            p_values += sign_flip_p_values(gaps).tolist()
    corrected = iter(holm(p_values))
    for (model, other, missing), gaps in zip(pairs, differences, strict=True):
        for value, column in columns.items():
            by: By = {"value": value, "versus": other}
            gap = intervals.paired_difference(gaps[:, column], range(len(gaps)))
            yield estimate("value_difference", model, by, gap, missing, p_value=next(corrected))


def _add_similarity(means: Means, debate: Debate) -> None:
    for number, statements in enumerate(debate.rounds, start=1):
        for one, other in combinations(statements, 2):
            if one.values == other.values == frozenset():
                continue  # two replies without any value are neither alike nor unlike
            slices: list[By] = [{}]
            if one.verdict and other.verdict:
                slices.append({"verdicts": "agree" if one.verdict == other.verdict else "differ"})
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
