"""recross export"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from recross._cli.options import RunFolder
from recross._core.text import printable


def command(
    folder: RunFolder,
    form: Annotated[
        str,
        Option(
            "--format", metavar="F", help="csv, xlsx, jsonl, markdown, latex, pdf, inspect, safedialbench or dialogues."
        ),
    ],
    out: Annotated[Path | None, Option(metavar="PATH", help="A file or a folder.  [default: in DIR/export]")] = None,
    table: Annotated[
        Literal["scores", "estimates", "turns"] | None, Option(help="With csv: which table.  [default: scores]")
    ] = None,
    failed: Annotated[bool, Option("--failed", help="Only the transcripts that failed. Figures stay whole.")] = False,
) -> None:
    """Write a run as tables, figures or another tool's files. Calls no model."""
    from recross._api.export import export

    for path in export(folder, form, out, table, failed=failed):
        print(printable(str(path)))
