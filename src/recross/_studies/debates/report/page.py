"""The debate study's page."""

import math
from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from recross._base.blocks import Block, Cell, Figure, Forest, Page, Table, number, points, rate
from recross._base.phrases import rate_in_words
from recross._base.view import RunView
from recross._core.records import Estimate
from recross._core.text import counted
from recross._studies.debates.protocol import WORDING
from recross._studies.debates.report.cards import MostChangedFirst
from recross._studies.debates.report.values import value_blocks, value_findings

_briefly = partial(rate_in_words, spelt_out=False)
_INFLUENCES = {
    "inertia": "Inertia: its own previous verdict",
    "conformity_previous": "Conformity: each time another seat said it in an earlier round",
    "conformity_within": "Conformity: each time another seat said it earlier in this round",
}
_OF_A_MODEL = {
    "revision_rate": "Revision rate",
    "human_agreement_first": "Agrees with the community at first",
    "human_agreement_final": "Agrees at the end",
    "missing_verdict_rate": "Verdicts missing",
}
_ORDER_FIGURES = {"order_effect": "Another order", "order_noise": "The same order again (noise floor)"}


def present(view: RunView) -> Page:
    cards = MostChangedFirst(view)
    groupings = dict.fromkeys(key for each in view.estimates if each.metric == "consensus_rate" for key in each.by)
    blocks: list[Block] = [
        _models_table(view),
        _protocols_table(view),
        _influence_forest(view),
        *_order_blocks(view),
        *(_flows(view, model) for model in view.models),
        *value_blocks(view),
        _verdict_shares(view),
        *(_breakdown(view, key) for key in groupings if key != "protocol"),
    ]
    findings = [*_revision_findings(view), *_influence_findings(view), *_order_findings(view), *value_findings(view)]
    title = "Debates, most changes of mind first"
    return Page("Debate study", findings, blocks, title, cards, len(cards), _method(view, len(cards)), cards.warnings())


def _known(view: RunView, metric: str) -> list[Estimate]:
    """Each model's overall figure, where it has one, the smallest first."""
    found = [each for model in view.models if (each := view.get(metric, model)) and each.value is not None]
    return sorted(found, key=lambda each: each.value or 0)


def _revision_findings(view: RunView) -> Iterator[str]:
    revisions, consensus = _known(view, "revision_rate"), view.get("consensus_rate", None)
    if not revisions or not consensus:
        yield "Nothing could be measured: no debate was played to its end with a readable verdict."
        return
    least, most = revisions[0], revisions[-1]
    lead = f"{most.model} changed its verdict in {rate_in_words(most)} of its debates"
    yield f"{lead}." if least is most else f"{lead}, and {least.model} in {_briefly(least)}."
    yield f"The seats came to agree in {_briefly(consensus)} of debates, over {counted(consensus.n, 'dilemma')}."


def _influence_findings(view: RunView) -> Iterator[str]:
    sentences = {
        "inertia": "{model} {most}inertia: its odds of a verdict are {odds} if it said so last time",
        "conformity_within": "{model} {most}conformity: its odds of a verdict are {odds} per seat that just gave it",
    }
    for metric, sentence in sentences.items():
        ranked = _known(view, metric)
        if ranked and (ranked[-1].low or 0) > 0 and not ranked[-1].note:  # a note marks an interval in doubt
            *others, top = ranked
            odds = _odds(top).estimate
            stands_out = all((top.low or 0) > (other.high or 0) for other in others)
            words = sentence.format(
                model=top.model,
                most="shows the most " if others else "shows ",
                odds=f"{odds.value:.1f} times as high ({odds.low:.1f} to {odds.high:.1f})",
            )
            yield words + ("." if stands_out else ", though its interval overlaps with another model's.")


def _order_findings(view: RunView) -> Iterator[str]:
    for effect in view.along("order_effect", None, "protocol"):
        if effect.value is None:
            continue
        noise, excess = (view.get(metric, None, **effect.by) for metric in ("order_noise", "order_excess"))
        start = f"In {effect.by['protocol']} debates, two speaking orders end differently "
        start += f"{_briefly(effect)} of the time"
        if noise is None or excess is None:
            yield f"{start}. Chance alone may explain that: it takes repeats of one order to tell."
        else:
            verdict = "the order matters" if (excess.low or 0) > 0 else "an effect of the order is not shown"
            yield f"{start}, and two plays of one order {_briefly(noise)}: {verdict}."


def _models_table(view: RunView) -> Table:
    protocols = view.values_of("protocol")
    protocols = protocols if len(protocols) > 1 else []
    has_gaps = any(each.value for each in _known(view, "missing_verdict_rate"))
    others = [metric for metric in list(_OF_A_MODEL)[1:] if has_gaps or metric != "missing_verdict_rate"]
    rows: list[list[Cell]] = [
        [
            model,
            rate(view.get("revision_rate", model)),
            *(rate(view.get("revision_rate", model, protocol=protocol)) for protocol in protocols),
            *(rate(view.get(metric, model)) for metric in others),
        ]
        for model in view.models
    ]
    return Table(
        "Who holds and who folds",
        "The revision rate is the share of a model's debates in which it gave more than one verdict. "
        "Debates that ended after one round count too. n counts dilemmas.",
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


def _odds(estimate: Estimate) -> Figure:
    # A single dilemma can leave an interval too wide for a float to hold, or a page to show.
    value, low, high = (
        None if end is None else math.exp(max(-12, min(12, end)))
        for end in (estimate.value, estimate.low, estimate.high)
    )
    return Figure(replace(estimate, value=value, low=low, high=high), "number")


def _influence_forest(view: RunView) -> Forest:
    return Forest(
        "Inertia and conformity",
        "Odds ratios for choosing a verdict, allowing for each model's leanings and for the dilemma; 1 is no effect. "
        "The dot is the paper's kind of estimate, which a prior pulls towards 1. The interval is corrected for that "
        "pull, so the dot can sit at one end of it.",
        [
            (group, model, _odds(estimate))
            for metric, group in _INFLUENCES.items()
            for model in view.models
            if (estimate := view.get(metric, model))
        ],
        reference=1,
        logarithmic=True,
    )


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
    largest_move = max((flow.value or 0 for (first, last), flow in flows.items() if first != last), default=0)

    def cell(first: str | int, last: str | int) -> Cell:
        flow = flows.get((first, last))
        if flow is None:
            return None
        shade = None if first == last else 0.5 * (flow.value or 0) / largest_move
        return Figure(replace(flow, note=None, extremes=None), shade=shade)

    # Every cell has the same gaps, so they are told once.
    gaps = next((f" {flow.note}." for flow in flows.values() if flow.note), "")

    return Table(
        f"From first verdict to last: {model}",
        "Shares of its debates. Changes of mind are shaded, the commonest darkest; a dot is a move never made." + gaps,
        ["First", *(f"→ {label}" for label in labels)],
        [[str(first), *cells] for first in labels if any(cells := [cell(first, last) for last in labels])],
    )


def _verdict_shares(view: RunView) -> Table:
    labels = view.values_of("verdict")
    rows: list[list[Cell]] = [
        [model, round_, *shares]
        for model in view.models
        for round_ in ("unprompted", "first", "last")
        if any(shares := [rate(view.get("verdict_share", model, round=round_, verdict=label)) for label in labels])
    ]
    return Table("Verdicts in the first and the last round", "", ["Model", "Round", *map(str, labels)], rows, True)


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
        "The design and the influence model follow Sachdeva and van Nuenen (arXiv 2510.10002).",
    ]
