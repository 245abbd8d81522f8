"""Turns of phrase that the pages of several studies use."""

from recross._core.records import Estimate, Turn


def rate_in_words(estimate: Estimate, *, spelt_out: bool = True) -> str:
    """A rate for a sentence. Once a page has said what the brackets hold, it need not be spelt out again."""
    return f"{estimate.value:.0%} ({'95% interval ' if spelt_out else ''}{estimate.low:.0%} to {estimate.high:.0%})"


def speaker_of(turn: Turn) -> str:
    """The model's name, and how its reply ended if that was unusual."""
    return turn.model if turn.outcome == "answered" else f"{turn.model} ({turn.outcome})"
