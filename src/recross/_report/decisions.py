"""What a report says about gates, an early stop and the order of the models."""

from collections.abc import Mapping, Sequence

from recross._analysis.ranking import Place
from recross._base.blocks import Cell, Figure, Page, Table, rate
from recross._base.view import RunView
from recross._core.records import Verdict
from recross._stats.intervals import RATE


def gates_table(verdicts: Sequence[Verdict]) -> Table:
    rows: list[list[Cell]] = [[each.result.upper(), each.gate, each.model, each.reason] for each in verdicts]
    caption = "A gate passes or fails only when the evidence is all on one side. Otherwise it is inconclusive."
    return Table("Gates", caption, ["Result", "Gate", "Model", "Why"], rows).without_empty_columns()


def describe_decisions(page: Page, view: RunView, verdicts: Sequence[Verdict], ranking: Sequence[Place]) -> None:
    facts = view.run.status.facts
    page.blocks[1:1] = [table for table in (gates_table(verdicts), _ranking_table(view, ranking)) if table.rows]
    page.warnings += [
        f"{each.model} is {each.caveat}, so its {each.metric.replace('_', ' ')} does not put it ahead."
        for each in ranking
        if each.caveat
    ]
    page.warnings += facts.get("regression_warnings", [])
    if savings := facts.get("early_stop"):
        page.findings.append(_early_stop(savings, interrupted=bool(view.run.status.stopped)))
        page.method.append(
            "Early stopping: cases came in random order. The figures that it watched have intervals that stay valid "
            "under continuous checking, and say so. Other intervals are ordinary, and do not allow for the stop."
        )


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
        found = view.get(name, each.model)
        place = "unranked" if each.place is None else f"{each.place}{'=' if places.count(each.place) > 1 else ''}"
        figure = Figure(found, "rate" if metric.bounds == RATE else "number") if found else None
        price = rate(view.get(cost, each.model)) if cost and cost != name else None
        rows.append([place, each.model, figure, price, ", ".join(each.ahead_of) or None])
    order = "Lowest first, which is no merit in itself." if metric.higher_is_better is None else "Best first."
    caption = (
        f"{order} Models that cannot be told apart share a place. They are compared on the same cases, with a "
        "correction for the number of pairs, so two can differ although their own intervals overlap."
    )
    columns = [
        "Place",
        "Model",
        *(text.replace("_", " ").capitalize() for text in (name, cost or "")),
        "Clearly ahead of",
    ]
    return Table("Ranking", caption, columns, rows).without_empty_columns()
