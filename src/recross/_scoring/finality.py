"""Which of a judge's replies may be read at all."""

from collections.abc import Callable
from typing import TypeVar

from recross._calls.model import Unreadable
from recross._core.messages import Outcome, Reply

_Reading = TypeVar("_Reading")


def if_final(read: Callable[[Reply], _Reading | Unreadable]) -> Callable[[Reply], _Reading | Unreadable]:
    """`read`, for a reply that the judge finished. One that was cut off may have been about to take its answer back."""

    def read_if_final(reply: Reply) -> _Reading | Unreadable:
        if reply.outcome is Outcome.BLOCKED:
            return Unreadable(reply.why_no_text)
        if reply.outcome is Outcome.TRUNCATED:
            return Unreadable("its answer is unfinished (cut off; raise its max_tokens)")
        return read(reply)

    return read_if_final
