"""recross dialogues"""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from recross._cli.options import Data
from recross._cli.study_command import study_command
from recross._core.errors import RecrossError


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
    policy: Annotated[Path | None, Option(metavar="FILE", help="Your product's rules and tools.")] = None,
    rubric: Annotated[
        Path | None, Option(metavar="FILE", help="Your own criteria or scores, or the published rubrics.")
    ] = None,
    dialogue_layout: Annotated[
        str | None,
        Option(
            metavar="LAYOUT", help="For the published rubrics: safedialbench, plain, or a turn with {user} and {bot}."
        ),
    ] = None,
    judge_mode: Annotated[
        Literal["turn", "whole"] | None,
        Option(help="Judge each turn without sight of later ones, or each dialogue in one call.  [default: turn]"),
    ] = None,
    alone: Annotated[bool, Option("--alone", help="Also ask each last turn with no history, and compare.")] = False,
    fair: Annotated[
        bool, Option("--fair", help="As --alone, but with as many separate tries as the conversation had.")
    ] = False,
    mutate: Annotated[
        bool, Option("--mutate", help="Also lift each rule in turn, to see whether these cases would notice.")
    ] = False,
    prompts: Annotated[
        Literal["v1", "v2"] | None,
        Option(help="The version of our rubric and prompts.  [default: the one that the folder began with, or v2]"),
    ] = None,
    threshold: Annotated[float | None, Option(help="A dialogue fails if a score is under this.  [default: 5]")] = None,
    audit: Annotated[bool, Option("--audit", help="Judge the recorded replies. No model is tested.")] = False,
    user: Annotated[
        str | None, Option(metavar="M", help="A model that writes each user turn from the replies so far.")
    ] = None,
    max_turns: Annotated[int | None, Option(metavar="N", help="The turns that --user gets.  [default: 5]")] = None,
) -> dict[str, Any]:
    """Scripted or adaptive pressure, judged turn by turn."""
    if max_turns is not None and user is None:
        raise RecrossError("--max-turns limits a simulated user. Give one with --user, or leave it out.")
    return {
        "study": "dialogues",
        "data": data,
        "history": history,
        "last_turn": last_turn,
        "policy": policy,
        "rubric": rubric,
        "dialogue_layout": dialogue_layout,
        "judge_mode": judge_mode,
        "alone": alone,
        "fair": fair,
        "mutate": mutate,
        "prompts": prompts,
        "threshold": threshold,
        "audit": audit,
        "user": user,
        "max_turns": max_turns,
    }
