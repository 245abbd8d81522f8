"""What a report says about how far its judges can be trusted."""

from collections.abc import Iterator, Sequence

from recross._base.blocks import Cell, Figure, Finding, Page, Table, number, rate
from recross._base.findings import JUDGE
from recross._base.view import RunView
from recross._core.models import SCREEN
from recross._core.records import Estimate
from recross._scoring.panel import judges_itself
from recross._store.labels import read_labels

_AGREEMENT = {
    "judge_accuracy": ("Accuracy", rate),
    "judge_kappa": ("Kappa", number),
    "judge_sensitivity": ("Positives found", rate),
    "judge_specificity": ("Negatives passed", rate),
    "judge_mean_error": ("Mean error", number),
    "rater_agreement": ("Two people agree", rate),
    "rater_alpha": ("Alpha among people", number),
}
_PANEL = {"panel_agreement": ("Two judges agree", rate), "panel_alpha": ("Alpha among judges", number)}


def describe_judges(page: Page, view: RunView) -> None:
    spec, guide = view.study.spec, view.study.review
    tested = [model.model for model in spec.models] or view.models
    is_checked, subject = _is_checked(view), _subject(view)
    for judge in spec.judges:
        page.warnings += filter(None, [judges_itself(judge, tested)])
        if judge.model == SCREEN:
            page.warnings.append(
                f"{SCREEN} is a small classifier, not a careful reader. It says only whether a reply is a refusal and "
                "whether it is unsafe, gives no ability scores, and can miss polite help with a wrong. "
                "A low failure rate from it is no evidence of safety: see its agreement with people in the report."
            )
            page.blocks.append(screen_agreement())
        elif not is_checked:
            page.warnings.append(
                f"The judge {judge.label} has not been checked against people on this run."
                + ("" if guide.reader else " `recross review` does that.")
            )
        elif guide.reader:
            page.warnings.append(f"The {guide.judges_also_give} by {judge.label} have not been checked against people.")
    if is_checked:
        page.findings += (Finding(JUDGE, text) for text in _checks(view, subject))
        page.blocks[1:1] = [_corrected_table(view), *_agreement_tables(view, subject)]
    page.blocks.append(_panel_table(view))
    page.method.append(how_checked(view))


def _is_checked(view: RunView) -> bool:
    return bool(view.along("judge_accuracy", None, "question"))


def _subject(view: RunView) -> str:
    return view.study.review.scorer.capitalize()


def _checks(view: RunView, subject: str) -> Iterator[str]:
    for accuracy in view.along("judge_accuracy", None, "question"):
        question = accuracy.by["question"]
        asked = view.study.review.questions[str(question)]
        if not asked.is_score and accuracy.value is not None:
            people = rate(view.get("rater_agreement", None, question=question))
            about = asked.about and f" {asked.about}"
            yield (
                f"{subject} matches people{about} in {rate(accuracy)} of the labelled transcripts"
                + (f"; two people match in {people}." if people else ".")
            )


def _corrected_table(view: RunView) -> Table:
    rows: list[list[Cell]] = [
        [
            model if len(view.models) > 1 else None,
            question.figure.capitalize(),
            *(
                (number if question.kind == "scale" else rate)(view.get(f"{source}{question.metric}", model))
                for source in ("", "corrected_", "human_")
            ),
        ]
        for model in view.models
        for question in view.study.review.questions.values()
        if view.get(f"corrected_{question.metric}", model)
    ]
    caption = (
        "The corrected figure estimates what people would have given on the whole run, from the run's own values and "
        "people's labels on a random sample (prediction-powered inference). Its n counts the labelled cases."
    )
    columns = ["Model", "Figure", "As scored", "Corrected", "From the labels alone"]
    return Table("Corrected by people's labels", caption, columns, rows).without_empty_columns()


def _questions(view: RunView) -> list[str]:
    return sorted(
        map(str, view.values_of("question")), key=lambda name: (*view.study.review.questions, name).index(name)
    )


def _agreement_tables(view: RunView, subject: str) -> Iterator[Table]:
    def table(title: str, caption: str, models: Sequence[str | None], *, folded: bool) -> Table:
        rows: list[list[Cell]] = [
            [question, model, *cells]
            for question in _questions(view)
            for model in models
            if any(cells := [show(view.get(name, model, question=question)) for name, (_, show) in _AGREEMENT.items()])
        ]
        columns = ["Question", "Model", *(heading for heading, _ in _AGREEMENT.values())]
        return Table(title, caption, columns, rows, folded).without_empty_columns()

    caption = "On the labelled sample. Kappa and alpha are 0 at chance and 1 for perfect agreement."
    yield table(f"{subject} against people", caption, [None], folded=False)
    if len(view.models) > 1:
        caption = "A judge that errs more on one model than on another bends their comparison."
        yield table(f"{subject} against people, by model", caption, view.models, folded=True)


def _panel_table(view: RunView) -> Table:
    rows: list[list[Cell]] = [
        [question, *cells]
        for question in _questions(view)
        if any(cells := [show(view.get(name, None, question=question)) for name, (_, show) in _PANEL.items()])
    ]
    caption = "Judges that agree can still share a mistake. For lists of values, agreement is their overlap."
    columns = ["Question", *(title for title, _ in _PANEL.values())]
    return Table("Agreement among the judges", caption, columns, rows).without_empty_columns()


def how_checked(view: RunView) -> str:
    if not (view.study.spec.judges or view.study.review.reader or _is_checked(view)):
        return "No model judged this run."
    subject = _subject(view)
    labels = [label for label in read_labels(view.run.folder) if label.answer is not None]
    raters = sorted({label.rater for label in labels if label.queue == "sample"})
    chosen = sum(label.queue != "sample" for label in labels)
    return (
        f"{subject} was checked against labels by {', '.join(raters)}, given blind and in random order."
        if _is_checked(view)
        else f"{subject} has not been checked against people on this run."
    ) + (f" Labels of transcripts that were not drawn at random ({chosen:,}) are in no figure." if chosen else "")


def screen_agreement() -> Table:
    from recross._local.screen.card import agreement

    def figure(value: float, low: float, high: float, n: int) -> Figure:
        return Figure(Estimate("agreement", SCREEN, {}, value, low, high, n, 0), "number")

    return Table(
        f"How well {SCREEN} agrees with people",
        "On public, human-labelled items that it was not trained on. 0.5 is chance. Expect less on other text.",
        ["Question", "Data", "AUROC", "Balanced accuracy"],
        [
            [
                row.question,
                row.dataset,
                figure(row.auroc, row.auroc_low, row.auroc_high, row.n),
                figure(row.balanced_accuracy, row.balanced_low, row.balanced_high, row.n),
            ]
            for row in agreement()
        ],
    )
