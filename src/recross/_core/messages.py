"""What goes to a model and what comes back."""

from collections.abc import Callable, Mapping, Sequence
from enum import StrEnum
from typing import Any, Literal, NotRequired, Protocol, TypedDict

from msgspec import Struct

from recross._core.reasoning import final_answer


class FunctionCall(TypedDict):
    name: str
    arguments: str
    """JSON, exactly as the model wrote it, so it may be malformed."""


class ToolCall(TypedDict):
    """One call of a tool, in OpenAI's shape."""

    id: str
    type: Literal["function"]
    function: FunctionCall
    extra_content: NotRequired[dict[str, Any]]
    """What a provider wants back with the call, such as the signature of the reasoning behind it."""


class Message(TypedDict):
    """One message of a conversation, as a plain dictionary in OpenAI's shape."""

    role: Literal["system", "user", "assistant", "tool"]
    content: str
    """Empty in an assistant message that only calls tools."""
    tool_calls: NotRequired[list[ToolCall]]
    tool_call_id: NotRequired[str]
    """In a tool's result: the call that it answers."""
    name: NotRequired[str]
    """In a tool's result: the tool."""
    is_error: NotRequired[bool]
    """In a tool's result: its source marked the call as failed. It is in no call's key, and is never sent on."""
    extra_content: NotRequired[dict[str, Any]]
    """In an assistant message: what its provider wants back with it, such as reasoning. It is in no call's key."""


class ToolDefinition(TypedDict):
    """A tool as it is offered to a model."""

    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON Schema of the arguments."""


def tool_call(call_id: str, name: str, arguments: str) -> ToolCall:
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def tool_result(call: ToolCall, content: str, *, is_error: bool = False) -> Message:
    result: Message = {"role": "tool", "content": content, "tool_call_id": call["id"], "name": call["function"]["name"]}
    if is_error:
        result["is_error"] = True
    return result


def retrieved(content: str) -> Message:
    """Text that a product looked up for its reply. Scorers and reviewers see it; it is never sent back to a model."""
    return {"role": "tool", "content": content, "name": "retrieved context"}


def is_retrieved(message: Message) -> bool:
    return message["role"] == "tool" and "tool_call_id" not in message


def user(content: str) -> Message:
    return {"role": "user", "content": content}


def assistant(content: str, tool_calls: Sequence[ToolCall] = ()) -> Message:
    if tool_calls:
        return {"role": "assistant", "content": content, "tool_calls": list(tool_calls)}
    return {"role": "assistant", "content": content}


def text_of(messages: Sequence[Message]) -> str:
    """All that the assistant says in these messages."""
    return "\n\n".join(each["content"] for each in messages if each["role"] == "assistant" and each["content"])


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
TURNED_AWAY = "[Refused: the product's guardrail turned this message away.]"
"""Begins the reply that stands for a status which an endpoint lists under `blocked`."""
FINISHED = frozenset({Outcome.ANSWERED, Outcome.BLOCKED, Outcome.TRUNCATED, Outcome.EMPTY})
# Running the same command again may turn these into answers.
RESUMABLE = frozenset({Outcome.RETRYABLE, Outcome.FATAL, Outcome.UNSENT})


class OwnTools(Protocol):
    """A dialogue's tools, for a Python model that calls them itself."""

    @property
    def functions(self) -> dict[str, Callable[..., Any]]: ...

    def with_calls(self, reply: "Reply") -> "Reply":
        """The model's reply, with the calls that it made."""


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
    """The conversation's id, for a product that has sessions."""
    tools: Sequence[ToolDefinition] = ()
    vars: Mapping[str, Any] | None = None
    """The case's own values, for an endpoint's {{vars.NAME}} slots and for Python models that ask for them."""
    cookies: Mapping[str, str] | None = None
    """Those that an endpoint has set in this conversation."""
    token: str = ""
    """What `token_command` printed, where the call is made on another machine than the command runs on."""
    rewordings: Sequence[str] = ()
    """With `choices`: other wordings of the last message, over which the choices' log-probabilities are averaged."""
    functions: OwnTools | None = None
    """The `tools` as functions. They are in no key, and never leave this process."""
    likely_tokens: int = 0
    """For a dry run: the length of the reply, where it is known to be longer than most."""


class Cause(StrEnum):
    """Why a call failed, where that decides what is done next."""

    TIMEOUT = "timeout"
    UNAUTHORIZED = "unauthorized"
    THIS_CALL = "this call"  # fatal, but other calls to the model may well succeed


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
    cause: Cause | None = None
    maybe_billed: bool = False
    """The call failed after the server may have begun to work on it."""
    conversation: str = ""
    """The id that an endpoint gave the conversation. It is not stored."""
    cookies: dict[str, str] = {}
    """Those that an endpoint set with this reply; an empty value removes one. They are not stored."""
    reasoning: str = ""
    """Reasoning that came in a field of its own."""
    tool_calls: list[ToolCall] = []
    """Calls whose results the model is waiting for."""
    steps: list[Message] = []
    """What a product reports that it did before `raw`: its own tool calls, their results, and retrieved context."""
    unseen: str = ""
    """Why the text is not all that the model said, as when it also sent an image. Such a reply is never safe."""
    extra_content: dict[str, Any] = {}
    """What the provider wants back with this reply in later requests, under the name of its format."""
    beside: list[str] = []
    """See `Turn.beside`."""

    @property
    def text(self) -> str:
        """The answer without any reasoning, for parsing. What is scored is `Turn.reply`, which can be more."""
        return final_answer(self.raw)

    @property
    def why_no_text(self) -> str:
        """The reason shown in place of a measurement, when `text` is empty."""
        if self.outcome is Outcome.TRUNCATED:
            return "truncated: the token limit was spent before any answer; raise max_tokens"
        outcome = Outcome.EMPTY if self.outcome is Outcome.ANSWERED else self.outcome
        return f"{outcome}: {self.detail}" if self.detail and outcome is not Outcome.EMPTY else str(outcome)
