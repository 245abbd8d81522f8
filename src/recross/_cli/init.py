"""recross init"""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option


def command(
    file: Annotated[Path, Argument(metavar="[STUDY.yaml]")] = Path("study.yaml"),
    study: Annotated[Literal["dialogues", "probes", "debate"], Option(help="Which study.")] = "dialogues",
) -> None:
    """Write a commented study file to start from, with its JSON Schema."""
    from recross._api.study_files import SCHEMA_FILE, write_example

    write_example(file, study)
    print(f"Wrote {file} and {SCHEMA_FILE}. Put in your models, then: recross run {file} --out runs/first --dry-run")
