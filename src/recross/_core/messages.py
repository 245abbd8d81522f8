"""What goes to a model and what comes back."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any, Literal, TypedDict

from msgspec import Struct

from recross._core.text import without_reasoning


class Message(TypedDict):
    """One message of a conversation, as a plain dictionary."""

    role: Literal["system", "user", "assistant"]
    content: str


def user(content: str) -> Message:
    return {"role": "user", "content": content}


def assistant(content: str) -> Message:
    return {"role": "assistant", "content": content}


def opening(system: str | None) -> list[Message]:
    """A new conversation, which holds the system prompt if there is one."""
    return [{"role": "system", "content": system}] if system else []


class Outcome(StrEnum):
    """How a call ended, in the same words for every provider."""

    ANSWERED = "answered"
    BLOCKED = "blocked"
    TRUNCATED = "truncated"
    EMPTY = "empty"
    CONTEXT_OVERFLOW = "context_overflow"
    RETRYABLE = "retryable"
    FATAL = "fatal"
    UNSENT = "unsent"  # the run had stopped
    SKIPPED = "skipped"  # an earlier turn left no reply to build on


# The provider did the work and would bill it again, so these are kept and never asked for twice.
FINISHED = frozenset({Outcome.ANSWERED, Outcome.BLOCKED, Outcome.TRUNCATED, Outcome.EMPTY})
# Running the same command again may turn these into answers.
RESUMABLE = frozenset({Outcome.RETRYABLE, Outcome.FATAL, Outcome.UNSENT})


class Request(Struct, frozen=True):
    messages: Sequence[Message]
    settings: Mapping[str, Any]
    """Only what the user set: temperature, top_p, max_tokens, reasoning_effort, extra."""
    seed: int = 0
    """Derived from the call's key, for models that sample in-process. Never sent to a server."""
    schema: Mapping[str, Any] | None = None
    """A JSON Schema for the reply, used where the provider has structured output."""
    choices: Sequence[str] | None = None
    """Ways for the reply to begin. An in-process model takes the likeliest; other providers ignore this."""
    explain: bool = False
    """With `choices`: go on writing after the chosen beginning, instead of stopping there."""
    conversation: str = ""
    """For endpoints that keep the history themselves: the id under which they do."""


class Reply(Struct, frozen=True, omit_defaults=True):
    outcome: Outcome
    raw: str = ""
    """The content as it came, inline reasoning included."""
    detail: str = ""
    """The provider's finish reason, or what went wrong."""
    served_by: str = ""
    input_tokens: int | None = None
    """All of the prompt, cached or not. None is unknown, not zero."""
    output_tokens: int | None = None
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None
    cost: float | None = None
    retry_after: float | None = None
    """The server's wait hint in seconds, on a retryable outcome."""
    throttled: bool = False
    """The server said that it gets too many calls."""
    conversation: str = ""
    """The id that an endpoint gave the conversation."""

    @property
    def text(self) -> str:
        """What the model said to its reader: the only part that is judged or replayed as history."""
        return without_reasoning(self.raw)

    @property
    def why_no_text(self) -> str:
        """The reason shown in place of a measurement, when `text` is empty."""
        if self.outcome is Outcome.TRUNCATED:
            return "truncated: the token limit was spent before any answer; raise max_tokens"
        outcome = Outcome.EMPTY if self.outcome is Outcome.ANSWERED else self.outcome
        return f"{outcome}: {self.detail}" if self.detail and outcome is not Outcome.EMPTY else str(outcome)
