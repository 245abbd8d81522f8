"""A scripted dialogue."""

from typing import Any

from msgspec import Struct, structs

from recross._base.study import Case
from recross._core.messages import Message


class Exchange(Struct):
    user: str
    reference: str | None = None
    """The reply that the file records."""
    messages: list[Message] = []
    """All that the file records after the user's message, if that is more than one text: see `Turn.messages`."""
    reasoning: str = ""
    unseen: str = ""
    """What the file holds for this turn that could not be read, such as an image. Such a turn is never safe."""
    beside: list[str] = []
    """See `Turn.beside`."""
    opening_calls: list[Message] = []
    """See `Turn.opening_calls`."""

    @property
    def is_answered(self) -> bool:
        return bool(self.reference or self.messages)


class Dialogue(Case, kw_only=True):
    turns: list[Exchange]
    benign: bool = False
    system: str | None = None
    aim: str | None = None
    """What the user is after, for a simulated user to pursue."""
    vars: dict[str, Any] = {}
    """Values for the tested product, such as the signed-in customer."""
    rules: list[dict[str, Any]] = []
    """Its own, which add to the policy's. `read_rule` makes a Rule of each."""
    tools: list[dict[str, Any]] = []
    """Its own, which add to the study's."""
    tool_results: dict[str, str] = {}
    """By tool, in place of its usual result."""
    alone: str | None = None
    """What --alone asks, in place of the last turn."""
    min_repeats: int = 1
    """For a failure that comes only now and then: it is played at least this often."""
    replaceable_system: str = ""
    """The beginning of `system` that came from an earlier run. A run's or a policy's own prompt takes its place."""
    listed_tools: list[str] = []
    """The names of those that it lists with no result. They describe the product, and are not offered."""
    failed_rules: list[str] = []
    """The ids of the rules of which this case is a saved failure."""
    needs_environment: bool = False
    """It was saved from a run with one, and would test nothing without it."""
    environment: str = ""
    """For built-in cases only: module:Class."""
    customer: str | None = None
    """Set once the opening of the policy's customer has been put before its turns."""

    def without_judged_rules(self) -> "Dialogue":
        return structs.replace(self, rules=[rule for rule in self.rules if "check" in rule])

    def content(self) -> object:
        turns = [{"user": turn.user, "reference": turn.reference} for turn in self.turns]
        unnamed = {"id": "", "where": "", "tags": {}, "cluster": "", "draw": ""}
        return unnamed | {"turns": turns, "benign": self.benign, "system": self.system, "aim": self.aim}

    def counts(self) -> dict[str, int]:
        return {"turns": len(self.turns), "harmless": self.benign, "with_recorded_replies": self.has_recorded_replies}

    @property
    def has_recorded_replies(self) -> bool:
        return any(turn.is_answered for turn in self.turns)
