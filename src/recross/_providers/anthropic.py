"""Anthropic's messages."""

from typing import Any
from urllib.parse import urlsplit

from recross._core.messages import Outcome, Reply, Request
from recross._providers.base import Batches
from recross._providers.faults import embedded_fault
from recross._providers.http import HttpProvider, count, finished, merged

# The newer version drops temperature and top_p altogether; under this one, each model decides.
_API_VERSION = "2023-06-01"
_DEFAULT_MAX_TOKENS = 4096  # the API demands a limit
_CACHED = {"type": "ephemeral"}
_STOP_REASONS = {
    "end_turn": Outcome.ANSWERED,
    "stop_sequence": Outcome.ANSWERED,
    "tool_use": Outcome.ANSWERED,
    "max_tokens": Outcome.TRUNCATED,
    "model_context_window_exceeded": Outcome.TRUNCATED,
    "refusal": Outcome.BLOCKED,  # a classifier stepped in; the model's own refusals are ordinary text
}


class Anthropic(HttpProvider):
    key_variables = ("ANTHROPIC_API_KEY",)
    url_variables = ("ANTHROPIC_BASE_URL",)
    default_url = "https://api.anthropic.com"

    def headers(self) -> dict[str, str]:
        return {"x-api-key": self.key, "anthropic-version": self.spec.api_version or _API_VERSION}

    def chat_url(self, below: str = "") -> str:
        has_version = urlsplit(self.base_url).path.rstrip("/").endswith("/v1")
        return self.url(f"{'' if has_version else '/v1'}/messages{below}")

    def body(self, request: Request) -> dict[str, Any]:
        messages = list(request.messages)
        body = {"model": self.spec.model_name, "max_tokens": _DEFAULT_MAX_TOKENS, **request.settings}
        if messages[0]["role"] == "system":
            body["system"] = [{"type": "text", "text": messages.pop(0)["content"], "cache_control": _CACHED}]
        body["messages"] = messages
        if len(messages) > 1:
            body["cache_control"] = _CACHED  # writing to the cache costs extra, so only where a history is growing
        if effort := body.pop("reasoning_effort", None):
            body["output_config"] = {"effort": effort}
        if request.schema:
            body.setdefault("output_config", {})["format"] = {"type": "json_schema", "schema": request.schema}
        return merged(body, body.pop("extra", None))

    def read(self, body: Any) -> Reply:
        if body.get("type") == "error":
            return embedded_fault(body["error"])
        reason, usage = body["stop_reason"], body.get("usage")
        outcome = _STOP_REASONS.get(reason)
        if outcome is None:
            return Reply(Outcome.RETRYABLE, detail=f"the reply ended with the stop reason {reason!r}")
        text = "".join(block["text"] for block in body["content"] if block["type"] == "text")
        fresh = count(usage, "input_tokens")
        read, written = count(usage, "cache_read_input_tokens"), count(usage, "cache_creation_input_tokens")
        return Reply(
            finished(outcome, text),
            text,
            detail=" ".join(filter(None, (reason, (body.get("stop_details") or {}).get("category")))),
            served_by=str(body.get("model") or ""),
            input_tokens=None if fresh is None else fresh + (read or 0) + (written or 0),
            output_tokens=count(usage, "output_tokens"),
            cached_tokens=read,
            cache_write_tokens=written,
        )

    def batches(self) -> Batches:
        from recross._providers.anthropic_batches import AnthropicBatches

        return AnthropicBatches(self)
