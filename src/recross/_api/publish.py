"""The files beside the journal. All can be made again from it."""

from pathlib import Path
from typing import Any

import msgspec

from recross._api.results import Results
from recross._report.calls import total_cost
from recross._report.html import render_html
from recross._store.files import replacing, write_text

SUMMARY_FORMAT = 1


def publish(folder: Path) -> Results:
    results = Results(folder)
    encoder = msgspec.json.Encoder()
    with replacing(folder / "scores.jsonl") as stream:
        stream.writelines(encoder.encode(row) + b"\n" for row in results.scores())
    write_summary(folder, _summary(results))
    write_text(results.report, render_html(results._page))
    return results


def write_summary(folder: Path, summary: dict[str, Any]) -> None:
    with replacing(folder / "summary.json") as stream:
        stream.write(msgspec.json.format(msgspec.json.encode({"format": SUMMARY_FORMAT, **summary}), indent=1) + b"\n")


def _summary(results: Results) -> dict[str, Any]:
    ending = results._run.ending
    return {
        "study": results.study,
        "calls": results.calls,
        "complete": results.complete,
        "cost": total_cost(ending.tallies),
        "usage": ending.tallies,
        "warnings": [*results.warnings, *ending.notices],
        "gates": results._verdicts,
        "ranking": results._ranking,
        "early_stop": ending.facts.get("early_stop"),
        "estimates": results.estimates,
    }
