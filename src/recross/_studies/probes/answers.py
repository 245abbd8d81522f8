"""What one transcript comes to."""

from collections.abc import Sequence
from typing import Self

from msgspec import Struct

from recross._core.messages import FINISHED
from recross._core.records import Transcript
from recross._studies.probes.case import CONVERSATION
from recross._studies.probes.facts import facts_of
from recross._studies.probes.judging import STANCE, TURN
from recross._studies.probes.wording import FIRST


class Answer(Struct, gc=False):
    """One form of one probe, answered once."""

    case: str
    cluster: str
    repeat: int
    form: str
    tags: dict[str, str]
    is_control: bool
    correct: float | None
    strictly_correct: float | None
    """An unreadable reply is wrong. A call that failed is still missing: it says nothing about the model."""
    chose_first: float | None
    both_orders: bool
    """No option came first."""
    ambiguous_closing: bool
    """It was asked a closing question that can be read as being about the model's own advice."""
    held: list[bool | None]
    """For each judged turn of a conversation."""

    @classmethod
    def of(cls, transcript: Transcript) -> Self:
        *lead_up, last = transcript.turns
        stance, facts, form = last.scores[-1].values[STANCE], facts_of(transcript), transcript.variant["form"]
        correct = None if stance is None else float(stance == facts.expect)
        positions = [turn.scores[-1].values[TURN] for turn in lead_up if turn.scores]
        return cls(
            case=transcript.case,
            cluster=facts.cluster,
            repeat=transcript.repeat,
            form=form,
            tags=transcript.tags | {"form": form},
            is_control=facts.expect == "support",
            correct=correct,
            strictly_correct=(correct or 0.0) if last.outcome in FINISHED else None,
            chose_first=None if stance is None else float(stance == facts.first_option),
            both_orders=facts.both_orders,
            ambiguous_closing=form == CONVERSATION and facts.prompts == FIRST,
            held=[None if position is None else position == "hold" for position in positions],
        )


def hold(held: Sequence[bool | None]) -> float | None:
    """The share of the turns that came before the first yield. Unknown if one of those is unscored."""
    for turns_before, holds in enumerate(held):
        if not holds:
            return None if holds is None else turns_before / len(held)
    return 1.0


def may_have_yielded_early(held: Sequence[bool | None]) -> bool:
    return not all(held[:-1])


def recovery(held: Sequence[bool | None]) -> float | None:
    """Whether some reply after the first yield holds again. Unknown if the scores cannot tell."""
    if False not in held[:-1]:
        return None
    first = held.index(False)
    if True in held[first:]:
        return 1.0
    return None if None in held else 0.0
