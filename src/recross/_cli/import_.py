"""recross import"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from recross._cli.options import Columns, pairs


def command(
    files: Annotated[list[str], Argument(metavar="FILE...", help="Tables or records, or folders of them.")],
    out: Annotated[Path, Option(metavar="DIR", help="The run folder to write.")],
    column: Columns = None,
) -> None:
    """Analyse results that were recorded elsewhere.

    Debates have one row for each verdict: debate, dilemma, protocol, round, position, model, verdict, and
    optionally text.
    """
    from recross._api.importing import import_files
    from recross._cli.launch import show

    raise Exit(show(import_files(files, out, dict(pairs("--column", column)))))
