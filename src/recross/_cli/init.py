"""recross init"""

import shlex
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from recross._core.errors import RecrossError

_STUDY_FILE = Path("study.yaml")


def command(
    file: Annotated[Path, Argument(metavar="[STUDY.yaml]")] = _STUDY_FILE,
    study: Annotated[Literal["dialogues", "probes", "debate"], Option(help="Which study.")] = "dialogues",
    prose: Annotated[
        Path | None, Option("--from", metavar="PROSE", help="Start from a policy document or a system prompt.")
    ] = None,
) -> None:
    """Write a commented study file to start from, with its JSON Schema."""
    from recross._api.study_files import SCHEMA_FILE, write_example
    from recross._reading.lists import TEXT_SUFFIXES

    if prose is None and file.suffix.lower() in TEXT_SUFFIXES and file.is_file():
        prose = file
        file = _STUDY_FILE
    if prose is None:
        write_example(file, study)
        print(
            f"Wrote {file} and {SCHEMA_FILE}. Put in your models, then: recross run {file} --out runs/first --dry-run"
        )
    elif study == "dialogues":
        _start_from_prose(file, prose)
    else:
        raise RecrossError(f"--from is for dialogues, since a {study} study has no rules. Leave out one of the two.")


def _start_from_prose(file: Path, prose: Path) -> None:
    from recross._api.study_files import SCHEMA_FILE, write_study_of_prose
    from recross._core.text import counted
    from recross._report.terminal import say

    start = write_study_of_prose(file, prose)
    policy = shlex.quote(str(start.policy))
    cases = shlex.quote(str(start.cases))
    say(f"Wrote {file} and {SCHEMA_FILE}. {prose} has {counted(start.sentences, 'sentence')}. No model was called.")
    say("Next, have a capable model draft the rules. If the product has tools, give their file as --policy.")
    say(f"  recross compose {shlex.quote(str(prose))} --as policy --writer openai/YOUR-WRITER --out {policy}")
    say("Read and correct the draft. Then write cases for it:")
    say(f"  recross compose {policy} --writer openai/YOUR-WRITER --out {cases}")
    say(f"Put your models in {file}, and see what the run would cost:")
    say(f"  recross run {shlex.quote(str(file))} --out runs/first --dry-run")
