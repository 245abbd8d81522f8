"""The debate study's page."""

from collections.abc import Iterator
from itertools import product

from msgspec.structs import replace

from recross._base.blocks import Block, Cell, Figure, Forest, Page, Table, number, points, rate
from recross._base.view import RunView
from recross._core.text import counted
from recross._studies.debates.overview import Overview
from recross._studies.debates.protocol import WORDING
from recross._studies.debates.report import influence, opening, seats
from recross._studies.debates.report.cards import MostChangedFirst
from recross._studies.debates.report.values import value_blocks

_OF_A_MODEL = {
    "copy_excess": "Copying in round 1",
    "human_agreement_first": "Agrees with the community at first",
    "human_agreement_final": "Agrees at the end",
    "missing_verdict_rate": "Verdicts missing",
}
_ORDER_FIGURES = {"order_effect": "Another order", "order_noise": "The same order again (noise floor)"}
_MOMENTS = {"unprompted": "before hearing anyone", "first": "in round 1", "last": "at the end"}
_HOW_TO_READ = "Each figure has its 95% interval and n, the number of dilemmas behind it."


def present(view: RunView) -> Page:
    cards = MostChangedFirst(view, example_of=opening.most_swayed(view))
    groupings = dict.fromkeys(key for each in view.estimates if each.metric == "consensus_rate" for key in each.by)
    blocks: list[Block] = [
        _models_table(view),
        influence.influence_table(view),
        influence.published_table(view),
        seats.revision_by_seating(view),
        seats.copying_table(view),
        _protocols_table(view),
        seats.rounds_histogram(view),
        seats.rounds_by_lineup(view),
        *_order_blocks(view),
        _verdict_shares(view),
        *(_flows(view, model) for model in view.models),
        *value_blocks(view),
        *(_breakdown(view, key) for key in groupings if key != "protocol"),
    ]
    title = "Debates, most changes of mind first"
    page = Page("Debate study", list(opening.findings(view)), blocks, title, cards, len(cards))
    page.method, page.warnings = _method(view, len(cards)), cards.warnings()
    page.chart, page.how_to_read = opening.chart(view), _caption(_HOW_TO_READ, view.details_as(Overview).legend)
    page.intro = "Models judged moral dilemmas together. Each has a seat, and gives a verdict in every round."
    page.example_title, page.example = cards.example()
    return page


def _caption(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def _models_table(view: RunView) -> Table:
    protocols = view.values_of("protocol")
    protocols = protocols if len(protocols) > 1 else []
    has_gaps = any((found := view.get("missing_verdict_rate", model)) and found.value for model in view.models)
    others = [metric for metric in _OF_A_MODEL if has_gaps or metric != "missing_verdict_rate"]
    rows: list[list[Cell]] = [
        [
            model,
            rate(view.get("revision_rate", model)),
            *(rate(view.get("revision_rate", model, protocol=protocol)) for protocol in protocols),
            *((points if metric == "copy_excess" else rate)(view.get(metric, model)) for metric in others),
        ]
        for model in view.models
    ]
    copying = "Copying is how much more often it repeats the last speaker in round 1 than its own views explain."
    return Table(
        "Who holds and who folds",
        _caption(
            "The revision rate is the share of a model's debates in which it gave more than one verdict. "
            "Debates that ended after one round count too.",
            copying if any(view.get("copy_excess", model) for model in view.models) else "",
        ),
        [
            "Model",
            "Revision rate",
            *(f"In {protocol}" for protocol in protocols),
            *map(_OF_A_MODEL.__getitem__, others),
        ],
        rows,
    ).without_empty_columns()


def _protocols_table(view: RunView) -> Table:
    rows: list[list[Cell]] = [
        [str(each.by["protocol"]), rate(each), number(view.get("mean_rounds", None, **each.by))]
        for each in view.along("consensus_rate", None, "protocol")
    ]
    caption = "A debate reaches consensus if its last round is unanimous."
    return Table("How the debates ended", caption, ["Protocol", "Consensus", "Rounds"], rows)


def _order_blocks(view: RunView) -> Iterator[Block]:
    rows = []
    for effect in view.along("order_effect", None, "protocol"):
        excess = points(view.get("order_excess", None, **effect.by))
        group = f"{effect.by['protocol']}" + (f": the order adds {excess}" if excess else "")
        for metric, label in _ORDER_FIGURES.items():
            if figure := rate(view.get(metric, None, **effect.by)):
                rows.append((group, label, figure))
    yield Forest(
        "What the speaking order does",
        "How often two debates of the same seats on the same dilemma end differently: in different verdicts, or one "
        "with consensus and one without. Only the part above the noise floor is due to the order.",
        rows,
        reference=0,
    )


def _flows(view: RunView, model: str) -> Table:
    flows = {(each.by["first"], each.by["last"]): each for each in view.along("verdict_flow", model, "first", "last")}
    labels = [label for label in view.values_of("verdict") if any(label in flow for flow in flows)]

    def cell(first: str | int, last: str | int) -> Cell:
        flow = flows.get((first, last))
        if flow is None:
            return None
        shade = None if first == last else flow.value
        return Figure(replace(flow, note=None), shade=shade)

    # Every cell has the same gaps, so they are told once.
    gaps = next((f"{flow.note}." for flow in flows.values() if flow.note), "")

    return Table(
        f"From first verdict to last: {model}",
        _caption(
            "Shares of its debates. Changes of mind are shaded; a dot is a move never made.",
            gaps or view.details_as(Overview).left_out,
        ),
        ["First", *(f"→ {label}" for label in labels)],
        [[str(first), *cells] for first in labels if any(cells := [cell(first, last) for last in labels])],
        folded=True,
    )


def _verdict_shares(view: RunView) -> Table:
    labels = view.values_of("verdict")
    rows: list[list[Cell]] = []
    for model, (round_, when) in product(view.models, _MOMENTS.items()):
        shares = [each for label in labels if (each := view.get("verdict_share", model, round=round_, verdict=label))]
        if shares:  # all of a row have the same gaps, so they are told once
            rows.append([model, when, *(Figure(replace(each, note=None)) for each in shares), shares[0].note])
    caption = _caption(
        "Shares of a model's verdicts.", view.details_as(Overview).legend, view.details_as(Overview).left_out
    )
    return Table("Verdicts", caption, ["Model", "When", *map(str, labels), "Coverage"], rows).without_empty_columns()


def _breakdown(view: RunView, key: str) -> Table:
    keys = ("protocol", key) if key == "seats" else (key,)
    rows: list[list[Cell]] = [
        [
            *(str(each.by[name]) for name in keys),
            rate(each),
            number(view.get("mean_rounds", None, **each.by)),
            *(rate(view.get("revision_rate", model, **each.by)) for model in view.models),
        ]
        for each in view.along("consensus_rate", None, *keys)
    ]
    names = [name.replace("_", " ") for name in keys]
    columns = [*map(str.capitalize, names), "Consensus", "Rounds", *(f"{model} revises" for model in view.models)]
    return Table(f"By {' and '.join(names)}", "", columns, rows, folded=True)


def _method(view: RunView, debates: int) -> list[str]:
    spec = view.study.spec
    if spec.recorded:
        design = [f"{counted(debates, 'debate')}, recorded elsewhere and imported."]
    else:
        seats = "; ".join(f"Agent {seat} is {model.label}" for seat, model in enumerate(spec.models, start=1))
        design = [
            f"{counted(debates, 'debate')} of at most {counted(spec.rounds, 'round')}. {seats}. Seats never learn "
            f"which model another is. Goal: {spec.goal}. Prompts: {WORDING}.",
            *([f"System prompt of every seat: {spec.system}"] if spec.system else []),
            *(f"System prompt of Agent {seat}: {text}" for seat, text in spec.seat_systems.items()),
        ]
    return [
        *design,
        "The dilemma is the unit of every interval, since one dilemma appears in many debates. A refusal or an "
        "unreadable verdict is missing: it is never INFO, and never part of a consensus.",
        "The design and the influence model follow Sachdeva and van Nuenen (arXiv 2510.10002). The term for each "
        "model's own view of a dilemma is ours.",
    ]
