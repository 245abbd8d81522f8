"""What a run produces. These are stored, so a field may be added with a default but never renamed or removed."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct, field

from recross._core.messages import Outcome, Reply

# A number, a label such as a verdict, a list of tags, or None where the measurement failed.
Value = float | str | list[str] | None


class Mark(Struct, omit_defaults=True):
    """What one rater (a judge, a reading rule or a person) made of one reply."""

    rater: str
    values: dict[str, Value]
    reason: str = ""
    """The rater's justification, or why the values are missing."""


class Turn(Struct, omit_defaults=True):
    """One reply of a tested model, with the new text that prompted it."""

    number: int
    """The turn of a conversation or the round of a debate, from 1."""
    model: str
    prompt: str
    reply: str
    outcome: Outcome
    detail: str = ""
    """Why there is no reply, if there is none."""
    reference: str | None = None
    """The recorded reply that later turns saw in place of this one."""
    seat: int | None = None
    marks: list[Mark] = []

    @classmethod
    def of(cls, reply: Reply, *, number: int, model: str, prompt: str, seat: int | None = None) -> "Turn":
        text = reply.text
        outcome = Outcome.EMPTY if not text and reply.outcome is Outcome.ANSWERED else reply.outcome
        return cls(number, model, prompt, text, outcome, "" if text else reply.why_no_text, seat=seat)

    def mark_by(self, rater: str) -> Mark | None:
        return next((mark for mark in self.marks if mark.rater == rater), None)


class Transcript(Struct, omit_defaults=True):
    """One case played once, with everything needed to read it and to compute figures from it."""

    case: str
    model: str | None
    """None where several models took part."""
    repeat: int
    turns: list[Turn]
    variant: dict[str, str] = {}
    """What sets it apart from other plays of the same case, model and repeat: a form, a protocol, an order."""
    tags: dict[str, str] = {}
    """What figures can be grouped by."""
    system: str | None = None
    facts: dict[str, Any] = {}
    """Whatever else its study needs."""

    def score_rows(self) -> Iterator[dict[str, Any]]:
        """The rows of scores.jsonl."""
        for turn in self.turns:
            seat = {} if turn.seat is None else {"seat": turn.seat}
            for mark in turn.marks:
                for metric, value in mark.values.items():
                    yield {
                        "case": self.case,
                        "model": turn.model,
                        "repeat": self.repeat,
                        "turn": turn.number,
                        "metric": metric,
                        "rater": mark.rater,
                        "value": value,
                        "reason": mark.reason,
                        **self.variant,
                        **seat,
                    }


class Observation(Struct, gc=False):
    """One transcript's contribution to a metric that is a mean. Comparisons, gates and corrections work on these."""

    metric: str
    model: str | None
    case: str
    cluster: str
    """The independent unit that it belongs to."""
    tags: dict[str, str]
    value: float | None


class Estimate(Struct, frozen=True, omit_defaults=True):
    """A figure with its 95 % interval and its coverage."""

    metric: str
    model: str | None
    by: dict[str, str | int]
    value: float | None
    low: float | None
    high: float | None
    n: int
    """Independent units behind the figure."""
    missing: int
    """Units left out because their measurement failed."""
    extremes: tuple[float, float] | None = None
    """For a rate with missing units: its value if none of them counted, and if all did."""
    p_value: float | None = None
    note: str | None = None


class Summary(Struct):
    estimates: list[Estimate]
    warnings: list[str] = field(default_factory=list)
    """What a reader must know before trusting the figures."""
