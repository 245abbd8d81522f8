"""Figures that depend on who sat with whom, and who spoke first. Pooling over these can hide a wide range."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from recross._base.estimates import (
    By,
    Measurement,
    Partial,
    difference_estimate,
    difference_of,
    estimate,
    mean_of,
    value_of,
)
from recross._core.records import Estimate
from recross._stats.intervals import NOTHING
from recross._studies.debates.debate import NO_CONSENSUS, Debate, answers_at_once
from recross._studies.debates.means import Mean, Means, noted
from recross._studies.debates.outcomes import possible_endings, revision

_MOST_SEATS_IN_A_LINEUP = 3  # with more, there are too many orders to show
_NEVER_ALONE = "it never judged the same dilemma before hearing anyone; use --order all or add the synchronous protocol"


def seatings(debate: Debate, place: int) -> list[By]:
    """The slices of one seat: by whom it sat with and, unless all answer at once, by when it spoke."""
    partner = " + ".join(sorted(debate.models[:place] + debate.models[place + 1 :]))
    if debate.protocol == "synchronous":
        return [{"partner": partner}]
    return [{"partner": partner}, {"position": place + 1}, {"partner": partner, "position": place + 1}]


def revision_estimates(debates: Sequence[Debate]) -> Iterator[Estimate]:
    means = Means()
    for debate in debates:
        for place, model in enumerate(debate.models):
            changed = revision(debate.seats[place]) if debate.complete else None
            for by in seatings(debate, place):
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
        endings = possible_endings(debate) if debate.complete else []
        for by in slices:
            for bar in bars:
                share = means.at("round_share", None, protocol=debate.protocol, **by, rounds=bar)
                if not debate.complete:
                    share.add(debate.dilemma, None)
                elif endings and bar in (took, *endings):
                    share.add(debate.dilemma, Partial(float(took == bar), 0, 1))
                else:
                    share.add(debate.dilemma, float(took == bar))
    return means.estimates()


def copying_estimates(debates: Sequence[Debate]) -> Iterator[Estimate]:
    """A seat that copies the last speaker in round 1 never revises, so the revision rate takes it for firm.

    It may also just agree. The baseline is how often its unprompted verdicts on the same dilemma match the one heard.
    """
    alone: defaultdict[tuple[str, str], Counter[str | None]] = defaultdict(Counter)
    for debate in debates:
        for model, verdict in _unprompted(debate):
            alone[model, debate.dilemma][verdict] += 1
    copies: defaultdict[str, Mean] = defaultdict(Mean)
    pairs: defaultdict[str, list[_Pair]] = defaultdict(list)
    for debate in debates:
        if answers_at_once(debate.protocol, 1):
            continue
        verdicts = [said.verdict for said in debate.rounds[0]] if debate.complete else [None] * len(debate.models)
        for model, (heard, said) in zip(debate.models[1:], pairwise(verdicts), strict=False):
            copied = float(heard == said) if heard and said else None
            copies[model].add(debate.dilemma, copied)
            # A model in several seats may have opened this very debate, and would then be compared with itself.
            here = Counter(verdict for speaker, verdict in _unprompted(debate) if speaker == model)
            elsewhere = alone[model, debate.dilemma] - here
            if elsewhere:
                matches = [
                    float(each == heard) if each and copied is not None else None for each in elsewhere.elements()
                ]
                pairs[model].append(_Pair(debate.dilemma, copied, mean_of(matches)))
    for model, mean in copies.items():
        yield mean.estimate("copy_rate", model, {})
        yield from _against_baseline(model, mean, pairs[model])


class _Pair(NamedTuple):
    dilemma: str
    copied: float | None
    chance: Measurement
    """How often the model's own unprompted verdicts match the one that it heard."""


def _unprompted(debate: Debate) -> list[tuple[str, str | None]]:
    """Each seat that was to speak before hearing anyone, with its verdict if it gave one."""
    said = [(each.model, each.verdict) for each in debate.unprompted] if debate.statements else []
    seats = debate.models if answers_at_once(debate.protocol, 1) else debate.models[:1]
    return said + [(model, None) for model in seats[len(said) :]]


def _against_baseline(model: str, copies: Mean, pairs: list[_Pair]) -> Iterator[Estimate]:
    if all(value_of(pair.chance) is None for pair in pairs):
        yield from (estimate(name, model, {}, NOTHING, note=_NEVER_ALONE) for name in ("copy_baseline", "copy_excess"))
        return
    baseline = Mean()
    for pair in pairs:
        baseline.add(pair.dilemma, pair.chance)
    differences = [difference_of(pair.copied, pair.chance) for pair in pairs]
    excess = difference_estimate("copy_excess", model, {}, differences, [pair.dilemma for pair in pairs])
    for found in (baseline.estimate("copy_baseline", model, {}), noted(excess)):
        yield replace(found, missing=len(copies.counts) - found.n)
