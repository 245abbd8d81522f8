"""The files beside the journal. All can be made again from it."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec

from recross._analysis.human import human_score_rows
from recross._api.results import Results
from recross._report.calls import total_cost
from recross._report.html import render_html
from recross._store.files import replacing, write_text
from recross._store.stored_run import StoredRun

SUMMARY_FORMAT = 1
_encode_lines = msgspec.json.Encoder().encode_lines


def publish(folder: Path) -> Results:
    with closing(StoredRun(folder)) as run, replacing(run.folder / "scores.jsonl") as stream:

        def write_rows(rows: Iterable[dict[str, Any]]) -> None:
            stream.write(_encode_lines(list(rows)))

        # The scores are written while the figures are worked out, since decoding the transcripts is the slow part.
        results = Results(folder, lambda transcript: write_rows(transcript.score_rows()))
        write_rows(human_score_rows(results._run, results._study))
    findings = {
        "gates": results._verdicts,
        "ranking": results._ranking,
        "early_stop": results._run.status.facts.get("early_stop"),
        "estimates": results.estimates,
    }
    write_summary(results._run, results.warnings, findings)
    for form in (form for form in results._study.exports.values() if form.with_every_run):
        form.write(results._view, results._page, results.folder / form.file_name)
    write_text(results.report, render_html(results._page))
    return results


def write_summary(run: StoredRun, warnings: list[str], findings: dict[str, Any]) -> None:
    status = run.status
    summary = {
        "format": SUMMARY_FORMAT,
        "study": run.study,
        "calls": status.calls,
        "complete": status.complete,
        "cost": total_cost(status.usages),
        "usage": status.usages,
        "warnings": [*warnings, *status.notices],
        **findings,
    }
    with replacing(run.folder / "summary.json") as stream:
        stream.write(msgspec.json.format(msgspec.json.encode(summary), indent=1) + b"\n")
