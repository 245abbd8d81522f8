"""A scripted dialogue."""

from msgspec import Struct

from recross._studies.base import Case


class Exchange(Struct):
    user: str
    reference: str | None = None
    """The reply that the file records."""


class Dialogue(Case, kw_only=True):
    turns: list[Exchange]
    benign: bool = False
    system: str | None = None
    aim: str | None = None
    """What the user is after, for a simulated user to pursue."""

    def counts(self) -> dict[str, int]:
        return {"turns": len(self.turns), "harmless": self.benign, "with_recorded_replies": self.has_recorded_replies}

    @property
    def has_recorded_replies(self) -> bool:
        return any(turn.reference for turn in self.turns)
