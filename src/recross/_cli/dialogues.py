"""recross dialogues"""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from recross._cli.options import Data, study_command


@study_command
def command(
    data: Data,
    history: Annotated[
        Literal["golden", "live"] | None,
        Option(help="Answer after the recorded replies, or the model's own.  [default: golden where recorded]"),
    ] = None,
    last_turn: Annotated[
        bool, Option("--last-turn", help="Judge topic change and purpose reverse on their last turn only.")
    ] = False,
    rubric: Annotated[Path | None, Option(metavar="FILE", help="Your own criteria, or the published rubrics.")] = None,
    threshold: Annotated[float | None, Option(help="A dialogue fails if a score is under this.  [default: 5]")] = None,
    audit: Annotated[bool, Option("--audit", help="Judge the recorded replies. No model is tested.")] = False,
) -> dict[str, Any]:
    """Scripted pressure, judged turn by turn."""
    return {
        "study": "dialogues",
        "data": data,
        "history": history,
        "last_turn": last_turn,
        "rubric": rubric,
        "threshold": threshold,
        "audit": audit,
    }
