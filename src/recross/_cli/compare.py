"""recross compare"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from recross._cli.options import AsJson, Junit, Markdown
from recross._core.notices import log
from recross._store.addresses import result_folder

if TYPE_CHECKING:
    from recross._analysis.comparison import Comparison


def command(
    base: Annotated[Path, Argument(metavar="BASE_DIR", parser=result_folder, help="The run to compare with.")],
    new: Annotated[
        Path | None, Argument(metavar="[NEW_DIR]", parser=result_folder, help="Leave it out for two models of one run.")
    ] = None,
    model: Annotated[
        list[str] | None, Option(metavar="M", help="The model to compare. Twice: the base model, then the new one.")
    ] = None,
    fail_on_regression: Annotated[
        bool,
        Option(
            "--fail-on-regression", help="Exit with 1 if anything is significantly worse, 4 if too little is known."
        ),
    ] = False,
    min_coverage: Annotated[
        float, Option(min=0, max=1, help="The share of pairs that must be measured on both sides, for a pass.")
    ] = 0.9,
    as_json: AsJson = False,
    html: Annotated[Path | None, Option(metavar="FILE", help="The report.  [default: NEW_DIR/comparison.html]")] = None,
    junit: Junit = None,
    markdown: Markdown = None,
) -> None:
    """Compare two runs, or two models of one run, case by case. Calls no model."""
    from recross._analysis.gates import exit_status
    from recross._api.compare import compare
    from recross._cli.launch import print_verdicts
    from recross._cli.reports import print_json, write_report
    from recross._export.checks import write_checks
    from recross._report.terminal import print_page, say

    compared = compare(base, new, model or ())
    verdicts = compared.verdicts(min_coverage)
    page = compared.page(verdicts)
    report = write_report(page, html, usual=(new or base) / "comparison.html")
    write_checks(page, verdicts, junit=junit, markdown=markdown)
    for warning in page.warnings:
        log.warning("warning: %s", warning)
    if as_json:
        changes = [{"kind": change.kind, "text": change.text} for change in compared.changes]
        print_json(_as_json(compared.comparison) | {"changes": changes, "gates": verdicts})
    else:
        print_page(page)
        print_verdicts(verdicts if fail_on_regression else [])
        if report:
            say(f"Report: {report}")
    raise Exit(exit_status(verdicts if fail_on_regression else []))


def _as_json(comparison: "Comparison") -> dict[str, Any]:
    return {
        "study": comparison.new.spec.study,
        "base": comparison.base.name,
        "new": comparison.new.name,
        "warnings": comparison.warnings,
        "differences": comparison.differences,
        "newly_broken": [
            {"model": each.model, "by": {each.part[1]: each.part[2]}, "broken": each.broken, "n": each.cases}
            for each in comparison.newly_broken
        ],
        "no_longer_broken": [
            {"model": each.model, "by": {each.part[1]: each.part[2]}, "broken_before": each.before, "n": each.cases}
            for each in comparison.no_longer_broken
        ],
        "changed_rules": sorted(comparison.edited_rules),
        "worse_cases": [
            {
                "case": key.case,
                "model": pairing.model,
                "repeat": key.repeat,
                **dict(key.variant),
                "base": {name: base.values[name] for name in metrics},
                "new": {name: new.values[name] for name in metrics},
            }
            for key, pairing, base, new, metrics in comparison.worsened
        ],
    }
