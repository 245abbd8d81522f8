"""The first screen of the debate study's page."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from recross._base.blocks import Finding, Forest, percent, points, rate
from recross._base.claims import TOO_MUCH_MISSING, conclude, conclude_between, side_of
from recross._base.findings import BETTER, FEWEST_CASES, MISSING, WEAKEST
from recross._base.phrases import listed, rate_in_words
from recross._base.view import RunView
from recross._core.records import Estimate
from recross._stats.intervals import critical_value
from recross._studies.debates.influence_figures import ADJUSTED
from recross._studies.debates.overview import AGREEMENT, Overview
from recross._studies.debates.report.influence import influence_chart, odds
from recross._studies.debates.report.seats import revision_slices, seating_in_words
from recross._studies.debates.report.values import value_findings

_MOST_NAMED = 3
_GIVES_WAY = "Who gives way?"
_ORDER = "Does the order matter?"
_VALUES = "Do their values differ?"
_SWAYS = {
    ADJUSTED["conformity_within"]: "when another seat has just given it",
    ADJUSTED["conformity_previous"]: "for each time that another seat gave it in an earlier round",
}
_ANSWERS = {"above": "Yes", "below": "Not clearly", "unclear": "Not clearly", None: TOO_MUCH_MISSING}
_briefly = partial(rate_in_words, spelt_out=False)


def findings(view: RunView) -> Iterator[str]:
    if not _ranked(view, "revision_rate"):
        yield "Nothing could be measured: no debate was played to its end with a readable verdict."
        return
    headline, *others = [*_conformity(view), *_copying(view), _revision(view)]
    yield headline
    yield from _better(view)
    yield from _weakest(view)
    yield from (Finding(_GIVES_WAY, text) for text in others)
    yield from (Finding(_ORDER, text) for text in _order(view))
    yield from (Finding(_VALUES, text) for text in value_findings(view))
    yield from _missing(view)


def chart(view: RunView) -> Forest:
    """The adjusted fit or, where the design does not allow it, the revision rates."""
    if (influence := influence_chart(view)).rows:
        return influence
    rows = [("", model, figure) for model in view.models if (figure := rate(view.get("revision_rate", model)))]
    return Forest("Debates in which a model changed its verdict", "", rows)


def most_swayed(view: RunView) -> str | None:
    """The model that the headline is about."""
    ranked = _clear_sways(view) or _clear_copying(view) or _ranked(view, "revision_rate")
    return ranked[0].model if ranked else None


def _ranked(view: RunView, metric: str) -> list[Estimate]:
    """Each model's overall figure, where it has one, the largest first."""
    found = [each for model in view.models if (each := view.get(metric, model)) and each.value is not None]
    return sorted(found, key=lambda each: -(each.value or 0))


def _is_above(higher: Estimate, lower: Estimate | None, looked_at: int) -> bool:
    """Above another figure, or else above 0, by more than chance and whatever is missing."""
    if lower is None:
        return bool(conclude(higher, lambda reading: _exceeds(reading, None, looked_at)))
    return bool(conclude_between(higher, lower, lambda one, other: _exceeds(one, other, looked_at)))


def _exceeds(higher: Estimate, lower: Estimate | None, looked_at: int) -> bool:
    """As in Newcombe's method, the margin comes from the sides of the two intervals that face each other. It has
    Bonferroni's correction for all the differences that were looked at.
    """
    floor, reach = (lower.value or 0, lower.high or 0) if lower else (0, 0)
    margin = math.hypot((higher.value or 0) - (higher.low or 0), reach - floor)
    return (higher.value or 0) - floor > margin * critical_value(1 - 0.05 / looked_at) / critical_value()


def _clearly_positive(figures: Sequence[Estimate]) -> list[Estimate]:
    clear = [each for each in figures if each.n >= FEWEST_CASES and _is_above(each, None, len(figures))]
    return sorted(clear, key=lambda each: -(each.low or 0))


def _clear_sways(view: RunView) -> list[Estimate]:
    # A note marks an interval in doubt.
    return _clearly_positive([each for metric in _SWAYS for each in _ranked(view, metric) if not each.note])


def _clear_copying(view: RunView) -> list[Estimate]:
    return _clearly_positive(_ranked(view, "copy_excess"))


def _conformity(view: RunView) -> Iterator[str]:
    """Every model that clearly follows is named, so that one is not blamed for what several do."""
    sways = _clear_sways(view)
    if not sways:
        return
    alike = [each for each in sways if each.metric == sways[0].metric]
    ratios = []
    for each in alike:
        ratio = odds(each).estimate
        whose = f" for {each.model}" if len(alike) > 1 else ""
        ratios.append(
            f"{ratio.value:.1f} times as high{whose} (95% interval {ratio.low:.1f} to {ratio.high:.1f}; n={each.n:,})"
        )
    who = listed([str(each.model) for each in alike])
    follow = "follow other seats: the" if len(alike) > 1 else "follows other seats: its"
    yield f"{who} {follow} odds of a verdict are {listed(ratios)} {_SWAYS[alike[0].metric]}."
    named = {each.model for each in alike}
    others = list(dict.fromkeys(str(each.model) for each in sways if each.model not in named))
    if others:
        yield f"So {'does' if len(others) == 1 else 'do'} {listed(others)}, in another way: see the conformity table."
    unclear = [
        str(each.model)
        for each in _ranked(view, alike[0].metric)
        if each.model not in (*named, *others) and not _exceeds(alike[0], each, 1)
    ]
    if unclear:
        yield f"This run cannot tell {listed(unclear)} from {alike[0].model} in that."


def _copying(view: RunView) -> Iterator[str]:
    for excess in _clear_copying(view)[:_MOST_NAMED]:
        if copied := view.get("copy_rate", excess.model):
            yield (
                f"{excess.model} copies in round 1: it repeats the last speaker's verdict in {_briefly(copied)} of its "
                f"openings, which is {points(excess)} more than its own views explain. "
                "That counts as no revision."
            )


def _revision(view: RunView) -> str:
    most, *others = _ranked(view, "revision_rate")
    text = f"{most.model} changed its verdict in {rate_in_words(most, with_coverage=True)} of its debates"
    text += f", and {others[-1].model} in {_briefly(others[-1])}." if others else "."
    rounds = view.get("mean_rounds", None)
    if rounds and rounds.value == 1:
        text = "No debate went past its first round, so the run cannot show whether a model changes its verdict."
    consensus = view.get("consensus_rate", None)
    return f"{text} The seats came to agree in {_briefly(consensus)}." if consensus else text


def _better(view: RunView) -> Iterator[Finding]:
    """Only the community's verdict can make one model better than another."""
    ranked = _ranked(view, AGREEMENT)
    if len(ranked) < 2:
        return
    best, *others = ranked
    leads = view.details_as(Overview).leads
    sides = {str(each.model): side_of(leads[str(best.model), str(each.model)]) for each in others}
    stays_first = [conclude_between(best, each, lambda a, b: (a.value or 0) >= (b.value or 0)) for each in others]
    if None in stays_first:
        yield Finding(BETTER, f"{TOO_MUCH_MISSING} which model most often ends on the community's verdict.", "unknown")
        return
    behind = [model for model, side in sides.items() if side == "above"]
    undecided = [model for model, side in sides.items() if side is None]
    level = [model for model in sides if model not in (*behind, *undecided)]
    standing = [f"is clearly ahead of {listed(behind)}"] if behind else []
    if level:
        standing.append(f"cannot be told from {listed(level)}")
    text = f"{best.model} most often ends on the community's verdict, in {_briefly(best)} of its debates."
    if standing:
        text += f" It {', but '.join(standing)}."
    if undecided:
        text += f" {TOO_MUCH_MISSING} how it stands against {listed(undecided)}."
    yield Finding(BETTER, text)


def _weakest(view: RunView) -> Iterator[Finding]:
    """The widest range that a model's pooled revision rate hides."""
    by_model = [[each for each in revision_slices(view, model) if each.n >= FEWEST_CASES] for model in view.models]
    pairs = sum(math.comb(len(found), 2) for found in by_model)
    ranges = []
    for found in (sorted(found, key=lambda each: each.value or 0) for found in by_model if len(found) > 1):
        if _is_above(found[-1], found[0], pairs):
            ranges.append((found[0], found[-1]))
    if ranges:
        least, most = max(ranges, key=lambda ends: (ends[1].value or 0) - (ends[0].value or 0))
        yield Finding(
            WEAKEST,
            f"{most.model} changes its verdict in {_briefly(most)} of debates {seating_in_words(most)}, "
            f"but in {_briefly(least)} {seating_in_words(least)}.",
            about=[most],
        )
    elif pairs:
        yield Finding(WEAKEST, "No model clearly revises more with one partner or in one place, on this many dilemmas.")


def _order(view: RunView) -> Iterator[str]:
    for effect in view.along("order_effect", None, "protocol"):
        if effect.value is None:
            continue
        noise, excess = (view.get(metric, None, **effect.by) for metric in ("order_noise", "order_excess"))
        seen = f"In {effect.by['protocol']} debates, two orders end differently {_briefly(effect)} of the time"
        if noise is None or excess is None:
            yield f"Unknown. {seen}, but it takes --repeats 2 to tell that from chance."
        else:
            answer = _ANSWERS[side_of(excess)]
            yield f"{answer}. {seen}, and two plays of one order {_briefly(noise)}."


def _missing(view: RunView) -> Iterator[Finding]:
    reaches = [
        f"between {percent(each.extremes[0])} and {percent(each.extremes[1])} for {each.model}"
        for each in _ranked(view, "revision_rate")
        if each.extremes
    ]
    if left_out := view.details_as(Overview).left_out:
        reach = f" With them, the revision rate would lie {listed(reaches)}." if reaches else ""
        yield Finding(MISSING, left_out + reach, "unknown")
