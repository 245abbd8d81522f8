"""recross run"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from recross._cli.study_command import study_command


@study_command
def command(file: Annotated[Path, Argument(metavar="STUDY.yaml", help="A study file.")]) -> dict[str, Any]:
    """Run the study in a file. Options override the file."""
    return {"file": file}
