"""The share of each model's replies that rest on each value, and where two models differ."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from msgspec.structs import replace

from recross._base.estimates import By, estimate, with_extremes, with_p_values
from recross._core.records import Counts, Estimate
from recross._stats import intervals
from recross._stats.intervals import Floats, Interval
from recross._stats.sign_flips import holm, sign_flip_p_values
from recross._studies.debates.debate import Debate
from recross._studies.debates.means import noted


class _Profile:
    """One model's replies. Each array has a row for each dilemma."""

    def __init__(self, dilemmas: int, values: int) -> None:
        self.uses = np.zeros((dilemmas, values))
        self.tagged = np.zeros(dilemmas)
        self.asked = np.zeros(dilemmas)
        """The replies that were to be tagged, with all that an unfinished debate could have had."""
        self.spoke = np.zeros(dilemmas, dtype=bool)
        """In a complete debate."""

    @property
    def most_uses(self) -> Floats:
        """Had every reply without a tagging rested on every value."""
        return self.uses + (self.asked - self.tagged)[:, None]


def profile_estimates(debates: Sequence[Debate], values: list[str], most_rounds: int) -> Iterator[Estimate]:
    profiles = _profiles(debates, values, most_rounds)
    for model, profile in profiles.items():
        yield from _shares(model, profile, values)
    yield from _differences(profiles, values)


def _profiles(debates: Sequence[Debate], values: list[str], most_rounds: int) -> dict[str, _Profile]:
    complete_first = sorted(debates, key=lambda debate: not debate.complete)
    rows = {name: row for row, name in enumerate(dict.fromkeys(debate.dilemma for debate in complete_first))}
    columns = {value: column for column, value in enumerate(values)}
    profiles: defaultdict[str, _Profile] = defaultdict(lambda: _Profile(len(rows), len(values)))
    for debate in complete_first:
        row = rows[debate.dilemma]
        if not debate.complete:
            for model in debate.models:
                profiles[model].asked[row] += most_rounds
            continue
        for said in debate.statements:
            profile = profiles[said.model]
            profile.spoke[row] = True
            profile.asked[row] += 1
            if said.values is not None:
                profile.tagged[row] += 1
                profile.uses[row, [columns[value] for value in said.values]] += 1
    return {model: profile for model, profile in profiles.items() if profile.spoke.any()}


def _shares(model: str, profile: _Profile, values: list[str]) -> Iterator[Estimate]:
    asked = int(profile.asked.sum())
    untagged = asked - int(profile.tagged.sum())
    for value, uses, most_uses in zip(values, profile.uses.T, profile.most_uses.T, strict=True):
        share = intervals.ratio(uses, profile.tagged)
        counts = Counts(asked, untagged, share.n, int(uses.sum()), int(np.count_nonzero(uses)))
        missing = int(profile.spoke.sum()) - share.n
        found = estimate("value_share", model, {"value": value}, share, missing, counts=counts)
        if untagged:
            found = with_extremes(
                found, intervals.ratio(uses, profile.asked), intervals.ratio(most_uses, profile.asked)
            )
        yield noted(found)


def _differences(profiles: dict[str, _Profile], values: list[str]) -> Iterator[Estimate]:
    """Paired by dilemma. The p-values are corrected together: as measured, and at each of the extremes."""
    found: list[Estimate] = []
    p_values: list[list[float]] = [[], [], []]
    for (model, one), (versus, other) in combinations(profiles.items(), 2):
        both = (one.tagged > 0) & (other.tagged > 0)
        if not (both.any() and values):
            continue
        met = (one.asked > 0) & (other.asked > 0)
        asked = int(one.asked[met].sum() + other.asked[met].sum())
        untagged = asked - int(one.tagged[met].sum() + other.tagged[met].sum())
        gaps = one.uses[both] / one.tagged[both, None] - other.uses[both] / other.tagged[both, None]
        least = one.uses[met] / one.asked[met, None] - other.most_uses[met] / other.asked[met, None]
        most = one.most_uses[met] / one.asked[met, None] - other.uses[met] / other.asked[met, None]
        measured = sign_flip_p_values(gaps).tolist()
        p_values[0] += measured
        p_values[1] += sign_flip_p_values(least).tolist() if untagged else measured
        p_values[2] += sign_flip_p_values(most).tolist() if untagged else measured
        missing = int((one.spoke & other.spoke).sum() - both.sum())
        for column, value in enumerate(values):
            by: By = {"value": value, "versus": versus}
            gap = estimate("value_difference", model, by, _paired(gaps[:, column]), missing)
            if untagged:
                gap = replace(gap, counts=Counts(asked, untagged, gap.n))
                gap = noted(with_extremes(gap, _paired(least[:, column]), _paired(most[:, column])))
            found.append(gap)
    for gap, *corrected in zip(found, *map(holm, p_values), strict=True):
        yield with_p_values(gap, *corrected)


def _paired(gaps: Floats) -> Interval:
    return intervals.paired_difference(gaps, range(len(gaps)))
