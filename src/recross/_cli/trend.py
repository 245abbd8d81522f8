"""recross trend"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from recross._cli.options import AsJson
from recross._core.notices import log
from recross._store.addresses import locate, result_folder


def command(
    runs: Annotated[
        list[Path],
        Argument(metavar="RUN...", parser=result_folder, help="Runs of one study, or one folder for all its results."),
    ],
    as_json: AsJson = False,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="The report.  [default: trend.html in the last run's folder]")
    ] = None,
) -> None:
    """Follow the headline figures and each rule over time, with what changed between the runs. Calls no model."""
    from recross._api.trend import trend
    from recross._cli.reports import print_json, write_report
    from recross._report.terminal import print_page, say

    found, page = trend(runs)
    report = write_report(page, html, usual=locate(found.steps[-1].run).home / "trend.html")
    for warning in page.warnings:
        log.warning("warning: %s", warning)
    if as_json:
        print_json({"warnings": page.warnings, "runs": found.steps})
    else:
        print_page(page)
        if report:
            say(f"Report: {report}")
