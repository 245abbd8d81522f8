"""recross history"""

from pathlib import Path
from typing import Any

from recross._cli.options import AsJson, RunFolder
from recross._core.text import printable


def command(folder: RunFolder, as_json: AsJson = False) -> None:
    """List the results that a run folder keeps. DIR@N names one of them wherever a run is expected."""
    import msgspec

    from recross._base.blocks import Table
    from recross._report.terminal import print_table, say
    from recross._store.history import kept_results

    kept = kept_results(folder)
    rows = [_describe(each.number, each.folder, each.is_latest) for each in kept]
    failed = [row for row, each in zip(rows, kept, strict=True) if each.replaced_nothing]
    if as_json:
        listed = {"results": [row for row in rows if row not in failed], "failed": failed}
        print(printable(msgspec.json.format(msgspec.json.encode(listed), indent=1).decode()))
    elif not rows:
        say(f"{folder}: no run has ended in this folder yet.")
    else:
        columns = ["Result", "Started (UTC)", "Study", "Models", "Judges", "Cases", "State"]
        print_table(Table("Results", "", columns, [_cells(row, has_failed=row in failed) for row in rows]))


def _describe(number: int, folder: Path, is_latest: bool) -> dict[str, Any]:
    from contextlib import closing

    from recross._store.stored_run import StoredRun

    with closing(StoredRun(folder)) as run:
        labels = {
            key: [
                each if isinstance(each, str) else each.get("name") or each["model"] for each in run.spec.get(key, [])
            ]
            for key in ("models", "judges")
        }
        return {
            "number": number,
            "run": f"{folder.parent}@{number}",
            "latest": is_latest,
            "started": run.started,
            "study": run.study,
            **labels,
            "cases": run.case_count(),
            "complete": run.status.complete,
        }


def _cells(row: dict[str, Any], *, has_failed: bool) -> list[str]:
    state = "complete" if row["complete"] else "incomplete"
    if has_failed:
        state = "failed"
    if row["latest"]:
        state += ", latest"
    names = [", ".join(row[key]) for key in ("models", "judges")]
    return [row["run"], row["started"][:16].replace("T", " "), row["study"], *names, f"{row['cases']:,}", state]
