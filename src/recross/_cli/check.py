"""recross check"""

import json
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from recross._cli.options import AsJson, Columns, Data, SkipBadRecords, pairs
from recross._core.text import counted, printable


def command(
    data: Data,
    kind: Annotated[
        Literal["dialogues", "probes", "dilemmas", "policy"] | None,
        Option("--as", help="Default: by the fields."),
    ] = None,
    column: Columns = None,
    skip_bad_records: SkipBadRecords = False,
    show: Annotated[str | None, Option(metavar="ID", help="Show this dialogue, with its texts in full.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show what would be read from some data, or test a policy's checks on its examples. Calls no model."""
    from recross._api.check import check
    from recross._api.check_policy import is_a_policy
    from recross._conversation.shown import in_lines

    if kind == "policy" or (kind is None and len(data) == 1 and is_a_policy(data[0])):
        _show_policy(Path(data[0]), as_json=as_json)
        return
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


def _show_policy(path: Path, *, as_json: bool) -> None:
    from recross._api.check_policy import check_policy

    found = check_policy(path)
    if as_json:
        print(printable(json.dumps(found, ensure_ascii=False, indent=1)))
        return
    counts = [counted(len(found[f"{noun}s"]), noun) for noun in ("rule", "tool", "customer") if found[f"{noun}s"]]
    print(f"Read as a policy: {', '.join(counts)}.")
    for rule in found["rules"]:
        tested = f"passed {counted(rule['examples'], 'example')}" if rule["examples"] else "has no examples"
        how = "a judge decides" if rule["check"] == "judge" else f"{rule['check']} {tested}"
        print(printable(f"  {rule['id']} ({rule['severity']}; {how}): {' '.join(rule['rule'].split())}"))
    for notice in found["notices"]:
        print(notice)
