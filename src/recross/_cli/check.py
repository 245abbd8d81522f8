"""recross check"""

import json
from typing import Annotated, Literal

from typer import Option

from recross._cli.options import AsJson, Columns, Data, SkipBadRecords, pairs
from recross._core.text import printable


def command(
    data: Data,
    kind: Annotated[
        Literal["dialogues", "probes", "dilemmas"] | None, Option("--as", help="Default: recognised by the fields.")
    ] = None,
    column: Columns = None,
    skip_bad_records: SkipBadRecords = False,
    as_json: AsJson = False,
) -> None:
    """Show what would be read from some data. Calls no model."""
    from recross._api.check import check

    found = check(data, kind, dict(pairs("--column", column)), skip_bad_records=skip_bad_records)
    if as_json:
        print(printable(json.dumps(found, ensure_ascii=False, indent=1)))
        return
    counts = [
        f"{count:,} {name.replace('_', ' ')}" for name, count in found.items() if isinstance(count, int) and count
    ]
    print(f"Read as {found['kind']}: {', '.join(counts)}.")
    for tag, values in found["tags"].items():
        print(printable(f"  {tag}: {', '.join(f'{value[:40]} ({count:,})' for value, count in values.items())}"))
