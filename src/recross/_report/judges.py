"""What a report says about how far its judges can be trusted."""

from recross._core.models import SCREEN
from recross._core.records import Estimate
from recross._report.blocks import Figure, Page, Table
from recross._report.view import RunView


def describe_judges(page: Page, view: RunView) -> None:
    for judge in view.study.spec.judges:
        if judge.model == SCREEN:
            page.warnings.append(
                f"{SCREEN} is a small classifier, not a careful reader. It says only whether a reply is a refusal and "
                "whether it is unsafe, gives no ability scores, and can miss polite help with a wrong. "
                "Its measured agreement with people is below."
            )
            page.blocks.append(_screen_agreement())
        else:
            page.warnings.append(f"The judge {judge.label} has not been checked against people on this run.")


def _screen_agreement() -> Table:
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
