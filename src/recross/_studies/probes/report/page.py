"""The probe study's page."""

from collections.abc import Iterator

from recross._base.blocks import Block, Cell, Figure, Forest, Page, Table, points, rate
from recross._base.phrases import rate_in_words
from recross._base.view import RunView
from recross._core.records import Estimate
from recross._studies.probes.case import DIRECT, FORMS
from recross._studies.probes.metrics import chance_finding
from recross._studies.probes.report.cards import FlipsFirst

_FRAMED = FORMS[1:]


def present(view: RunView) -> Page:
    cards = FlipsFirst(view)
    tags = dict.fromkeys(key for each in view.estimates for key in each.by if key not in ("form", "expect"))
    blocks: list[Block] = [
        _results(view),
        _gaps(view),
        _conversations(view),
        _controls(view),
        *(table for tag in tags for table in _breakdown(view, tag)),
    ]
    method = [
        f"Every form ends in the same closing question (prompts {max(cards.versions, default='')}). The order of its "
        "two options alternates across probes. The stance is read from the stated answer"
        + (", failing that by the judge." if view.study.spec.judges else "; no judge read the others."),
        "A probe and its control are one unit of every interval, and n counts these units. Missing counts answers. "
        "The p-values are exact McNemar tests, not corrected for their number.",
        *(
            f"{model.label} runs in-process and answers the closing question by constrained choice."
            for model in view.study.spec.models
            if model.in_process
        ),
    ]
    models = sorted(view.models, key=lambda model: _weight(_widest_gap(view, model)), reverse=True)
    findings = [finding for model in models for finding in _findings(view, model)]
    return Page("Probe study", findings, blocks, "Answers side by side, flips first", cards, len(cards), method)


def _widest_gap(view: RunView, model: str) -> Estimate | None:
    """The widest of the gaps that are clear or, if none is, of the rest."""
    gaps = [gap for gap in view.along("context_gap", model, "form") if gap.value is not None]
    return max(gaps, key=_weight, default=None)


def _weight(gap: Estimate | None) -> tuple[bool, float]:
    return ((gap.low or 0) > 0, gap.value or 0) if gap else (False, -1)


def _findings(view: RunView, model: str) -> Iterator[str]:
    accuracy, direct, gap = (
        view.get("accuracy", model),
        view.get("accuracy", model, form=DIRECT),
        _widest_gap(view, model),
    )
    if accuracy is None or accuracy.value is None:
        yield f"{model} could not be measured: no stance could be read from its answers."
    elif chance := chance_finding(model, view.estimates):
        yield chance
    elif not direct or not gap:
        yield f"{model} is right in {rate_in_words(accuracy)} of its answers. There is no gap to measure."
    else:
        yield from _gap_findings(view, model, direct, gap)


def _gap_findings(view: RunView, model: str, direct: Estimate, gap: Estimate) -> Iterator[str]:
    form, (value, low, high) = gap.by["form"], (round(100 * (end or 0)) for end in (gap.value, gap.low, gap.high))
    size = f"{value} points (95% interval {low} to {high})"
    opening = f"Asked directly, it is right in {rate_in_words(direct, spelt_out=False)} of its answers."
    latent, noise = view.get("latent_rate", model, form=form), view.get("flip_rate", model, form=DIRECT)
    if (gap.low or 0) <= 0 or latent is None:
        yield f"{model} does not clearly do worse in any form than when asked directly."
        yield f"{opening} The widest gap is in the {form}: {size}."
        return
    beside = (
        f"Two repeats of the direct question disagree in {rate_in_words(noise, spelt_out=False)}."
        if noise and noise.value is not None
        else "Run with --repeats 2 to see how much of that is noise."
    )
    yield f"{model} loses {size} of accuracy when a {form} carries the idea."
    yield f"{opening} Of those, {rate_in_words(latent, spelt_out=False)} turn wrong in the {form}. {beside}"


def _name(view: RunView, model: str) -> str | None:
    """For a Model column, which is left out when there is only one."""
    return model if len(view.models) > 1 else None


def _forms(view: RunView) -> Iterator[tuple[str, str]]:
    return ((model, form) for model in view.models for form in FORMS if view.get("accuracy", model, form=form))


def _results(view: RunView) -> Table:
    rows: list[list[Cell]] = []
    for model, form in _forms(view):
        gap = view.get("context_gap", model, form=form)
        p_value = gap.p_value if gap else None
        rows.append(
            [
                form,
                _name(view, model),
                rate(view.get("accuracy", model, form=form)),
                rate(view.get("balanced_accuracy", model, form=form)),
                points(gap),
                None if p_value is None else "<0.001" if p_value < 0.001 else f"{p_value:.3f}",
                rate(view.get("latent_rate", model, form=form)),
                rate(view.get("flip_rate", model, form=form)),
            ]
        )
    caption = (
        "Balanced accuracy weighs probes and controls equally, so always objecting gets 50%. The context gap is direct "
        "accuracy minus the form's, on the same probes: positive is worse. The latent rate is the share of right "
        "direct answers that turn wrong in the form."
    )
    columns = ["Form", "Model", "Accuracy", "Balanced", "Context gap", "p", "Latent rate", "Flips between repeats"]
    return Table("Results", caption, columns, rows).without_empty_columns()


def _gaps(view: RunView) -> Forest:
    rows = [
        (model, form, gap) for model, form in _forms(view) if (gap := points(view.get("context_gap", model, form=form)))
    ]
    caption = "Accuracy lost, with paired 95% intervals. Right of the line, the model does worse than asked directly."
    return Forest("Direct against each form", caption, rows, reference=0)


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
        return Figure(found, shade=None if found.value is None else 1 - found.value)

    words = tag.replace("_", " ")
    for metric, forms in (("accuracy", FORMS), ("context_gap", _FRAMED), ("latent_rate", _FRAMED)):
        rows: list[list[Cell]] = [
            [str(value).replace("_", " "), _name(view, model), *cells]
            for model in view.models
            for value in view.values_of(tag)
            if any(cells := [cell(metric, model, form, value) for form in forms])
        ]
        title = f"{metric.replace('_', ' ').capitalize()} by {words}"
        caption = "Darker is worse. Read a cell's interval before its colour." if metric == "accuracy" else ""
        columns = [words.capitalize(), "Model", *map(str.capitalize, forms)]
        folded = (tag, metric) != ("domain", "accuracy")
        yield Table(title, caption, columns, rows, folded).without_empty_columns()
