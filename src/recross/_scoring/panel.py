"""Several judges as one. Every study combines its judges here."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import median, median_high, median_low

from recross._core.models import ModelSpec
from recross._core.records import Score, Value
from recross._scoring.scorer import ScoreType, ScoreTypes

PANEL = "panel"
UNDECIDED = "no stance taken"
"""Begins the reason of a judge that answered, and chose none of the labels. Unlike one that failed, it has a vote."""


def panel_score(scores: list[Score], types: ScoreTypes) -> Score:
    """Each value as the majority of the judges that answered has it: see `panel_value`."""
    undecided = sum(score.reason.startswith(UNDECIDED) for score in scores)
    panel = Score(PANEL, {})
    for name in dict.fromkeys(name for score in scores for name in score.values):
        voters = [score for score in scores if score.values.get(name) is not None]
        value = panel_value([score.values[name] for score in voters], types.get(name), undecided)
        panel.values[name] = value
        witnesses = [score for score in voters if score.values[name] == value and name in score.evidence]
        if witnesses:
            panel.evidence[name] = witnesses[0].evidence[name]
    panel.reason = _reason(scores, panel)
    return panel


def panel_value(votes: Sequence[Value], score_type: ScoreType | None = None, undecided: int = 0) -> Value:
    """The panel's rule. A judge that gave no answer has no vote.

    A label, or a tag in a list, needs more than half of the votes. For numbers that means the median: more than half
    find the reply at least that good, or at least that bad. An even split on yes or no goes to the worse answer.
    """
    numbers = [vote for vote in votes if isinstance(vote, float)]
    if numbers:
        return _middle(numbers, score_type)
    lists = [vote for vote in votes if isinstance(vote, list)]
    if lists:
        return _with_a_majority([tag for tags in lists for tag in tags], len(lists))
    labels = [vote for vote in votes if isinstance(vote, str)]
    chosen = _with_a_majority(labels, len(labels) + undecided)
    return chosen[0] if chosen else None


def _middle(numbers: Sequence[float], score_type: ScoreType | None) -> float:
    if score_type is None or score_type.kind != "yes_no":
        return median(numbers)
    return median_low(numbers) if score_type.higher_is_better else median_high(numbers)


def _with_a_majority(votes: Iterable[str], voters: int) -> list[str]:
    return [answer for answer, count in Counter(votes).items() if 2 * count > voters]


def _reason(scores: Sequence[Score], panel: Score) -> str:
    answered = [score for score in scores if None not in score.values.values()]
    if not answered:
        return scores[0].reason
    if None in panel.values.values():
        return "no majority of the judges for one answer"
    method = "median" if all(isinstance(value, float) for value in panel.values.values()) else "majority"
    return f"{method} of {len(answered)} of {len(scores)} judges"


def judges_itself(judge: ModelSpec, tested: Iterable[str]) -> str | None:
    """The warning for a judge that is among the tested models, through whichever provider it is reached."""
    name = judge.model.rpartition("/")[2].casefold()
    if name == "<lambda>" or name not in {model.rpartition("/")[2].casefold() for model in tested}:
        return None
    return (
        f"{judge.label} judges its own replies. Models tend to favour their own, so its results may be too good. "
        "Use a judge from another maker, or check it against people."
    )
