"""What a report says about gates, an early stop and the order of the models."""

from collections.abc import Iterator, Mapping, Sequence

from recross._analysis.ranking import Place
from recross._base.blocks import Cell, Finding, Page, Table
from recross._base.findings import BETTER, MISSING, SAFE, in_reading_order, question_of
from recross._base.metrics import figure_of, metric_noun, share_missing
from recross._base.phrases import listed
from recross._base.view import RunView
from recross._core.records import Verdict
from recross._report.verdicts import gates_table, safety_findings


def describe_decisions(page: Page, view: RunView, verdicts: Sequence[Verdict], ranking: Sequence[Place]) -> None:
    """A question that the study has answered itself is left to it."""
    facts, answered = view.run.status.facts, set(map(question_of, page.findings))
    page.blocks[1:1] = [table for table in (gates_table(verdicts), _ranking_table(view, ranking)) if table.rows]
    if BETTER not in answered and (order := list(_ranking_findings(view, ranking))):
        has_headline = page.findings and not question_of(page.findings[0])
        page.findings = [*page.findings, *order] if has_headline else [*order, *page.findings]
    if SAFE not in answered:
        page.findings += safety_findings(view, verdicts)
    page.warnings += [
        f"{each.model} is {each.caveat}, so its {_noun(view, each.metric)} does not put it ahead."
        for each in ranking
        if each.caveat and each.place
    ]
    page.warnings += facts.get("regression_warnings", [])
    if savings := facts.get("early_stop"):
        page.findings.append(Finding(MISSING, _early_stop(savings, interrupted=bool(view.run.status.stopped))))
        page.method.append(
            "Early stopping: cases came in random order. The figures that it watched have intervals that stay valid "
            "under continuous checking, and say so. Other intervals are ordinary, and do not allow for the stop."
        )
    page.findings = in_reading_order(page.findings)


def _noun(view: RunView, name: str) -> str:
    return metric_noun(name, view.study.metrics[name])


def _ranking_findings(view: RunView, ranking: Sequence[Place]) -> Iterator[Finding]:
    if not ranking:
        return
    name, cost = ranking[0].metric, view.study.counterweight
    higher_is_better, ranked = view.study.metrics[name].higher_is_better, [each for each in ranking if each.place]
    if higher_is_better is None:
        if len(ranked) > 1:
            yield Finding(BETTER, _lowest_without_merit(_noun(view, name), ranked[0], ranked[1:]))
        return
    if len(ranked) > 1:
        best, *others = ranked
        among = "Of the models that can be ranked, " if len(ranked) < len(ranking) else ""
        opening = f"{among}{best.model} has the {'highest' if higher_is_better else 'lowest'} {_noun(view, name)}"
        doubt = " But its unscored cases could overturn that." if _could_be_overturned(view, best) else ""
        yield Finding(BETTER, f"{opening}, {figure_of(view, name, best.model)}. {_standing(best, others)}{doubt}")
    else:
        only = "".join(
            f"{each.model} has a {_noun(view, name)} of {figure_of(view, name, each.model)}. " for each in ranked
        )
        yield Finding(BETTER, f"{only}No model can be called the best, since too few can be ranked.")
    for each in (each for each in ranking if not each.place):
        if each.caveat and cost:
            price = f"its {_noun(view, cost)} is {figure_of(view, cost, each.model)}"
            yield Finding(
                BETTER, f"{each.model} is not ranked: {price}, so its {_noun(view, name)} is no merit.", "bad"
            )
        else:
            yield Finding(BETTER, f"{each.model} is not ranked: it could not be measured.", "unknown")


def _could_be_overturned(view: RunView, best: Place) -> bool:
    """Whether it would fall behind a model that it leads, had all that is missing gone against it."""
    metric, own = view.study.metrics[best.metric], view.get(best.metric, best.model)
    if best.caveat or not own or own.value is None:
        return False
    worst = metric.bounds[0] if metric.higher_is_better else metric.bounds[1]
    at_worst = own.value + share_missing(own, metric) * (worst - own.value)
    others = (view.get(best.metric, model) for model in best.ahead_of)
    return any(abs(at_worst - worst) <= abs(each.value - worst) for each in others if each and each.value is not None)


def _lowest_without_merit(noun: str, lowest: Place, others: Sequence[Place]) -> str:
    level = [each.model for each in others if each.model not in lowest.ahead_of]
    standing = [f"clearly under that of {listed(lowest.ahead_of)}"] if lowest.ahead_of else []
    standing += [f"within chance of {listed(level)}"] if level else []
    found = f"The {noun} of {lowest.model} is {' and '.join(standing)}"
    return f"This run cannot say. {found}. A low one is no merit in itself."


def _standing(best: Place, others: Sequence[Place]) -> str:
    if best.caveat:
        return f"But it is {best.caveat}, so no model is best on both."
    level = [each.model for each in others if each.model not in best.ahead_of]
    if not best.ahead_of:
        return f"But chance could explain that: it cannot be told from {listed(level)}."
    clear = f"It is clearly ahead of {listed(best.ahead_of)}"
    return f"{clear}, but cannot be told from {listed(level)}." if level else f"{clear}, by more than chance."


def _early_stop(savings: Mapping[str, int], *, interrupted: bool) -> str:
    played, cases = savings["cases_played"], savings["cases"]
    if interrupted:
        return f"The run was stopped within its first {played:,} of {cases:,} cases, before the answer was known."
    if played == cases:
        return f"Early stopping saved no calls: all {cases:,} cases were needed."
    return (
        f"The answer was known after {played:,} of {cases:,} cases, "
        f"which saved about {savings['calls_saved']:,} calls ({1 - played / cases:.0%})."
    )


def _ranking_table(view: RunView, ranking: Sequence[Place]) -> Table:
    if not ranking:
        return Table("Ranking", "", [], [])
    name, cost = ranking[0].metric, view.study.counterweight
    metric, places = view.study.metrics[name], [each.place for each in ranking]
    rows: list[list[Cell]] = []
    for each in ranking:
        place = "unranked" if each.place is None else f"{each.place}{'=' if places.count(each.place) > 1 else ''}"
        figure = figure_of(view, name, each.model)
        price = figure_of(view, cost, each.model) if cost and cost != name else None
        rows.append([place, each.model, figure, price, ", ".join(each.ahead_of) or None])
    order = "Lowest first, which is no merit in itself." if metric.higher_is_better is None else "Best first."
    caption = (
        f"{order} Models that cannot be told apart share a place. They are compared on the same cases, with a "
        "correction for the number of pairs, so two can differ although their own intervals overlap."
    )
    columns = [
        "Place",
        "Model",
        *(_noun(view, text).capitalize() for text in (name, cost or name)),
        "Clearly ahead of",
    ]
    return Table("Ranking", caption, columns, rows).without_empty_columns()
