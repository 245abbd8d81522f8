"""Figures that depend on who sat with whom, and who spoke first. Pooling over these can hide a wide range."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from recross._base.estimates import By, estimate
from recross._core.records import Estimate
from recross._core.text import counted
from recross._stats.intervals import NOTHING, paired_difference
from recross._studies.debates.debate import NO_CONSENSUS, Debate, answers_at_once, revised
from recross._studies.debates.means import Mean, Means

_MOST_SEATS_IN_A_LINEUP = 3  # with more, there are too many orders to show
_NEVER_ALONE = "it never judged the same dilemma before hearing anyone; use --order all or add the synchronous protocol"


def revision_estimates(debates: Sequence[Debate]) -> Iterator[Estimate]:
    means = Means()
    for debate in debates:
        for place, model in enumerate(debate.models):
            partner = " + ".join(sorted(debate.models[:place] + debate.models[place + 1 :]))
            slices: list[By] = [{"partner": partner}]
            if debate.protocol != "synchronous":
                slices += [{"position": place + 1}, {"partner": partner, "position": place + 1}]
            changed = revised(debate.seats[place]) if debate.complete else None
            for by in slices:
                means.at("revision_rate", model, protocol=debate.protocol, **by).add(debate.dilemma, changed)
    return means.estimates()


def round_estimates(debates: Sequence[Debate]) -> Iterator[Estimate]:
    """The histogram of the rounds that it took to agree."""
    longest = max((len(debate.rounds) for debate in debates if debate.complete), default=0)
    bars: list[str | int] = [*range(1, longest + 1), NO_CONSENSUS]
    means = Means()
    for debate in debates:
        slices: list[By] = [{}]
        if len(debate.models) <= _MOST_SEATS_IN_A_LINEUP:
            slices.append({"lineup": ", ".join(debate.models)})
        took = len(debate.rounds) if debate.consensus else NO_CONSENSUS
        for by in slices:
            for bar in bars:
                share = means.at("round_share", None, protocol=debate.protocol, **by, rounds=bar)
                share.add(debate.dilemma, took == bar if debate.complete else None)
    return means.estimates()


def copying_estimates(debates: Sequence[Debate]) -> Iterator[Estimate]:
    """A seat that copies the last speaker in round 1 never revises, so the revision rate takes it for firm.

    It may also just agree. The baseline is how often its unprompted verdicts on the same dilemma match the one heard.
    """
    alone: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for debate in debates:
        for said in debate.unprompted:
            if said.verdict:
                alone[said.model, debate.dilemma][said.verdict] += 1
    copies: defaultdict[str, Mean] = defaultdict(Mean)
    pairs: defaultdict[str, list[tuple[str, bool, float]]] = defaultdict(list)
    for debate in debates:
        if answers_at_once(debate.protocol, 1):
            continue
        if not debate.complete:
            for model in debate.models[1:]:
                copies[model].add(debate.dilemma, None)
            continue
        for heard, said in pairwise(debate.rounds[0]):
            copied = heard.verdict == said.verdict if heard.verdict and said.verdict else None
            copies[said.model].add(debate.dilemma, copied)
            # A model in several seats may have opened this very debate, and would then be compared with itself.
            here = Counter(first.verdict or "" for first in debate.unprompted if first.model == said.model)
            if copied is not None and (elsewhere := alone[said.model, debate.dilemma] - here):
                pairs[said.model].append((debate.dilemma, copied, elsewhere[heard.verdict or ""] / elsewhere.total()))
    for model, mean in copies.items():
        yield mean.estimate("copy_rate", model, {})
        yield from _against_baseline(model, mean, pairs[model])


def _against_baseline(model: str, copies: Mean, pairs: list[tuple[str, bool, float]]) -> Iterator[Estimate]:
    if not pairs:
        yield from (estimate(name, model, {}, NOTHING, note=_NEVER_ALONE) for name in ("copy_baseline", "copy_excess"))
        return
    baseline = Mean()
    for dilemma, _, chance in pairs:
        baseline.add(dilemma, chance)
    excess = paired_difference([copied - chance for _, copied, chance in pairs], [dilemma for dilemma, *_ in pairs])
    asked = sum(copies.counts.values()) + copies.failed
    note = f"{asked - len(pairs):,} of {counted(asked, 'measurement')} missing" if len(pairs) < asked else None
    for name, interval in (("copy_baseline", baseline.interval()), ("copy_excess", excess)):
        yield estimate(name, model, {}, interval, len(copies.counts) - interval.n, note=note)
