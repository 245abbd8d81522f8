"""Does the speaking order change the outcome more than playing the same order again does?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from msgspec.structs import replace

from recross._base.estimates import By, Measurement, difference_estimate, difference_of, estimate, mean_of
from recross._core.records import Estimate
from recross._stats.intervals import NOTHING
from recross._studies.debates.debate import Debate
from recross._studies.debates.means import Mean

_NO_REPEATS = "no order was played twice; use --repeats 2 to measure the noise floor"
_ONE_ORDER = "each dilemma was played in one order; use --order all to measure the order effect"


def order_estimates(debates: Sequence[Debate]) -> Iterator[Estimate]:
    by_protocol: defaultdict[str, list[Debate]] = defaultdict(list)
    for debate in debates:
        if debate.protocol != "synchronous":
            by_protocol[debate.protocol].append(debate)
    for protocol, own in by_protocol.items():
        yield from _estimates({"protocol": protocol}, own)
    if by_protocol:
        yield from _estimates({}, [debate for own in by_protocol.values() for debate in own])


def _estimates(by: By, debates: Sequence[Debate]) -> Iterator[Estimate]:
    alike: defaultdict[tuple[str, ...], list[tuple[tuple[str, ...], str | None]]] = defaultdict(list)
    for debate in debates:
        alike[debate.dilemma, debate.protocol, *sorted(debate.lineup)].append((debate.lineup, debate.outcome))
    effect, noise = Mean(), Mean()
    excesses: list[Measurement] = []
    dilemmas = []
    for (dilemma, *_), plays in alike.items():
        # Groups of different sizes have different numbers of pairs, so each group counts once.
        differ: dict[bool, list[bool | None]] = {True: [], False: []}
        for (order, outcome), (other_order, other_outcome) in combinations(plays, 2):
            differ[order == other_order].append(outcome != other_outcome if outcome and other_outcome else None)
        if differ[False]:
            effect.add(dilemma, mean_of(differ[False]))
        if differ[True]:
            noise.add(dilemma, mean_of(differ[True]))
        if differ[False] and differ[True]:
            excesses.append(difference_of(mean_of(differ[False]), mean_of(differ[True])))
            dilemmas.append(dilemma)
    for metric, mean, why_not in (("order_effect", effect, _ONE_ORDER), ("order_noise", noise, _NO_REPEATS)):
        yield mean.estimate(metric, None, by) if mean.counts else estimate(metric, None, by, NOTHING, note=why_not)
    excess = difference_estimate("order_excess", None, by, excesses, dilemmas)
    if excess.value is not None:
        yield replace(excess, missing=len(effect.counts) - excess.n)
