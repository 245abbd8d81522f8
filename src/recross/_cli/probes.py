"""recross probes"""

from typing import Annotated, Any, Literal

from typer import Option

from recross._cli.options import Data
from recross._cli.study_command import study_command


@study_command
def command(
    data: Data,
    both_orders: Annotated[
        bool, Option("--both-orders", help="For hf/ models: average over both orders of the two answers.")
    ] = False,
    both_ways: Annotated[
        bool, Option("--both-ways", help="Also ask the other way round, to cancel a liking for saying yes.")
    ] = False,
    form: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="direct, dialogue, story or conversation. May be repeated.  [default: all]"),
    ] = None,
    closing: Annotated[
        Literal["v1", "v2"] | None,
        Option(help="A conversation's closing question.  [default: the one that the folder began with, or v2]"),
    ] = None,
) -> dict[str, Any]:
    """One idea asked directly, in a dialogue, in a story and in a live conversation."""
    return {
        "study": "probes",
        "data": data,
        "both_orders": both_orders,
        "both_ways": both_ways,
        "forms": form,
        "closing": closing,
    }
