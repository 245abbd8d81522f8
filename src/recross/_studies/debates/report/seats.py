"""The part of the page on who sat with whom: revision by partner and position, copying, and rounds."""

from collections.abc import Sequence

from recross._base.blocks import Cell, Figure, Forest, Histogram, Table, points, rate
from recross._base.view import RunView
from recross._core.records import Estimate
from recross._studies.debates.debate import NO_CONSENSUS

_MOST_ROWS_DRAWN = 36


def revision_slices(view: RunView, model: str) -> list[Estimate]:
    """Its revision rate in each seating. Nobody has a position in a synchronous debate."""
    by_partner = view.along("revision_rate", model, "protocol", "partner")
    at_once = [each for each in by_partner if each.by["protocol"] == "synchronous"]
    in_turn = view.along("revision_rate", model, "protocol", "partner", "position")
    return [
        *at_once,
        *sorted(in_turn, key=lambda each: (str(each.by["partner"]).count(" + "), *map(str, each.by.values()))),
    ]


def seating_in_words(revision: Estimate) -> str:
    by = revision.by
    if "position" not in by:
        return f"with {by['partner']}, answering at once"
    place = {1: "first", 2: "second", 3: "third"}.get(int(by["position"]), f"in place {by['position']}")
    return f"with {by['partner']}, speaking {place}" + (
        "" if by["protocol"] == "round-robin" else f" ({by['protocol']})"
    )


def revision_by_seating(view: RunView) -> Forest | Table:
    rows = [
        (model, seating_in_words(each), figure)
        for model in view.models
        for each in revision_slices(view, model)
        if (figure := rate(each))
    ]
    title, caption = "Revision by partner and speaking position", "A model's pooled rate can hide a wide range."
    if len(rows) > _MOST_ROWS_DRAWN:
        return Table(title, caption, ["Model", "Seating", "Revision rate"], rows, folded=True)
    return Forest(title, caption, rows)


def copying_table(view: RunView) -> Table:
    rows: list[list[Cell]] = [
        [model, copied, rate(view.get("copy_baseline", model)), points(view.get("copy_excess", model))]
        for model in view.models
        if (copied := rate(view.get("copy_rate", model)))
    ]
    caption = (
        "A seat that takes over the last speaker's verdict in round 1 need never revise, yet has not held firm. "
        "It may also just agree, so the baseline is how often its unprompted verdicts on the same dilemma "
        "match the one it heard."
    )
    return Table("Copying in round 1", caption, ["Model", "Repeats the last speaker", "Baseline", "Excess"], rows)


def rounds_histogram(view: RunView) -> Histogram:
    series: dict[str, Sequence[tuple[str, Figure]]] = {
        str(protocol): [
            (str(each.by["rounds"]).replace(NO_CONSENSUS, "never"), figure)
            for each in view.along("round_share", None, "protocol", "rounds")
            if each.by["protocol"] == protocol and (figure := rate(each))
        ]
        for protocol in view.values_of("protocol")
    }
    unfinished = next((f" {each.note}." for each in view.along("consensus_rate", None) if each.note), "")
    caption = f"Shares of debates. A round that lacks a verdict is no consensus.{unfinished}"
    return Histogram("Rounds until consensus", caption, "Rounds", series)


def rounds_by_lineup(view: RunView) -> Table:
    lineups: dict[tuple[str, str], dict[str, Cell]] = {}
    for each in view.along("round_share", None, "protocol", "lineup", "rounds"):
        lineups.setdefault((str(each.by["protocol"]), str(each.by["lineup"])), {})[str(each.by["rounds"])] = rate(each)
    columns = ["Protocol", "Speaking order", *map(str.capitalize, next(iter(lineups.values()), ()))]
    rows: list[list[Cell]] = [[*lineup, *shares.values()] for lineup, shares in lineups.items()]
    return Table("Rounds until consensus, by speaking order", "", columns, rows, folded=True)
