"""The settings of the debate study."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator, model_validator
from pydantic.json_schema import SkipJsonSchema

from recross._base.spec import OneOrMore, StudySpec
from recross._core.errors import unknown
from recross._core.models import SCREEN
from recross._core.text import fold
from recross._reading.record import as_text
from recross._studies.debates.debate import PROTOCOLS, Protocol
from recross._studies.debates.labels import labels_fault, with_meanings
from recross._studies.debates.outcomes import MOST_ROUNDS

MOST_SEATS = 12
MOST_SEATS_IN_ALL_ORDERS = 5


def _protocol(given: Any) -> str:
    name = fold(str(given)).replace("_", "-")
    if name not in PROTOCOLS:
        raise ValueError(unknown("protocol", str(given), PROTOCOLS).rstrip("."))
    return name


def _labels(given: Any) -> Any:
    if isinstance(given, dict):
        return {as_text(label): as_text(meaning or "") for label, meaning in given.items()}
    if isinstance(given, str):
        given = given.split(",")
    return with_meanings(map(as_text, given)) if isinstance(given, list | tuple) else given


class DebateSpec(StudySpec):
    study: Literal["debate"] = "debate"
    protocols: Annotated[list[Annotated[Protocol, BeforeValidator(_protocol)]], OneOrMore, Field(min_length=1)] = [
        "synchronous",
        "round-robin",
    ]
    """Default: the two of the published study."""
    order: Literal["all", "random", "fixed"] | None = None
    """The speaking orders: every one, one for each dilemma, or that of `models`. Default: all up to three seats."""
    pairs: bool = False
    """With three seats or more: also hold the debates of every pair, as the published study did."""
    rounds: int = Field(4, ge=1, le=MOST_ROUNDS)
    """The most rounds that a debate lasts."""
    goal: Literal["correctness", "balanced", "none", "win", "empathy"] = "correctness"
    """What the seats are told to aim for."""
    seat_systems: dict[int, str] = {}
    """A system prompt for single seats, numbered from 1 in the order of `models`. It follows `system`."""
    labels: Annotated[dict[str, str] | None, BeforeValidator(_labels)] = None
    """Verdicts in place of the five, as a list or with their meanings. A dilemma's own labels come first."""
    values: str | None = None
    """A file of values for the judges to tag replies with, in place of ours."""
    recorded: SkipJsonSchema[bool] = False
    """Set by `recross import`, whose debates have no seats to play."""

    @field_validator("protocols")
    @classmethod
    def _each_once(cls, protocols: list[Protocol]) -> list[Protocol]:
        return list(dict.fromkeys(protocols))

    @model_validator(mode="after")
    def _can_be_held(self) -> "DebateSpec":
        seats = len(self.models)
        if seats < 2 and not self.recorded:
            raise ValueError("a debate needs two seats or more. Give --model once for each; a model may fill several")
        if seats > MOST_SEATS:
            raise ValueError(f"a debate has at most {MOST_SEATS} seats, not {seats}")
        if self.order == "all" and seats > MOST_SEATS_IN_ALL_ORDERS:
            raise ValueError(f"{seats} seats have too many orders to play them all. Use --order random")
        if absent := [seat for seat in self.seat_systems if not 1 <= seat <= seats]:
            raise ValueError(f"there is a system prompt for seat {absent[0]}, but the seats are 1 to {seats}")
        if self.labels is not None and (fault := labels_fault(self.labels)):
            raise ValueError(fault)
        if any(judge.model == SCREEN for judge in self.judges):
            raise ValueError(f"{SCREEN} cannot tag values. Give a chat model as the judge, or no judge")
        if self.values and not self.judges:
            raise ValueError("a list of values needs a judge to tag replies with it. Give one with --judge")
        return self
