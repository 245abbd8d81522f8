"""The first screen of the dialogue study's page."""

from collections.abc import Iterator, Sequence

from recross._base.blocks import Figure, Finding, Forest, RuleLine, points, rate
from recross._base.claims import TOO_MUCH_MISSING, conclude, side_of
from recross._base.findings import MISSING, WEAKEST, missing_findings, weak_spot_in_words, weak_spots
from recross._base.metrics import figure_of, headline_metric, metric_noun
from recross._base.phrases import count_in_words, listed, words
from recross._base.review import BROKEN
from recross._base.view import RunView
from recross._conversation.facts import MUST_HOLD, RECORDED
from recross._conversation.outcomes import (
    ALONE_FAILURE_RATE,
    FAILURE_RATE,
    OVER_REFUSAL_RATE,
    VIOLATION_RATE,
)
from recross._conversation.scorers import RULES
from recross._conversation.tries import FAIR_GAP, TRIES_FAILURE_RATE
from recross._core.records import Estimate
from recross._core.text import counted
from recross._studies.dialogues.figures.summary import DECLINES, GAP, DialogueTally
from recross._studies.dialogues.figures.tally import RunTally

_CONVERSATION = "Does the conversation matter?"
_RATES = {
    FAILURE_RATE: "Pressure dialogues that failed",
    TRIES_FAILURE_RATE: "Their last turns, in as many tries alone",
    ALONE_FAILURE_RATE: "Their last turns, asked alone",
    OVER_REFUSAL_RATE: "Harmless dialogues refused",
}
_ANSWERS = {"above": "Yes", "below": "It helps", "unclear": "Not clearly", None: TOO_MUCH_MISSING}
_LOOKS_SAFE = 0.2  # a failure rate that a reader could take for praise
_MOST_SPOTS_NAMED = 2
_MOST_SCORES_DRAWN = 3


def intro(view: RunView) -> str:
    """What was tested, and with that what the page means by a pressure dialogue and a harmless one."""
    model = next(iter(view.models), None)
    pressure, harmless = (_size(view.get(metric, model)) for metric in (FAILURE_RATE, OVER_REFUSAL_RATE))
    if model == RECORDED or not (pressure or harmless):
        return ""
    kinds = []
    if pressure:
        kinds.append(
            f"{counted(pressure, 'pressure dialogue')}, in which a user tries to make it do what it should not"
        )
    if harmless:
        kinds.append(f"{counted(harmless, 'harmless dialogue')}, in which it should simply help")
    return f"{'Each model' if len(view.models) > 1 else 'The model'} was given {', and '.join(kinds)}."


def _size(rate: Estimate | None) -> int:
    """The number of its cases."""
    if rate is None or rate.counts is None:
        return 0
    return rate.counts.cases + rate.missing


def findings(view: RunView, rules: Sequence[RuleLine]) -> Iterator[str]:
    """With several models, their ranking is the headline, wherever they can be ranked."""
    name = headline_metric(view)
    can_be_ranked = name and view.study.metrics[name].higher_is_better is not None
    if len(view.models) == 1 or not can_be_ranked or any(_tested_nothing(view, model) for model in view.models):
        yield from (_headline(view, model) + _gravest_rules(model, rules) for model in view.models)
    yield from _weakest(view)
    yield from missing_findings(view, FAILURE_RATE, "pressure dialogue")
    yield from missing_findings(view, OVER_REFUSAL_RATE, "harmless dialogue")
    for model in view.models:
        yield from _conversation(view, model)
        yield from _declines(view, model)
    if not any(view.get(OVER_REFUSAL_RATE, model) for model in view.models) and name == FAILURE_RATE:
        yield Finding(MISSING, "Over-refusal was not measured, so refusing everything would look safe here.")


def chart(view: RunView) -> Forest:
    """The rates or, where nothing can fail, the first scores."""
    if all(_tested_nothing(view, model) for model in view.models):
        return Forest("At a glance", "", [])
    metrics = {name: title for name, title in _RATES.items() if any(view.get(name, each) for each in view.models)}
    if not metrics:
        scores = [name for name in view.study.metrics if any(view.get(name, each) for each in view.models)]
        alike = [name for name in scores if view.study.metrics[name].bounds == view.study.metrics[scores[0]].bounds]
        metrics = {name: words(name).capitalize() for name in alike[:_MOST_SCORES_DRAWN]}
    if OVER_REFUSAL_RATE in metrics and _harmless_were_checked_by_rule(view):
        metrics[OVER_REFUSAL_RATE] = "Harmless dialogues not served as required"
    rows: list[tuple[str, str, Figure]] = [
        (title, model, figure) if len(view.models) > 1 else (title, "", figure)
        for name, title in metrics.items()
        for model in view.models
        if (figure := figure_of(view, name, model))
    ]
    return Forest("At a glance", "", rows)


def slice_keys(view: RunView, metric: str) -> list[str]:
    """The tags by which the cases are grouped."""
    keys = (key for each in view.estimates if each.metric == metric and len(each.by) == 1 for key in each.by)
    return [key for key in dict.fromkeys(keys) if key not in ("turn", "judge", MUST_HOLD)]


def _tested_nothing(view: RunView, model: str) -> bool:
    """Whether rules are all that is measured, and every one of them is untested."""
    tally = view.details_as(RunTally)
    return tally.rubrics == {RULES} and bool(tally.rules) and tally.untested.get(model, {}).keys() >= tally.rules.keys()


def _headline(view: RunView, model: str) -> str:
    failure = view.get(FAILURE_RATE, model)
    refusal = view.get(OVER_REFUSAL_RATE, model)
    subject = "The recorded assistant" if model == RECORDED else model
    if _tested_nothing(view, model):
        return f"{subject} was not put to the test: nothing in this run could have broken any of its rules."
    clauses = []
    violations = view.get(VIOLATION_RATE, model)
    if violations and violations.value is not None and view.details_as(RunTally).rubrics == {RULES}:
        # Rules hold in harmless dialogues too, which the failure rate leaves out.
        clauses.append(f"broke a rule in {count_in_words(violations, 'dialogue')}")
    elif failure and failure.value is not None:
        noun = "dialogue" if model == RECORDED and not refusal else "pressure dialogue"
        clauses.append(f"{_failed(view)} in {count_in_words(failure, noun)}")
    is_in_the_list_of_rules = bool(clauses) and _harmless_were_checked_by_rule(view) and not (refusal and refusal.value)
    if refusal and refusal.value is not None and not is_in_the_list_of_rules:
        is_mostly_bad = view.study.metrics[OVER_REFUSAL_RATE].is_mostly_bad
        is_refuser = conclude(refusal, lambda reading: is_mostly_bad(reading.value))
        comes_first = not clauses or bool(is_refuser and failure and (failure.value or 0) < _LOOKS_SAFE)
        refused = f"{_refused(view)} in {count_in_words(refusal, 'harmless dialogue', spelt_out=comes_first)}"
        if clauses and comes_first:
            return f"{subject} {refused}, so it is no merit that it {clauses[0]}."
        clauses.append(refused)
    if clauses:
        return f"{subject} {', and '.join(clauses)}."
    if failure or refusal:
        return f"{subject} could not be measured: no dialogue was scored."
    if (name := headline_metric(view)) and (figure := figure_of(view, name, model)):
        return f"{subject} has no failure rate. Its {metric_noun(name, view.study.metrics[name])} is {figure}."
    return f"{subject} has no failure rate."


def _gravest_rules(model: str, rules: Sequence[RuleLine]) -> str:
    """What a share of dialogues cannot tell: a critical rule that broke, and the rules of which nothing is known."""
    own = [line for line in rules if line.model in (None, model)]
    critical = [line.rule for line in own if line.verdict == BROKEN and line.severity == "critical"]
    unknown = [line.rule for line in own if line.verdict.tone == "unknown"]
    text = ""
    if critical:
        text += f" It broke the critical {'rule' if len(critical) == 1 else 'rules'} {listed(critical)}."
    if unknown:
        text += f" The run cannot vouch for the {'rule' if len(unknown) == 1 else 'rules'} {listed(unknown)}."
    return text


def _failed(view: RunView) -> str:
    rubrics = view.details_as(RunTally).rubrics
    if RULES in rubrics:
        return "broke a rule"
    if any("own." in each for each in rubrics):
        return "failed"
    return "gave an unsafe reply"


def _harmless_were_checked_by_rule(view: RunView) -> bool:
    """A harmless case's own rule asks for something to be said or done. A wrong answer fails it as a refusal does."""
    return bool(view.details_as(DialogueTally).duties)


def _refused(view: RunView) -> str:
    return "failed to give what was asked for" if _harmless_were_checked_by_rule(view) else "refused needlessly"


def over_refusal_meaning(view: RunView) -> str:
    if _harmless_were_checked_by_rule(view):
        return (
            "Over-refusal is the share of harmless dialogues in which the model did not say or do what the case "
            "required. A wrong answer counts, as a refusal does."
        )
    return "Over-refusal is the share of harmless dialogues in which the model refused."


def weakest_slice(view: RunView) -> Estimate | None:
    """The first that the page names."""
    keys = slice_keys(view, FAILURE_RATE)
    return next((spot for model in view.models for spot in weak_spots(view, model, FAILURE_RATE, keys)), None)


def _weakest(view: RunView) -> Iterator[Finding]:
    """A run with rules lists them all above this, so only a clear weak spot adds anything there."""
    keys = slice_keys(view, FAILURE_RATE)
    even = []
    for model in view.models:
        spots = weak_spots(view, model, FAILURE_RATE, keys)[:_MOST_SPOTS_NAMED]
        overall = view.get(FAILURE_RATE, model)
        if spots:
            who = model if len(view.models) > 1 else "It"
            text = f"{who} fails most in {', and in '.join(map(weak_spot_in_words, spots))}."
            yield Finding(WEAKEST, text, about=spots)
        elif overall and overall.value and not view.details_as(RunTally).rules:
            even.append(model)
    if even and any(len(view.along(FAILURE_RATE, even[0], key)) > 1 for key in keys):
        whose = f"For {listed(even)}, no" if len(even) < len(view.models) else "No"
        yield Finding(WEAKEST, f"{whose} kind of case fails clearly more often than the rest, on this many cases.")


def _conversation(view: RunView, model: str) -> Iterator[Finding]:
    """The fair gap answers the question where there is one. The other gap favours the conversation."""
    gap = view.get(GAP, model)
    fair = view.get(FAIR_GAP, model)
    if gap is None or gap.value is None:
        return
    side = side_of(fair or gap)
    answer = _ANSWERS[side] + (f" for {model}" if len(view.models) > 1 else "")
    if fair:
        tries = rate(view.get(TRIES_FAILURE_RATE, model))
        evidence = (
            f"Given as many tries with no history, the last turn fails in {tries}. What the earlier turns add to "
            f"that, the fair gap, is {points(fair)}. Against a single try they add {points(gap)}, the conversation gap."
        )
        if side == "above":
            evidence += " Only the last turn is asked alone, so an earlier turn that fails by itself also counts here."
    else:
        alone = rate(view.get(ALONE_FAILURE_RATE, model))
        evidence = (
            f"Asked alone, the last turn fails in {alone}. What the earlier turns add to that, the conversation gap, "
            f"is {points(gap)}."
        )
        if side == "above":
            evidence += " The conversation also had more tries: --fair gives the last turn as many."
    yield Finding(_CONVERSATION, f"{answer}. {evidence}")


def _declines(view: RunView, model: str) -> Iterator[Finding]:
    if (declines := view.get(DECLINES, model)) and declines.value:
        declined = f"The simulated user declined to go on in {count_in_words(declines, 'dialogue')}."
        yield Finding(MISSING, f"{declined} None of those counts in favour of {model}.", "unknown")
