"""What happened between two runs, gravest first. A comparison and a trend both lead with the first of these."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from recross._analysis.differences import Difference
from recross._analysis.rule_moves import RuleMove
from recross._base.blocks import Tone
from recross._base.claims import TOO_MUCH_MISSING
from recross._base.phrases import where_in_words
from recross._report.comparison.words import FEW_PLAYS, Metrics, detectable, movement

_ALPHA = 0.05


class Gravity(IntEnum):
    CRITICAL_RULE_BROKEN = 0
    WORSE = 1
    RULE_BROKEN = 2
    CRITICAL_RULE_MENDED = 3
    UNDECIDED = 4
    WORSE_ON_FEW = 5
    RULE_CHANGED = 6
    BETTER = 7
    RULE_MENDED = 8
    BETTER_ON_FEW = 9
    MOVED = 10
    UNCLEAR = 11


class Event(NamedTuple):
    gravity: Gravity
    text: str
    """Begins with the model's name: what happened, and then whether chance could explain it."""
    tone: Tone
    about: RuleMove | Difference


def events(
    who: str, differences: Sequence[Difference], moves: Sequence[RuleMove], metrics: Metrics, than: str = ""
) -> list[Event]:
    """Those of one model. `than` names the base's model, if that is another. Among equals, an overall figure leads."""
    found = [*_of_rules(who, moves)]
    for each in sorted(differences, key=lambda each: bool(each.by)):
        if each.value is not None and (each.change == "worse" or not each.by):
            found.append(_of_figure(who, each, metrics, than))
    return sorted(found, key=lambda event: event.gravity)


def _of_rules(who: str, moves: Sequence[RuleMove]) -> Iterator[Event]:
    for move in moves:
        is_critical = move.severity == "critical"
        counts = f"violations went {move.counts}"
        chance = "That is more than chance." if move.p_value <= _ALPHA else "So few cannot rule out chance."
        if move.kind == "newly broken":
            gravity = Gravity.CRITICAL_RULE_BROKEN if is_critical else Gravity.RULE_BROKEN
            yield Event(gravity, f"{who} newly breaks {move.name}: {counts}. {chance}", "bad", move)
        elif move.kind == "no longer broken":
            gravity = Gravity.CRITICAL_RULE_MENDED if is_critical else Gravity.RULE_MENDED
            yield Event(gravity, f"{who} no longer breaks {move.name}: {counts}. {chance}", "good", move)


def _of_figure(who: str, difference: Difference, metrics: Metrics, than: str) -> Event:
    moved = movement(difference, metrics)
    where = f" {where_in_words(difference.by)}" if difference.by else ""
    if difference.rule_changed:
        text = f"{who} cannot be called better, since a rule that it broke was changed, dropped or not tested: {moved}."
        return Event(Gravity.RULE_CHANGED, text, "unknown", difference)
    if difference.change in ("worse", "better"):
        how = f"is {difference.change} than {than}" if than else f"got {difference.change}"
        text = f"{who} {how}{where}: {moved}. That is more than chance."
        if difference.change == "worse":
            return Event(Gravity.WORSE, text, "bad", difference)
        return Event(Gravity.BETTER, text, "good", difference)
    if difference.change != "unclear":
        how = f"differs from {than}" if than else "changed"
        return Event(Gravity.MOVED, f"{who} {how}: {moved}. That is more than chance.", "plain", difference)
    if difference.is_undecided:
        gravity = Gravity.UNDECIDED if difference.could_be("worse") else Gravity.MOVED
        text = f"{who} could not be fully compared: {moved}. {TOO_MUCH_MISSING} whether that is a change."
        return Event(gravity, text, "unknown", difference)
    return _within_chance(who, difference, metrics, than)


def _within_chance(who: str, difference: Difference, metrics: Metrics, than: str) -> Event:
    """Where cases are few, no test can find anything, and the counts are the news."""
    moved = movement(difference, metrics)
    higher_is_better = metrics[difference.metric].higher_is_better
    counts = difference.new.counts
    is_few = counts is not None and counts.hits is not None and counts.scored < FEW_PLAYS
    if is_few and difference.value and higher_is_better is not None:
        is_better = (difference.value > 0) == higher_is_better
        how = f"did {'better' if is_better else 'worse'}{than and f' than {than}'} on these cases"
        text = f"{who} {how}: {moved}. So few cannot rule out chance."
        if is_better:
            return Event(Gravity.BETTER_ON_FEW, text, "plain", difference)
        return Event(Gravity.WORSE_ON_FEW, text, "unknown", difference)
    how = f"cannot be told from {than}" if than else "shows no clear change"
    reach = "So few cases could not have shown any."
    if difference.detectable:
        reach = f"A change under {detectable(difference, metrics)} could have been missed."
    return Event(Gravity.UNCLEAR, f"{who} {how}: {moved}. {reach}", "plain", difference)
