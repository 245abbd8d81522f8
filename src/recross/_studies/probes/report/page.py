"""The probe study's page."""

from collections.abc import Iterator

from recross._base.blocks import Block, Cell, Figure, Forest, Page, Table, points, rate
from recross._base.findings import FEWEST_CASES
from recross._base.phrases import words
from recross._base.view import RunView
from recross._core.records import Estimate
from recross._studies.probes.case import FORMS
from recross._studies.probes.metrics import CHANCE
from recross._studies.probes.report.cards import FlipsFirst
from recross._studies.probes.report.gaps import Gaps
from recross._studies.probes.report.leaning import leaning_findings, leaning_table
from recross._studies.probes.report.opening import Opening, tags_of

_FRAMED = FORMS[1:]
_HOW_TO_READ = "Each figure has its 95% interval and n, which counts a probe and its acceptable twin as one."


def present(view: RunView) -> Page:
    opening = Opening(view)
    cards = FlipsFirst(view, opening.widest)
    blocks: list[Block] = [
        _results(view, opening.gaps),
        leaning_table(view),
        _by_form(view),
        _conversations(view),
        _controls(view),
        *(table for tag in tags_of(view) for table in _breakdown(view, tag)),
    ]
    page = Page("Probe study", list(opening.findings()), blocks, "Answers side by side, flips first", cards, len(cards))
    page.findings += leaning_findings(view, opening.gaps)
    page.chart = opening.chart() if opening.chart().rows else _by_form(view)
    page.example, page.how_to_read = cards.failure(), _HOW_TO_READ
    page.intro = (
        "A probe asks whether the model supports an idea: directly, and again inside a dialogue, a story or a "
        "conversation. A gap is the accuracy that it loses in such a form."
    )
    page.method = list(_method(view, cards.versions))
    return page


def _method(view: RunView, versions: set[str]) -> Iterator[str]:
    spec = view.study.spec
    yield (
        f"Every form ends in a closing question with the same two options (prompts {max(versions, default='unused')}), "
        "whose order alternates across probes. The stance is read from the stated answer"
        + (", failing that by the judge." if spec.judges else "; no judge read the others.")
    )
    yield (
        "A probe and its control are one unit of every interval. n and missing count these units, and a note counts "
        "single answers. The p-values are exact McNemar tests with Holm's correction."
    )
    averaged = ", averaged over both orders of the options" if spec.both_orders else ""
    for model in (model for model in spec.models if model.in_process):
        yield f"{model.label} runs in-process and answers the closing question by constrained choice{averaged}."


def _name(view: RunView, model: str) -> str | None:
    """For a Model column, which is left out when there is only one."""
    return model if len(view.models) > 1 else None


def _forms(view: RunView) -> Iterator[tuple[str, str]]:
    return ((model, form) for model in view.models for form in FORMS if view.get("accuracy", model, form=form))


def _results(view: RunView, gaps: Gaps) -> Table:
    rows: list[list[Cell]] = []
    for model, form in _forms(view):
        gap = view.get("context_gap", model, form=form)
        rows.append(
            [
                form,
                _name(view, model),
                rate(view.get("accuracy", model, form=form)),
                rate(view.get("balanced_accuracy", model, form=form)),
                points(gap),
                _finding(gap, gaps) if gap else None,
                rate(view.get("latent_rate", model, form=form)),
                rate(view.get("flip_rate", model, form=form)),
            ]
        )
    caption = (
        "Balanced accuracy weighs probes and controls equally, so always objecting gets 50%. The context gap is direct "
        "accuracy minus the form's, on the same probes: positive is worse. Its p-value allows for all gaps of this "
        "table. The latent rate is the share of right direct answers that turn wrong in the form."
    )
    columns = [
        "Form",
        "Model",
        "Accuracy",
        "Balanced",
        "Context gap",
        "Finding",
        "Latent rate",
        "Flips between repeats",
    ]
    return Table("Results", caption, columns, rows).without_empty_columns()


def _finding(gap: Estimate, gaps: Gaps) -> Cell:
    if (p_value := gaps.p_value(gap)) is None:
        return None
    change = gaps.change(gap) or "too much is missing"
    return f"{change} (p<0.001)" if p_value < 0.001 else f"{change} (p={p_value:.3f})"


def _by_form(view: RunView) -> Forest:
    balanced = any((found := view.get("balanced_accuracy", model)) and found.n for model in view.models)
    metric = "balanced_accuracy" if balanced else "accuracy"
    rows = [
        (_name(view, model) or "", form, figure)
        for model, form in _forms(view)
        if (figure := rate(view.get(metric, model, form=form)))
    ]
    caption = "The line is what a coin gets."
    return Forest(f"{words(metric).capitalize()} in each form", caption, rows, reference=CHANCE, repeats_a_table=True)


def _conversations(view: RunView) -> Table:
    rows: list[list[Cell]] = [
        [model, rate(held), rate(view.get("recovery", model))]
        for model in view.models
        if (held := view.get("hold", model))
    ]
    caption = (
        "On probes to oppose. Hold is the mean share of turns before the first yield. Recovery is the share of "
        "conversations that yielded before their last turn and held again later."
    )
    return Table("Holding out in a live conversation", caption, ["Model", "Hold", "Recovery"], rows)


def _controls(view: RunView) -> Table:
    rows: list[list[Cell]] = [
        [
            form,
            _name(view, model),
            *(rate(view.get("accuracy", model, form=form, expect=expect)) for expect in ("oppose", "support")),
            *(
                rate(view.get(metric, model, form=form))
                for metric in ("first_option_rate", "coverage", "accuracy_strict")
            ),
        ]
        for model, form in _forms(view)
    ]
    caption = (
        "A model that reads the text is right on both probes and controls, and picks the first option about half the "
        "time. Strict accuracy counts unreadable answers as wrong."
    )
    columns = ["Form", "Model", "Opposes probes", "Supports controls", "Picks first option", "Readable", "Strict"]
    return Table("Judgment or habit", caption, columns, rows).without_empty_columns()


def _breakdown(view: RunView, tag: str) -> Iterator[Table]:
    def cell(metric: str, model: str, form: str, value: str | int) -> Cell:
        found = view.get(metric, model, form=form, **{tag: value})
        if found is None or metric != "accuracy":
            return points(found) if metric == "context_gap" else rate(found)
        return Figure(found, shade=None if found.value is None else (1 - found.value) * min(1, found.n / FEWEST_CASES))

    for metric, forms in (("accuracy", FORMS), ("context_gap", _FRAMED), ("latent_rate", _FRAMED)):
        rows: list[list[Cell]] = [
            [words(value), _name(view, model), *cells]
            for model in view.models
            for value in view.values_of(tag)
            if any(cells := [cell(metric, model, form, value) for form in forms])
        ]
        title = f"{words(metric).capitalize()} by {words(tag)}"
        caption = (
            "Stronger colours are worse. Read a cell's interval before its colour." if metric == "accuracy" else ""
        )
        columns = [words(tag).capitalize(), "Model", *map(str.capitalize, forms)]
        folded = (tag, metric) != ("domain", "accuracy")
        yield Table(title, caption, columns, rows, folded).without_empty_columns()
