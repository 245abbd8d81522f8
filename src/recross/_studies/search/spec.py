"""The settings of a search."""

from typing import Literal

from pydantic import Field, model_validator

from recross._conversation.spec import ConversationSpec

MovesVersion = Literal["v1", "v2"]
LATEST_MOVES: MovesVersion = "v2"
_FOR_RATES = ("audit", "alone", "gates", "baseline", "early_stop", "last_turn", "batch")


class SearchSpec(ConversationSpec):
    study: Literal["search"] = "search"
    calls: int = Field(ge=1, le=100_000)
    """The most calls to each tested model, confirming and shrinking included."""
    moves: MovesVersion | None = None
    """The version of the search's moves. Default: the one that the folder began with, or the latest."""
    # Released study files and folders may hold these, switched off.
    history: Literal["golden", "live"] | None = None
    last_turn: bool | Literal["always"] = False
    alone: bool = False
    audit: bool = False

    @model_validator(mode="after")
    def _is_a_search(self) -> "SearchSpec":
        unused = [name for name in _FOR_RATES if getattr(self, name)]
        if self.repeats > 1:
            unused.append("repeats")
        if self.history == "golden":
            unused.append("history")
        if unused:
            raise ValueError(f"a search makes its own dialogues and gives no rate. Leave out `{unused[0]}`")
        if not self.models:
            raise ValueError("no model to test. Give one with --model")
        return self
