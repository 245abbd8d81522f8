"""What a report says about gates, an early stop and the order of the models."""

from collections.abc import Iterator, Mapping, Sequence

from recross._analysis.ranking import Place
from recross._base.blocks import Cell, Finding, Page, Table, format_value
from recross._base.claims import conclude_between
from recross._base.findings import BETTER, MISSING, SAFE, in_reading_order, question_of
from recross._base.metrics import figure_of, metric_noun
from recross._base.phrases import listed
from recross._base.view import RunView
from recross._core.records import Verdict
from recross._report.corrections import lead_with_corrections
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
    page.findings = in_reading_order(lead_with_corrections(view, page.findings))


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
        yield _best(view, ranked, is_everyone=len(ranked) == len(ranking))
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


def _best(view: RunView, ranked: Sequence[Place], *, is_everyone: bool) -> Finding:
    best, *others = ranked
    name = best.metric
    noun = _noun(view, name)
    if not all(_stays_before(view, best, other) for other in others):
        figures = [f"{_range(view, name, each.model)} for {each.model}" for each in ranked]
        text = f"Too much is missing to say which model is best. The {noun} lies {listed(figures)}."
        return Finding(BETTER, text, "unknown")
    among = "" if is_everyone else "Of the models that can be ranked, "
    end = "highest" if view.study.metrics[name].higher_is_better else "lowest"
    opening = f"{among}{best.model} has the {end} {noun}, {figure_of(view, name, best.model)}."
    return Finding(BETTER, f"{opening} {_standing(best, others)}")


def _stays_before(view: RunView, best: Place, other: Place) -> bool:
    """Whether the order of their figures is the same whatever is missing."""
    one = view.get(best.metric, best.model)
    another = view.get(best.metric, other.model)
    if one is None or another is None:
        return True
    sign = -1 if view.study.metrics[best.metric].higher_is_better else 1
    return conclude_between(one, another, lambda a, b: sign * (a.value or 0) <= sign * (b.value or 0)) is not None


def _range(view: RunView, name: str, model: str) -> str:
    figure = figure_of(view, name, model)
    if figure is None or not figure.estimate.extremes:
        return f"at {figure}"
    least, most = (format_value(end, figure.unit) for end in figure.estimate.extremes)
    return f"between {least} and {most} ({figure.coverage})"


def _lowest_without_merit(noun: str, lowest: Place, others: Sequence[Place]) -> str:
    level = [each.model for each in others if each.model not in (*lowest.ahead_of, *lowest.undecided)]
    standing = [f"clearly under that of {listed(lowest.ahead_of)}"] if lowest.ahead_of else []
    if level:
        standing.append(f"within chance of {listed(level)}")
    if lowest.undecided:
        standing.append(f"too incomplete to set beside that of {listed(lowest.undecided)}")
    found = f"The {noun} of {lowest.model} is {' and '.join(standing)}"
    return f"This run cannot say. {found}. A low one is no merit in itself."


def _standing(best: Place, others: Sequence[Place]) -> str:
    """Only a model in a later place is called behind, so that the sentence agrees with the table."""
    if best.caveat:
        return f"But it is {best.caveat}, so no model is best on both."
    behind = [each.model for each in others if each.place != best.place]
    level = [each.model for each in others if each.model not in (*best.ahead_of, *best.undecided, *best.contradicted)]
    sentences = []
    if behind and level:
        sentences.append(f"It is clearly ahead of {listed(behind)}, but cannot be told from {listed(level)}.")
    elif behind:
        sentences.append(f"It is clearly ahead of {listed(behind)}, by more than chance.")
    elif level:
        sentences.append(f"But chance could explain that: it cannot be told from {listed(level)}.")
    if best.undecided:
        sentences.append(f"Too much is missing to say how it stands against {listed(best.undecided)}.")
    if best.contradicted:
        sentences.append(f"But people's labels do not put it before {listed(best.contradicted)}.")
    return " ".join(sentences)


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
        "correction for the number of pairs, so two can differ although their own intervals overlap. A lead counts "
        "only if it holds whatever the unscored cases would have shown."
    )
    columns = [
        "Place",
        "Model",
        *(_noun(view, text).capitalize() for text in (name, cost or name)),
        "Clearly ahead of",
    ]
    return Table("Ranking", caption, columns, rows).without_empty_columns()
