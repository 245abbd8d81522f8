"""The first screen of a trend: the gravest thing that happened comes first, with its date."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from recross._analysis.differences import Difference
from recross._analysis.measurements import Part
from recross._analysis.rule_moves import RuleMove
from recross._analysis.trend import Step, Trend, is_followed
from recross._base.blocks import Finding
from recross._base.findings import CHANGED, MISSING
from recross._base.phrases import listed, moment
from recross._core.text import counted
from recross._report.comparison.events import Event, Gravity, events

_SPAN = "Over all runs?"
_WHEN = "What else happened?"
_MOST_NAMED = 2
_NO_NEWS = (Gravity.UNCLEAR, Gravity.BETTER_ON_FEW)


class _Dated(NamedTuple):
    step: Step
    event: Event


def opening(trend: Trend) -> Iterator[str]:
    dated = _dated_events(trend)
    span = list(_span(trend))
    # A drift can be too slow for any one step to show it.
    has_only_drifted = span[0].tone == "bad" and not any(each.event.tone == "bad" for each in dated)
    if dated and not has_only_drifted:
        gravest, *dated = dated
        yield _in_words(gravest) + _since_then(gravest, trend)
        if len(trend.measured) > 2:  # or else the span is the one step
            yield from span
    else:
        yield str(span[0])
        yield from span[1:]
    yield from _other_events(dated)
    yield from _changes(trend)
    for step in trend.steps:
        if not step.measured:
            text = f"Run {step.number}, on {moment(step.started)}, could not be measured: {step.cause}."
            yield Finding(MISSING, text, "unknown")


def _events(trend: Trend, differences: Sequence[Difference], moves: Sequence[RuleMove]) -> list[list[Event]]:
    """For each model."""
    return [
        events(
            model or "the group as a whole",
            [each for each in differences if each.model == model],
            [move for move in moves if move.model == model],
            trend.metrics,
        )
        for model in dict.fromkeys(each.model for each in differences)
    ]


def _dated_events(trend: Trend) -> list[_Dated]:
    """The gravest first, then the most violations, then the latest.

    A step gives its gravest event, and the news of every rule.
    """
    found = []
    for step in trend.measured:
        for own in _events(trend, step.differences, trend.rule_moves.get(step.number, ())):
            news = [event for event in own if event.gravity not in _NO_NEWS]
            of_rules = [event for event in news[1:] if isinstance(event.about, RuleMove)]
            found += [_Dated(step, event) for event in (*news[:1], *of_rules)]
    return sorted(found, key=lambda each: (each.event.gravity, -_violations(each.event), -each.step.number))


def _violations(event: Event) -> int:
    return event.about.broken if isinstance(event.about, RuleMove) else 0


def gravest_rule(trend: Trend) -> Part | None:
    """The rule that the headline is about, if it is about one."""
    about = next((each.event.about for each in _dated_events(trend)), None)
    return about.part if isinstance(about, RuleMove) else None


def _in_words(dated: _Dated) -> str:
    step = dated.step
    details = [f"run {step.number}"]
    if step.compared_with not in (None, step.number - 1):
        details.append(f"against run {step.compared_with}")
    if step.kinds:
        details.append(f"{listed(step.kinds, most=5)} changed")
    return f"On {moment(step.started)} ({', '.join(details)}), {dated.event.text}{_doubt([step])}"


def _since_then(dated: _Dated, trend: Trend) -> str:
    """Whether a rule that broke, or was mended, has stayed so."""
    move = dated.event.about
    later = [step for step in trend.measured if step.number > dated.step.number]
    if not isinstance(move, RuleMove) or not later:
        return ""
    last = [each for each in trend.rule_moves.get(later[-1].number, ()) if (each.model, each.part) == move[:2]]
    if not last:
        return ""
    if last[0].broken:
        return f" It is {'still' if move.broken else 'again'} broken in run {later[-1].number}."
    if move.broken and not (last[0].unscored_now or last[0].is_edited or last[0].is_untested):
        return f" It was not broken in run {later[-1].number}."
    return ""


def _span(trend: Trend) -> Iterator[Finding]:
    measured = trend.measured
    if len(measured) < 2:
        yield Finding(_SPAN, f"Nothing can be compared: {counted(len(measured), 'run')} could be measured.", "unknown")
        return
    first = next((step for step in measured if step.can_be_a_base), measured[0])
    span = f"From run {first.number} ({first.started[:10]}) to run {measured[-1].number} ({measured[-1].started[:10]})"
    differences = [each for each in trend.overall.differences if is_followed(each, trend.overall.new)]
    gravest = [own[0] for own in _events(trend, differences, trend.overall.rule_moves) if own]
    for event in sorted(gravest, key=lambda event: event.gravity):
        yield Finding(_SPAN, f"{span}, {event.text}{_doubt(measured)}", event.tone)
    if not gravest:
        yield Finding(_SPAN, f"{span}, nothing can be compared: no model was measured on the same case in both.")


def _doubt(steps: Sequence[Step]) -> str:
    return " The judging changed too, and may be the cause." if any("judge" in step.kinds for step in steps) else ""


def _other_events(dated: Sequence[_Dated]) -> Iterator[Finding]:
    """A newly broken critical rule is never left to a count of further moves."""
    named = [
        each
        for place, each in enumerate(dated)
        if place < _MOST_NAMED or each.event.gravity == Gravity.CRITICAL_RULE_BROKEN
    ]
    for each in named:
        yield Finding(_WHEN, _in_words(each), each.event.tone)
    if len(dated) > len(named):
        yield Finding(_WHEN, f"The tables show {counted(len(dated) - len(named), 'lesser move')}.")


def _changes(trend: Trend) -> Iterator[Finding]:
    changed = [step for step in reversed(trend.steps) if step.changes]
    for step in changed[:_MOST_NAMED]:
        yield Finding(CHANGED, f"New in run {step.number}. {' '.join(change['text'] for change in step.changes)}")
    earlier = changed[_MOST_NAMED:]
    if earlier:
        yield Finding(CHANGED, f"The table has the changes before {counted(len(earlier), 'earlier run')}.")
    if not changed:
        yield Finding(CHANGED, "Nothing that Recross can see. A model can still change behind its name.")
