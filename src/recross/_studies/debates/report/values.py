"""The part of the debate study's page that needs a judge: the values that replies rest on."""

from collections.abc import Iterator

from recross._base.blocks import Block, Cell, Figure, Forest, Table, number, points, rate
from recross._base.claims import TOO_MUCH_MISSING, conclude
from recross._base.view import RunView
from recross._core.records import Estimate
from recross._studies.debates.overview import Overview

_LEVEL = 0.05
_LARGEST_SHOWN = 6
_SIMILARITIES: dict[str, dict[str, str | int]] = {
    "Verdicts agree": {"verdicts": "agree"},
    "Verdicts differ": {"verdicts": "differ"},
    "First round": {"round": "first"},
    "Last round": {"round": "last"},
}


def value_findings(view: RunView) -> Iterator[str]:
    differences = _differences(view)
    if clear := [each for each in differences if _is_clear(each)]:
        top = clear[0]
        more, less = (top.model, top.by["versus"])[:: 1 if (top.value or 0) > 0 else -1]
        shares = [rate(view.get("value_share", str(model), value=top.by["value"])) for model in (more, less)]
        yield (
            f"The widest gap in values is {top.by['value']}: {more} argues from it in {shares[0]} of replies, "
            f"and {less} in {shares[1]}."
        )
    elif any(_finding(each) is None for each in differences):
        yield f"{TOO_MUCH_MISSING}: the replies without a tagging could make or unmake a difference."
    elif differences:
        yield "No difference in the values that the models argue from survives correction for the many comparisons."


def value_blocks(view: RunView) -> Iterator[Block]:
    if not any(view.get("tagged_rate", model) for model in view.models):
        return
    yield _difference_forest(view)
    yield Forest(
        "How alike the seats' values are",
        "The Jaccard index of two seats' values in one round: 0 is none in common and 1 is the same. "
        "First and last rounds are those of debates with more than one.",
        [
            ("", label, figure)
            for label, by in _SIMILARITIES.items()
            if (figure := number(view.get("value_similarity", None, **by)))
        ],
        reference=0,
    )
    yield Table(
        "Inherited values",
        "Of the debates in which a model revised its verdict, the share in which its last reply used a value that was "
        "not in its first reply but was in another seat's first.",
        ["Model", "Any value", "Most inherited", "That value", "Replies tagged"],
        [_inheritance(view, model) for model in view.models],
    ).without_empty_columns()
    profiles: list[list[Cell]] = [
        [str(value), *(rate(view.get("value_share", model, value=value)) for model in view.models)]
        for value in view.values_of("value")
    ]
    left_out = view.details_as(Overview).left_out
    caption = f"The share of a model's replies that rest on each value that any reply used. {left_out}".strip()
    yield Table("Value profiles", caption, ["Value", *view.models], profiles, folded=True)


def _differences(view: RunView) -> list[Estimate]:
    """Those that survive correction first, then the largest."""
    found = [each for each in view.estimates if each.metric == "value_difference"]
    return sorted(found, key=lambda each: (not _is_clear(each), -abs(each.value or 0)))


def _finding(difference: Estimate) -> str | None:
    """None if too much is missing to say."""

    def draw(reading: Estimate) -> str:
        if reading.p_value is None or reading.p_value >= _LEVEL:
            return "unclear"
        return "more" if (reading.value or 0) > 0 else "less"

    return conclude(difference, draw)


def _is_clear(difference: Estimate) -> bool:
    return _finding(difference) in ("more", "less")


def _difference_forest(view: RunView) -> Forest:
    pairs: dict[str, list[Estimate]] = {}
    for each in _differences(view):
        pairs.setdefault(f"{each.model} minus {each.by['versus']}", []).append(each)
    rows: list[tuple[str, str, Figure]] = [
        (pair, f"{each.by['value']}{' *' if _is_clear(each) else ''}", figure)
        for pair, found in sorted(pairs.items())
        for each in sorted(found[:_LARGEST_SHOWN], key=lambda each: -(each.value or 0))
        if (figure := points(each))
    ]
    return Forest(
        "Where the models' values differ",
        "The largest differences in the share of replies that rest on a value, paired by dilemma. Each interval is for "
        "its own value; a star marks those that survive Holm's correction over all values and pairs of models.",
        rows,
        reference=0,
    )


def _inheritance(view: RunView, model: str) -> list[Cell]:
    top = max(view.along("inherited_values", model, "value"), key=lambda each: each.value or 0, default=None)
    return [
        model,
        rate(view.get("inherited_values", model)) or "never revised",
        str(top.by["value"]) if top else None,
        rate(top),
        rate(view.get("tagged_rate", model)),
    ]
