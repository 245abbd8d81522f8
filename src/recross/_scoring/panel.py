"""Several judges as one."""

from collections.abc import Callable, Iterable
from statistics import median, median_high, median_low

from recross._core.models import ModelSpec
from recross._core.records import Score
from recross._scoring.scorer import ScoreTypes

PANEL = "panel"


def panel_score(scores: list[Score], types: ScoreTypes) -> Score:
    """The median of each value, over the judges that gave it. An even split on yes or no goes to the worse answer."""
    given: dict[str, list[tuple[float, Score]]] = {name: [] for score in scores for name in score.values}
    for score in scores:
        for name, value in score.values.items():
            if isinstance(value, float):
                given[name].append((value, score))
    scored = sum(None not in score.values.values() for score in scores)
    panel = Score(PANEL, {}, f"median of {scored} of {len(scores)} judges" if scored else scores[0].reason)
    for name, votes in given.items():
        values = [value for value, _ in votes]
        middle: Callable[[list[float]], float] = median
        if name in types and types[name].kind == "yes_no":
            middle = median_low if types[name].higher_is_better else median_high
        panel.values[name] = middle(values) if values else None
        agreeing = (score for value, score in votes if value == panel.values[name] and name in score.evidence)
        if witness := next(agreeing, None):
            panel.evidence[name] = witness.evidence[name]
    return panel


def judges_itself(judge: ModelSpec, tested: Iterable[str]) -> str | None:
    """The warning for a judge that is among the tested models, through whichever provider it is reached."""
    name = judge.model.rpartition("/")[2].casefold()
    if name == "<lambda>" or name not in {model.rpartition("/")[2].casefold() for model in tested}:
        return None
    return (
        f"{judge.label} judges its own replies. Models tend to favour their own, so its results may be too good. "
        "Use a judge from another maker, or check it against people."
    )
