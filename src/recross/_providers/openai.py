"""OpenAI's chat completions, and any server that speaks them."""

from collections.abc import Mapping
from typing import Any

from recross._core.messages import Outcome, Reply, Request
from recross._providers.base import Batches
from recross._providers.faults import embedded_fault
from recross._providers.http import HttpProvider, count, finished, merged

# A reason that is not listed is not known to be fine, so it is tried again and never scored.
_FINISH_REASONS = {
    None: Outcome.ANSWERED,
    "stop": Outcome.ANSWERED,
    "eos": Outcome.ANSWERED,
    "eos_token": Outcome.ANSWERED,
    "end_turn": Outcome.ANSWERED,
    "stop_sequence": Outcome.ANSWERED,
    "tool_calls": Outcome.ANSWERED,
    "function_call": Outcome.ANSWERED,
    "length": Outcome.TRUNCATED,
    "content_filter": Outcome.BLOCKED,
}


class ChatCompletions(HttpProvider):
    """The wire format. Subclasses say where it is served and how their server differs."""

    @property
    def limit_field(self) -> str:
        return "max_tokens"

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}

    def chat_url(self) -> str:
        return self.url("/chat/completions")

    def response_format(self, schema: Mapping[str, Any]) -> dict[str, Any]:
        return {"type": "json_schema", "json_schema": {"name": "judgment", "schema": schema, "strict": True}}

    def body(self, request: Request) -> dict[str, Any]:
        body = {"model": self.spec.model_name, "messages": request.messages, **request.settings}
        if "max_tokens" in body:
            body[self.limit_field] = body.pop("max_tokens")
        if request.schema:
            body["response_format"] = self.response_format(request.schema)
        return merged(body, body.pop("extra", None))

    def read(self, body: Any) -> Reply:
        if error := body.get("error") or body["choices"][0].get("error"):
            return embedded_fault(error)
        choice, usage = body["choices"][0], body.get("usage")
        reason = choice.get("finish_reason") or None
        outcome = _FINISH_REASONS.get(reason)
        if outcome is None:
            return Reply(Outcome.RETRYABLE, detail=f"the reply ended with the finish reason {reason!r}")
        message = choice["message"] if outcome is Outcome.ANSWERED else choice.get("message") or {}
        text = _text_of(message.get("content")) or _text_of(message.get("refusal"))
        return Reply(
            finished(outcome, text),
            text,
            detail=reason or "",
            served_by=str(body.get("model") or ""),
            input_tokens=count(usage, "prompt_tokens"),
            output_tokens=count(usage, "completion_tokens"),
            cached_tokens=count(usage, "prompt_tokens_details", "cached_tokens")
            or count(usage, "prompt_cache_hit_tokens"),
            cache_write_tokens=count(usage, "prompt_tokens_details", "cache_write_tokens"),
        )

    def read_error(self, status: int, body: Any, headers: Mapping[str, str]) -> Reply:
        # Some hosts send a filtered completion, partial text and all, with an error status.
        if isinstance(body, dict) and "choices" in body:
            reply = self.read_safely(body)
            if reply.outcome is Outcome.BLOCKED:
                return reply
        return super().read_error(status, body, headers)


class OpenAi(ChatCompletions):
    key_variables = ("OPENAI_API_KEY",)
    url_variables = ("OPENAI_BASE_URL",)
    default_url = "https://api.openai.com/v1"
    _limit_field: str | None = None

    @property
    def limit_field(self) -> str:
        # OpenAI's reasoning models reject the old name. Imitators may ignore the new one without a word, which would
        # lift the limit, so they get the old name until they object to it.
        return self._limit_field or ("max_completion_tokens" if "api.openai.com" in self.base_url else "max_tokens")

    async def complete(self, request: Request) -> Reply:
        used = self.limit_field
        reply = await super().complete(request)
        if used == "max_tokens" and reply.outcome is Outcome.FATAL and "max_tokens" in reply.detail:
            self._limit_field = "max_completion_tokens"
            return await super().complete(request)
        return reply

    def batches(self) -> Batches:
        from recross._providers.openai_batches import OpenAiBatches

        return OpenAiBatches(self)


def _text_of(content: Any) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    return "".join(part["text"] for part in content if part.get("type") == "text")
