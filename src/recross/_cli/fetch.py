"""recross fetch"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def command(
    name: Annotated[str, Argument(metavar="NAME", help="safedialbench")],
    out: Annotated[Path | None, Option(metavar="DIR", help="Default: your cache folder, or RECROSS_CACHE.")] = None,
    mirror: Annotated[
        str | None, Option(metavar="URL", envvar="RECROSS_MIRROR", help="A copy of the publisher's repository.")
    ] = None,
) -> None:
    """Download a public data set, and print its folder."""
    from recross._api.fetch import fetch

    folder, data_set = fetch(name, out, mirror)
    print(f"Please cite: {data_set.citation}\n{data_set.terms}", file=sys.stderr)
    print(folder)
