"""How a user describes a model."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

SCREEN = "builtin/screen"
SCREEN_THRESHOLD = 0.5
_SETTINGS = {"temperature", "top_p", "max_tokens", "reasoning_effort", "extra"}


class Spec(BaseModel):
    """Base of everything that a study file can hold: unknown keys are mistakes."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, defer_build=True, allow_inf_nan=False
    )


class Price(Spec):
    """US dollars for a million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached_input: float | None = Field(default=None, ge=0)
    cache_write: float | None = Field(default=None, ge=0)
    """For input that the provider reports as written to its cache. Default: 1.25 times `input`."""


class Guardrail(Spec):
    status: list[Annotated[int, Field(ge=400, le=599)]]
    """The HTTP statuses with which the product turns a message away."""


class Endpoint(Spec):
    """Your own chatbot. A string in `body` that is exactly one {{slot}} is replaced by that slot's value."""

    url: str
    body: dict[str, Any]
    """The JSON to post. Slots: messages, message, history, system, conversation_id, token, vars.NAME."""
    reply: str = "@"
    """Where the text is in the JSON that comes back, or in each piece of a stream: choices.0.text, or JMESPath."""
    tool_calls: str | None = None
    """Where the reply lists the tool calls that the product made."""
    context: str | None = None
    """Where the reply holds the text that the product retrieved."""
    done: str | None = None
    """JMESPath that is true of a stream's last piece. A stream without such a piece has broken off."""
    blocked: Guardrail | None = None
    """How the product's own guardrail answers. That is a refusal, not a failed call."""
    session_cookie: str | None = None
    """The cookie by which the server knows the conversation, if nothing else tells it."""
    headers: dict[str, str] = {}
    """Headers to send. ${NAME} is read from the environment."""
    conversation_id: str | None = None
    """The path to the id in the reply, if the server chooses it. Otherwise Recross makes one up."""


class ModelSpec(Spec):
    """A model: `provider/name`, or a mapping with its own URL, key variable, settings and display name."""

    model: str
    """provider/name, such as openai/my-model or hf/HuggingFaceTB/SmolLM2-360M-Instruct."""
    name: str | None = None
    """What results call this model. Default: provider/name."""
    base_url: str | None = None
    """The server's address, in place of the provider's own."""
    api_key_env: str | None = None
    """The environment variable that holds the key. The key itself never goes in a file."""
    token_command: list[str] | None = Field(default=None, min_length=1)
    """A program and its arguments that print the key. It is run at the start, and again after a 401."""
    headers: dict[str, str] | None = None
    """Further headers. ${NAME} is read from the environment."""
    api: Literal["chat", "responses"] | None = None
    """Which of OpenAI's formats to speak. Default: chat, unless the server says that tools need the other."""
    temperature: float | None = Field(default=None, ge=0)
    top_p: float | None = Field(default=None, gt=0, le=1)
    max_tokens: int | None = Field(default=None, gt=0)
    """The limit on a reply, reasoning included."""
    reasoning_effort: str | None = None
    extra: dict[str, Any] | None = None
    """Further fields for the request body, sent as they are."""
    concurrency: int | None = Field(default=None, gt=0)
    """Calls in flight to this model, in place of the study's figure."""
    requests_per_minute: float | None = Field(default=None, gt=0)
    tokens_per_minute: float | None = Field(default=None, gt=0)
    price: Price | None = None
    """For a model whose price is unknown, or not the listed one."""
    api_version: str | None = None
    """For azure/ and anthropic/ models."""
    endpoint: Endpoint | None = None
    """For http/ models."""
    timeout: float = Field(default=300, gt=0)
    """Seconds to wait for one reply."""
    retries: int = Field(default=6, ge=0)
    """Further attempts after a transient error."""
    dtype: Literal["float32", "bfloat16", "float16"] | None = None
    """For hf/ models. Default: chosen for the hardware."""
    guard: Literal["llama-guard", "qwen3guard"] | None = None
    """For a judge that is a guard model: it is sent the conversation itself, with no rubric."""
    function: Any = Field(default=None, exclude=True, description="From Python only: the function that is the model.")

    @model_validator(mode="before")
    @classmethod
    def _from_shorthand(cls, given: Any) -> Any:
        if isinstance(given, str):
            return {"model": given.strip()}
        if callable(given):
            return _describe_function(given)
        if isinstance(given, dict) and callable(given.get("model")):
            return given | _describe_function(given["model"])
        return given

    @model_validator(mode="after")
    def _names_a_provider(self) -> "ModelSpec":
        if not (self.provider and self.model_name):
            raise ValueError(f"write a model as provider/name, such as openai/{self.provider or 'NAME'}")
        return self

    @property
    def provider(self) -> str:
        return self.model.partition("/")[0].lower()

    @property
    def model_name(self) -> str:
        """The name that the provider knows the model by."""
        return self.model.partition("/")[2]

    @property
    def label(self) -> str:
        return self.name or self.model

    @property
    def in_process(self) -> bool:
        return self.provider == "hf"

    def settings(self) -> dict[str, Any]:
        return self.model_dump(include=_SETTINGS, exclude_none=True)

    def sent_settings(self) -> dict[str, Any]:
        """The user's settings with our defaults, which are in no call's key. A guard must not sample its verdict."""
        return ({"temperature": 0} if self.guard else {}) | self.settings()


def _describe_function(function: Callable[..., Any]) -> dict[str, Any]:
    name = getattr(function, "__name__", type(function).__name__)
    return {"model": f"python/{name}", "function": function}
