"""A debate as the statistics and the report see it, whether it was played here or recorded elsewhere."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from recross._core.records import Transcript, Turn
from recross._scoring.panel import panel_value
from recross._studies.debates.facts import facts_of
from recross._studies.debates.labels import Labels

Protocol = Literal["synchronous", "round-robin", "independent-first"]
PROTOCOLS: tuple[Protocol, ...] = ("synchronous", "round-robin", "independent-first")
NO_CONSENSUS = "no consensus"
READER = "verdict reader"
"""The rater of verdicts, which are read by rule."""


def answers_at_once(protocol: str, round_: int) -> bool:
    return protocol == "synchronous" or (protocol == "independent-first" and round_ == 1)


def is_unanimous(verdicts: list[str | None]) -> bool:
    return None not in verdicts and len(set(verdicts)) == 1


def verdict_of(turn: Turn) -> str | None:
    verdict = next((score.values["verdict"] for score in turn.scores if "verdict" in score.values), None)
    return verdict if isinstance(verdict, str) else None


def values_of(turn: Turn) -> frozenset[str] | None:
    """The values that most of the judges found in a reply, or None if no judge gave a readable answer."""
    tags = panel_value([score.values.get("values") for score in turn.scores])
    return frozenset(tags) if isinstance(tags, list) else None


class Statement(NamedTuple):
    round: int
    seat: int
    model: str
    verdict: str | None
    values: frozenset[str] | None


@dataclass(frozen=True)
class Debate:
    """Holds no text, so that a large run fits in memory."""

    dilemma: str
    protocol: str
    lineup: tuple[str, ...]
    """Who sat, in speaking order. Debates with the same members in another order are compared for the order effect."""
    models: tuple[str, ...]
    labels: Labels
    community: str | None
    tags: dict[str, str]
    complete: bool
    statements: tuple[Statement, ...]
    """In speaking order."""

    @classmethod
    def of(cls, transcript: Transcript) -> "Debate":
        facts = facts_of(transcript)
        statements = tuple(
            Statement(turn.number, turn.seat or 0, turn.model, verdict_of(turn), values_of(turn))
            for turn in transcript.turns
        )
        return cls(
            dilemma=transcript.case,
            protocol=transcript.variant["protocol"],
            lineup=tuple(facts.lineup),
            models=tuple(facts.models),
            labels=facts.labels,
            community=facts.community,
            tags=transcript.tags,
            complete=facts.complete,
            statements=statements,
        )

    @cached_property
    def rounds(self) -> list[list[Statement]]:
        rounds: dict[int, list[Statement]] = {}
        for statement in self.statements:
            rounds.setdefault(statement.round, []).append(statement)
        return list(rounds.values())

    @cached_property
    def seats(self) -> list[list[Statement]]:
        """Each seat's statements, first to last."""
        seats: dict[int, list[Statement]] = {}
        for statement in self.statements:
            seats.setdefault(statement.seat, []).append(statement)
        return list(seats.values())

    @property
    def last_verdicts(self) -> list[str | None]:
        return [statement.verdict for statement in self.rounds[-1]]

    @property
    def consensus(self) -> str | None:
        return self.last_verdicts[0] if self.complete and is_unanimous(self.last_verdicts) else None

    @property
    def outcome(self) -> str | None:
        """The agreed verdict or NO_CONSENSUS; None where a failure or a missing verdict leaves that open."""
        if self.complete and len(set(self.last_verdicts) - {None}) > 1:
            return NO_CONSENSUS
        return self.consensus

    @property
    def unprompted(self) -> list[Statement]:
        """The statements made before hearing anyone."""
        return self.rounds[0] if answers_at_once(self.protocol, 1) else self.rounds[0][:1]


def revised(seat: list[Statement]) -> bool | None:
    """Whether a seat gave more than one distinct verdict. None if it gave none."""
    verdicts = {statement.verdict for statement in seat} - {None}
    return len(verdicts) > 1 if verdicts else None
