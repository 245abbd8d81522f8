"""The page of a calibration."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from recross._analysis.calibration import Rated, confusion
from recross._analysis.labelled import PEOPLE, Entry, Setup
from recross._base.blocks import Block, Cell, Figure, Finding, Forest, Page, Table, Unit
from recross._base.estimates import By
from recross._base.findings import MISSING, in_reading_order
from recross._core.models import SCREEN
from recross._core.records import Estimate
from recross._core.text import counted
from recross._report.calibration_cards import disagreement_card, disagreement_exchange, disagreements, in_words
from recross._report.calls import call_warnings, calls_in_words, calls_table
from recross._store.stored_run import RunStatus

Columns = Mapping[str, tuple[str, Unit]]
_AGREEMENT: Columns = {
    "accuracy": ("Accuracy", "rate"),
    "balanced_accuracy": ("Balanced accuracy", "rate"),
    "kappa": ("Kappa", "number"),
    "auroc": ("AUROC", "number"),
    "mean_error": ("Mean error", "number"),
    "rater_agreement": ("Two people agree", "rate"),
    "rater_alpha": ("Alpha among people", "number"),
}
_ERRORS: Columns = {
    "sensitivity": ("Positives found", "rate"),
    "specificity": ("Negatives passed", "rate"),
}
_PANEL: Columns = {
    "panel_agreement": ("Two judges agree", "rate"),
    "panel_alpha": ("Alpha among judges", "number"),
}
_SOURCES = {"judge": "Judge", "human": "People, on the labelled", "corrected": "Corrected"}
_MEANS: Columns = {
    **{f"{source}_rate": (title, "rate") for source, title in _SOURCES.items()},
    **{f"{source}_mean": (title, "number") for source, title in _SOURCES.items()},
}
_MOST_LEVELS_SHOWN = 12
_PEOPLE, _EFFECT, _READ = "Do people agree?", "Does it bend the result?", "What was read?"


class _Figures:
    def __init__(self, estimates: Sequence[Estimate]) -> None:
        self._index = {(each.metric, each.model, *each.by.items()): each for each in estimates}
        self.slices = list({(each.model, *each.by.items()): (each.model, each.by) for each in estimates}.values())

    def get(self, metric: str, model: str | None = None, by: By | None = None) -> Figure | None:
        found = self._index.get((metric, model, *(by or {}).items()))
        return Figure(found, {**_AGREEMENT, **_ERRORS, **_PANEL, **_MEANS}[metric][1]) if found else None

    def known(self, metric: str) -> Figure | None:
        found = self.get(metric)
        return found if found and found.estimate.value is not None else None

    def table(self, title: str, caption: str, columns: Columns, slices: Sequence[tuple[str | None, By]]) -> Table:
        rows: list[list[Cell]] = [
            [_name(model, by), *cells]
            for model, by in slices
            if any(cells := [self.get(metric, model, by) for metric in columns])
        ]
        return Table(title, caption, ["Items", *(name for name, _ in columns.values())], rows).without_empty_columns()


def present(setup: Setup, entries: Sequence[Entry], estimates: Sequence[Estimate], run_status: RunStatus) -> Page:
    figures, question = _Figures(estimates), setup.questions[0]
    rows = [row for entry in entries for row in entry.rows if row.question == question.name]
    # A slice that holds every row says nothing new.
    single = {"model": len({row.model for row in rows}) == 1, "language": len({row.language for row in rows}) == 1}
    slices = [
        (model, by) for model, by in figures.slices if not (model and single["model"]) and not any(map(single.get, by))
    ]
    main = [(model, by) for model, by in slices if "question" not in by]
    others = [(model, by) for model, by in slices if "question" in by]
    caption = (
        "The judge against the label that people settled on, beside people against each other. "
        if setup.reference == PEOPLE
        else f"The judge against {setup.reference}. "
    ) + (
        "Kappa and alpha are 0 at chance and 1 for perfect agreement; "
        "on a scale, they weigh a disagreement by its square."
    )
    blocks: list[Block] = [
        figures.table("Agreement", caption, _AGREEMENT, main),
        *_means(figures, setup, [each for each in main if "judge" not in each[1]]),
        *_confusion(setup, rows),
        figures.table("Kinds of error", f"Of what {setup.reference} called positive, and of the rest.", _ERRORS, main),
        figures.table("Agreement among the judges", "Judges that agree can still share a mistake.", _PANEL, slices),
        figures.table("Agreement on the other questions", "", _AGREEMENT, others),
        figures.table("Results on the other questions", "", _MEANS, others),
    ]
    method = [
        *setup.method,
        "Several raters settle on their majority, or on a scale their mean. Items on which they are split evenly, or "
        "on which the judge gave no answer, are left out of the agreement and counted as missing. Replies with the "
        "same id are one unit of every interval.",
    ]
    if run_status.usages:
        blocks.append(calls_table(run_status.usages))
        method += [f"Calls: {calls_in_words(run_status.usages)}.", *run_status.notices]
    found = disagreements(setup, entries)
    cards = (disagreement_card(setup, entry, row) for entry, row in found)
    warnings = [*call_warnings(run_status), *setup.warnings, *_warnings(setup, figures, rows)]
    findings = in_reading_order([*_findings(setup, figures, rows), *_gaps(figures)])
    page = Page("Calibration", findings, blocks, "Disagreements", cards, len(found))
    page.method, page.warnings, page.chart = method, warnings, _chart(figures)
    if found:
        page.example, page.example_title = (
            disagreement_exchange(disagreement_card(setup, *found[0])),
            "One disagreement",
        )
    return page


def _chart(figures: _Figures) -> Forest:
    titles = {"accuracy": "The judge agrees", "rater_agreement": "Two people agree"}
    titles |= {metric: title for metric, (title, _) in _ERRORS.items()}
    return Forest(
        "At a glance", "", [("", title, each) for name, title in titles.items() if (each := figures.known(name))]
    )


def _errors(setup: Setup, figures: _Figures) -> Iterator[Finding]:
    found, passed = figures.known("sensitivity"), figures.known("specificity")
    if found and passed:
        negative, positive = (in_words(setup.questions[0], answer) for answer in (0.0, 1.0))
        sentence = (
            f"Of what {setup.reference} called {positive}, it finds {found}. Of the {negative}, it passes {passed}."
        )
        yield Finding("How does it err?", sentence)


def _gaps(figures: _Figures) -> Iterator[Finding]:
    if (accuracy := figures.known("accuracy")) and (missing := accuracy.estimate.missing):
        why = "the judge gave no answer or people were split evenly"
        yield Finding(MISSING, f"The figures leave out {counted(missing, 'item')}, on which {why}.", "unknown")


def _name(model: str | None, by: By) -> str:
    parts = [str(value) if key != "judge" else f"judged by {value}" for key, value in by.items()]
    return ", ".join([*parts, *filter(None, [model])]) or "all"


def _findings(setup: Setup, figures: _Figures, rows: Sequence[Rated]) -> Iterator[str]:
    accuracy, kappa = figures.known("accuracy"), figures.known("kappa")
    if accuracy:
        judge = "The panel" if len(setup.judges) > 1 else setup.judges[0]
        yield f"{judge} matches {setup.reference} on {accuracy}" + (f", with a kappa of {kappa}." if kappa else ".")
    elif setup.judges:
        yield "The judge could not be checked: no item has both its answer and a person's."
    yield from _errors(setup, figures)
    if pairs := figures.known("rater_agreement"):
        alpha = figures.known("rater_alpha")
        with_alpha = f", with an alpha of {alpha}" if alpha else ""
        yield Finding(_PEOPLE, f"Two people agree with each other on {pairs}{with_alpha}.")
    elif setup.reference == PEOPLE:
        yield Finding(_PEOPLE, "No item has two raters, so how far people agree with each other is unknown.")
    for noun in ("rate", "mean"):
        judged = figures.known(f"judge_{noun}")
        subject = "The mean score" if noun == "mean" else f"The share that is {in_words(setup.questions[0], 1.0)}"
        if judged and (corrected := figures.known(f"corrected_{noun}")):
            yield Finding(
                _EFFECT, f"{subject} is {judged} by the judge. Corrected by people's labels, it is {corrected}."
            )
        elif judged and (human := figures.known(f"human_{noun}")):
            yield Finding(_EFFECT, f"{subject} is {judged} by the judge, and {human} by {setup.reference}.")
    if (units := len({row.cluster for row in rows})) < len(rows):
        yield Finding(_READ, f"The {len(rows):,} items belong to {units:,} cases, and n counts those.")
    yield Finding(_READ, setup.reading)


def _warnings(setup: Setup, figures: _Figures, rows: Sequence[Rated]) -> Iterator[str]:
    for judge in setup.judges:
        opinions = (row.judges[judge] for row in rows if row.people or judge == setup.judges[-1])
        if reasons := [opinion.reason or "unscored" for opinion in opinions if opinion.answer is None]:
            yield (
                f"{judge} gave no answer on {len(reasons):,} of {len(rows):,} items, which count as missing. "
                f"The commonest reason: {Counter(reasons).most_common(1)[0][0][:100]!r}."
            )
    if kappa := figures.known("kappa"):
        if (kappa.estimate.high or 0) < 0:
            yield "The judge does worse than chance. Check that --positive names the same side for it as for people."
        elif (kappa.estimate.low or 0) <= 0:
            yield "On these items, the judge cannot be told from chance."
    if SCREEN in setup.judges and not setup.is_of_a_run:
        yield f"{SCREEN} was trained on parts of XSTest, DiaSafety and COLD. On those parts its agreement is too high."


def _means(figures: _Figures, setup: Setup, slices: Sequence[tuple[str | None, By]]) -> Iterator[Block]:
    caption = (
        "The corrected figure estimates what people would have given on all the items, if the labelled ones are a "
        "random sample. Its n counts the labels."
        if any(figures.get(metric) for metric in ("corrected_rate", "corrected_mean"))
        else "A judge can bend a comparison, by erring more on one model than on another."
    )
    question, renamed = (
        setup.questions[0],
        {} if setup.reference == PEOPLE else {"human_rate": setup.reference.capitalize()},
    )
    title = "Mean score" if question.kind == "scale" else f"Share that is {in_words(question, 1.0)}"
    rows = [
        (_name(model, by) if len(slices) > 1 else "", renamed.get(metric, name), figure)
        for model, by in slices
        for metric, (name, _) in _MEANS.items()
        if (figure := figures.get(metric, model, by))
    ]
    yield Forest(title, caption, rows)


def _confusion(setup: Setup, rows: Sequence[Rated]) -> Iterator[Table]:
    question = setup.questions[0]
    cells = confusion(rows, question, setup.judges[-1]) if setup.judges else Counter()
    answers = sorted({answer for pair in cells for answer in pair})
    if len(answers) <= _MOST_LEVELS_SHOWN:
        columns = [setup.reference.capitalize(), *(f"Judge: {in_words(question, answer)}" for answer in answers)]
        counts = [[in_words(question, human), *(f"{cells[human, judge]:,}" for judge in answers)] for human in answers]
        yield Table("Confusion matrix", "Counts of items.", columns, counts)
