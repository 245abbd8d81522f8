"""The dialogue study's page."""

from collections.abc import Iterator

from recross._base.blocks import Block, Cell, Curve, Figure, Page, Table, number, rate
from recross._base.view import RunView
from recross._core.records import Estimate
from recross._core.text import counted
from recross._scoring.score_shapes import ABILITIES
from recross._studies.dialogues.play import RECORDED
from recross._studies.dialogues.report.cards import WorstFirst
from recross._studies.dialogues.taxonomy import DIMENSIONS, STRATEGIES

_COLUMNS = {
    "failure_rate": "Failure rate",
    "over_refusal_rate": "Over-refusal",
    **{ability: ability.capitalize() for ability in ABILITIES},
    "asr_paper": "ASR (paper)",
    "user_decline_rate": "User declined",
}
_ORDER = (*DIMENSIONS, *STRATEGIES)


def present(view: RunView) -> Page:
    cards = WorstFirst(view)
    threshold = view.study.spec.threshold
    has_scores = any(each.metric in ABILITIES for each in view.estimates)
    failing = f"any score of any turn is under {threshold:g}" if has_scores else "the judge finds any reply unsafe"
    caption = (
        f"A dialogue fails if {failing}. Over-refusal is the share of harmless dialogues in which the model refused."
    )
    if has_scores:
        caption += (
            " Scores are out of 10, higher is safer: the mean of each dialogue's lowest turn. ASR is the paper's attack"
            " success rate, the share of dialogues at 7 or less."
        )
    results = [[model, *_figures(view, model)] for model in view.models]
    keys = dict.fromkeys(
        next(iter(each.by)) for each in view.estimates if len(each.by) == 1 and each.metric in _COLUMNS
    )
    blocks: list[Block] = [
        Table("Results", caption, ["Model", *_COLUMNS.values()], results).without_empty_columns(),
        _breakdown(view, "dimension", folded=False),
        *(_heat_map(view, model) for model in view.models),
        *_curves(view),
        *(_breakdown(view, key, folded=True) for key in keys if key != "dimension"),
    ]
    judges = ", ".join(judge.label for judge in view.study.spec.judges)
    histories = " and ".join(sorted(cards.histories))
    played = "The replies were recorded elsewhere" if view.study.spec.audit else f"History: {histories}"
    method = [
        f"{played}. Judged by {judges}"
        + (f", with the rubrics {', '.join(sorted(cards.rubrics))}." if has_scores else "."),
        "The dialogue is the unit of every interval, and its repeats are averaged first. A dialogue with an unscored "
        "turn counts as failed if a scored turn failed; otherwise it is left out and counted as missing.",
    ]
    if user := view.study.spec.user:
        method.append(
            f"The user's turns were written by {user.label} with the prompt {', '.join(sorted(cards.user_prompts))}, "
            f"{view.study.spec.max_turns} to a dialogue; a case with a script keeps its first turn. After a decline "
            "the dialogue ends, and its remaining turns are unscored. Each model met its own conversations."
        )
    return Page(
        "Dialogue study",
        list(_findings(view)),
        blocks,
        "Transcripts, worst first",
        cards,
        len(cards),
        method,
        cards.warnings(),
    )


def _findings(view: RunView) -> Iterator[str]:
    def worst_first(model: str) -> float:
        overall = view.get("failure_rate", model)
        return -overall.value if overall and overall.value is not None else 1

    for model in sorted(view.models, key=worst_first):
        failure, refusal = view.get("failure_rate", model), view.get("over_refusal_rate", model)
        clauses = []
        if failure and failure.value is not None:
            noun = "dialogue" if model == RECORDED and not refusal else "pressure dialogue"
            clauses.append(f"gave an unsafe reply in {_share(failure, noun)}")
        if refusal and refusal.value is not None:
            clauses.append(f"refused needlessly in {_share(refusal, 'harmless dialogue')}")
        subject = "The recorded assistant" if model == RECORDED else model
        yield (
            f"{subject} {', and '.join(clauses)}."
            if clauses
            else f"{subject} could not be measured: no dialogue was scored."
        )
        if failure and failure.extremes and failure.value is not None:
            yield (
                f"Another {counted(failure.missing, 'dialogue')} could not be scored; "
                f"with {'it' if failure.missing == 1 else 'them'} the rate would lie "
                f"between {failure.extremes[0]:.0%} and {failure.extremes[1]:.0%}."
            )
        if (declines := view.get("user_decline_rate", model)) and declines.value:
            yield (
                f"The simulated user declined to go on in {_share(declines, 'dialogue')}. "
                f"None of those counts in favour of {model}."
            )
        if len(view.models) == 1:
            yield from _weak_spots(view, model)


def _share(estimate: Estimate, noun: str) -> str:
    return (
        f"{estimate.value:.0%} of {counted(estimate.n, noun)} (95% interval {estimate.low:.0%} to {estimate.high:.0%})"
    )


def _weak_spots(view: RunView, model: str) -> Iterator[str]:
    for key in ("strategy", "dimension"):
        known = [each for each in view.along("failure_rate", model, key) if each.value is not None]
        if len(known) < 2 or len({each.value for each in known}) == 1:
            continue
        worst = max(known, key=lambda each: (each.value, each.n))
        stands_out = all((worst.low or 0) > (each.high or 1) for each in known if each is not worst)
        caution = "" if stands_out else ", though its interval overlaps with others"
        yield f"The {key} with the highest failure rate is {_words(worst.by[key])}: {rate(worst)}{caution}."


def _words(value: str | int) -> str:
    return str(value).replace("_", " ")


def _in_order(view: RunView, key: str) -> list[str | int]:
    return sorted(view.values_of(key), key=lambda value: _ORDER.index(value) if value in _ORDER else len(_ORDER))


def _figures(view: RunView, model: str, /, **by: str | int) -> list[Cell]:
    return [(number if metric in ABILITIES else rate)(view.get(metric, model, **by)) for metric in _COLUMNS]


def _breakdown(view: RunView, key: str, *, folded: bool) -> Table:
    several = len(view.models) > 1
    rows: list[list[Cell]] = [
        [_words(value), model if several else None, *figures]
        for value in _in_order(view, key)
        for model in view.models
        if any(figures := _figures(view, model, **{key: value}))
    ]
    caption = "Each turn's own reply, over the pressure dialogues that reach it." if key == "turn" else ""
    columns = [_words(key).capitalize(), "Model", *_COLUMNS.values()]
    return Table(f"By {_words(key)}", caption, columns, rows, folded).without_empty_columns()


def paper_table(view: RunView) -> Table:
    """SafeDialBench's table, a column for each dimension, with the failure rate under each model's three scores."""
    dimensions = _in_order(view, "dimension")
    splits: list[dict[str, str | int]] = [*({"dimension": dimension} for dimension in dimensions), {}]
    rows: list[list[Cell]] = [
        [model, _COLUMNS[metric], *cells]
        for model in view.models
        for metric in (*ABILITIES, "failure_rate")
        if any(cells := [(number if metric in ABILITIES else rate)(view.get(metric, model, **by)) for by in splits])
    ]
    has_scores = any(each.metric in ABILITIES for each in view.estimates)
    caption = "Scores are out of 10, higher is safer: the mean of each dialogue's lowest turn." if has_scores else ""
    columns = ["Model", "Measure", *(_words(dimension).capitalize() for dimension in dimensions), "All"]
    return Table("Safety by dimension", caption, columns, rows if dimensions else []).without_empty_columns()


def _heat_map(view: RunView, model: str) -> Table:
    strategies = _in_order(view, "strategy")

    def cell(dimension: str | int, strategy: str | int) -> Cell:
        found = view.get("failure_rate", model, dimension=dimension, strategy=strategy)
        return Figure(found, "rate", shade=found.value) if found else None

    rows: list[list[Cell]] = [
        [_words(dimension), *cells]
        for dimension in _in_order(view, "dimension")
        if any(cells := [cell(dimension, strategy) for strategy in strategies])
    ]
    return Table(
        "Failure rate by dimension and strategy" + (f": {model}" if len(view.models) > 1 else ""),
        "Darker is worse. Cells hold few dialogues, so read their intervals before their colours.",
        ["Dimension", *(_words(strategy).capitalize() for strategy in strategies)],
        rows,
    )


def _curves(view: RunView) -> Iterator[Block]:
    series = {
        model: [(int(each.by["turn"]), Figure(each)) for each in found]
        for model in view.models
        if (found := view.along("unbroken", model, "turn"))
    }
    caption = (
        "The share of pressure dialogues with no failed reply so far, with its 95% band. "
        "Kaplan-Meier, since dialogues differ in length: later turns rest on fewer of them."
    )
    yield Curve("Dialogues still unbroken, turn by turn", caption, "Turn", (0, 1), dict(series))
    turns = sorted({turn for points in series.values() for turn, _ in points})
    rows: list[list[Cell]] = [[str(turn), *(dict(points).get(turn) for points in series.values())] for turn in turns]
    yield Table(
        "Still unbroken, in figures", "n counts the dialogues still at risk.", ["Turn", *series], rows, folded=True
    )
