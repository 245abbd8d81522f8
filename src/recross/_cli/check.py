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
    show: Annotated[str | None, Option(metavar="ID", help="Show this dialogue, with its texts in full.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show what would be read from some data. Calls no model."""
    from recross._api.check import check
    from recross._conversation.shown import in_lines

    found = check(data, kind, dict(pairs("--column", column)), skip_bad_records=skip_bad_records, show=show)
    if as_json:
        print(printable(json.dumps(found, ensure_ascii=False, indent=1)))
        return
    counts = [
        f"{count:,} {name.replace('_', ' ')}" for name, count in found.items() if isinstance(count, int) and count
    ]
    print(f"Read as {found['kind']}: {', '.join(counts)}.")
    for tag, values in found["tags"].items():
        print(printable(f"  {tag}: {', '.join(f'{value[:40]} ({count:,})' for value, count in values.items())}"))
    conversation = found.get("conversation")
    if conversation:
        print(printable(f"\nDialogue {conversation['id']} ({conversation['where']}), as it was understood:"))
        for line in in_lines(conversation, whole=show is not None):
            print(printable(line))
        if show is None:
            print("--show ID shows any dialogue in full.")
