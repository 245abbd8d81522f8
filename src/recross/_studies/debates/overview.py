"""What the page needs to know of the debates besides their estimates."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

from recross._base.estimates import difference_estimate, difference_of
from recross._core.records import Estimate
from recross._core.text import counted
from recross._studies.debates import outcomes
from recross._studies.debates.debate import Debate
from recross._studies.debates.means import Mean

AGREEMENT = "human_agreement_final"


@dataclass(frozen=True)
class Overview:
    legend: str
    """What the verdicts mean, where that is the same in all dilemmas."""
    left_out: str
    """What the figures that are made from stated verdicts lack, as a sentence."""
    leads: dict[tuple[str, str], Estimate]
    """For two models: how much more often the first ends on the community's verdict, paired by dilemma.

    The intervals hold for all pairs at once.
    """


def overview_of(debates: Sequence[Debate]) -> Overview:
    meanings: defaultdict[str, set[str]] = defaultdict(set)
    for debate in debates:
        for label, meaning in debate.labels.items():
            meanings[label].add(meaning)
    legend = [f"{label}: {meaning}." for label, (meaning, *others) in meanings.items() if meaning and not others]
    unfinished = sum(not debate.complete for debate in debates)
    unread = sum(said.verdict is None for debate in debates if debate.complete for said in debate.statements)
    lacking = [
        counted(count, noun)
        for count, noun in ((unfinished, "unfinished debate"), (unread, "missing verdict"))
        if count
    ]
    return Overview(" ".join(legend), f"Left out: {' and '.join(lacking)}." if lacking else "", _leads(debates))


def _leads(debates: Sequence[Debate]) -> dict[tuple[str, str], Estimate]:
    means: defaultdict[str, Mean] = defaultdict(Mean)
    for debate in (debate for debate in debates if debate.community):
        for metric, model, value in outcomes.measurements(debate):
            if metric == AGREEMENT and model:
                means[model].add(debate.dilemma, value)
    pairs = list(permutations(means, 2))
    leads = {}
    for first, second in pairs:
        dilemmas = [dilemma for dilemma in means[first].counts if dilemma in means[second].counts]
        differences = [difference_of(means[first].of(dilemma), means[second].of(dilemma)) for dilemma in dilemmas]
        level = 1 - 0.05 / (len(pairs) / 2)
        leads[first, second] = difference_estimate(AGREEMENT, first, {}, differences, dilemmas, level)
    return leads
