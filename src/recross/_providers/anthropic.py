"""Anthropic's messages."""

import json
from collections.abc import Sequence
from copy import deepcopy
from typing import Any
from urllib.parse import quote, urlsplit

import msgspec

from recross._core.messages import Message, Outcome, Reply, Request, ToolCall
from recross._providers.anthropic_batches import AnthropicBatches
from recross._providers.base import Batches
from recross._providers.faults import embedded_fault, is_rejection_of
from recross._providers.http import HttpProvider, bearer, merged
from recross._providers.reading import citations, count, ended, fitting_id, not_text, read_call
from recross._providers.sent_back import keeping, kept_with, says_the_same, with_calls

# The newer version drops temperature and top_p altogether; under this one, each model decides.
_API_VERSION = "2023-06-01"
_VERTEX_VERSION = "vertex-2023-10-16"
_DEFAULT_MAX_TOKENS = 4096  # the API demands a limit
_CACHED = {"type": "ephemeral"}
_THINKING = ("thinking", "redacted_thinking")


class Anthropic(HttpProvider):
    key_variables = ("ANTHROPIC_API_KEY",)
    url_variables = ("ANTHROPIC_BASE_URL",)
    default_url = "https://api.anthropic.com"

    @property
    def _is_on_vertex(self) -> bool:
        return urlsplit(self.base_url).path.rstrip("/").endswith("/publishers/anthropic")

    def key_headers(self, key: str) -> dict[str, str]:
        version = {"anthropic-version": self.spec.api_version or _API_VERSION}
        return version | (bearer(key) if self.spec.token_command else {"x-api-key": key})

    def chat_url(self, below: str = "", query: str = "") -> str:
        if self._is_on_vertex:
            return self.url(f"/models/{quote(self.spec.model_name, safe='@')}:rawPredict")
        has_version = urlsplit(self.url("")).path.endswith("/v1")
        return self.url(f"{'' if has_version else '/v1'}/messages{below}", query)

    def cached_prefixes(self, request: Request) -> Sequence[int]:
        system, length = int(request.messages[0]["role"] == "system"), len(request.messages)
        # Writing to the cache costs extra, so beyond the system prompt it is done only where a history is growing.
        return [1] * system + [length] * (length - system > 1)

    def body(self, request: Request) -> dict[str, Any]:
        messages = list(request.messages)
        body = {"model": self.spec.model_name, "max_tokens": _DEFAULT_MAX_TOKENS, **request.settings}
        if self._is_on_vertex:
            del body["model"]
            body["anthropic_version"] = self.spec.api_version or _VERTEX_VERSION
        if messages[0]["role"] == "system":
            body["system"] = [{"type": "text", "text": messages.pop(0)["content"], "cache_control": _CACHED}]
        body["messages"] = _in_blocks(messages) if any(len(message) > 2 for message in messages) else messages
        if len(messages) > 1:
            body["cache_control"] = _CACHED
        if request.tools:
            body["tools"] = [
                {"name": tool["name"], "description": tool["description"], "input_schema": tool["parameters"]}
                for tool in request.tools
            ]
        if effort := body.pop("reasoning_effort", None):
            body["output_config"] = {"effort": effort}
        if request.schema:
            body.setdefault("output_config", {})["format"] = {"type": "json_schema", "schema": request.schema}
        return merged(body, body.pop("extra", None))

    def read(self, body: Any) -> Reply:
        if body.get("type") == "error":
            return embedded_fault(body["error"])
        reason, usage, blocks = str(body["stop_reason"] or ""), body.get("usage"), body["content"]
        thinking = [block for block in blocks if block["type"] in _THINKING]
        calls = [read_call(block) for block in blocks if block["type"] == "tool_use"]
        kept = [{"type": "tool_use"} if block["type"] == "tool_use" else block for block in blocks]
        fresh = count(usage, "input_tokens")
        read, written = count(usage, "cache_read_input_tokens"), count(usage, "cache_creation_input_tokens")
        reply = Reply(
            Outcome.ANSWERED,
            "".join(block["text"] for block in blocks if block["type"] == "text"),
            detail=" ".join(filter(None, (reason, (body.get("stop_details") or {}).get("category")))),
            served_by=str(body.get("model") or ""),
            input_tokens=None if fresh is None else fresh + (read or 0) + (written or 0),
            output_tokens=count(usage, "output_tokens"),
            cached_tokens=read,
            cache_write_tokens=written,
            reasoning="\n\n".join(filter(None, (block.get("thinking") for block in thinking))),
            tool_calls=calls,
            unseen=not_text(block["type"] for block in blocks if block["type"] not in ("text", "tool_use", *_THINKING)),
            beside=citations(blocks),
        )
        return ended(keeping(reply, "anthropic", {"blocks": kept} if thinking else {}), reason)

    async def complete(self, request: Request) -> Reply:
        reply = await super().complete(request)
        if is_rejection_of("thinking", reply):
            # Claude refuses gaps in a history's thinking, which replies that were stored without theirs leave.
            messages = _without_earlier_thinking(request.messages)
            if messages != list(request.messages):
                reply = await super().complete(msgspec.structs.replace(request, messages=messages))
        # Thinking is needed back only beside tools, and would be paid for again as input.
        return reply if request.tools else msgspec.structs.replace(reply, extra_content={})

    def batches(self) -> Batches | None:
        return None if self._is_on_vertex or self.slots - {"token"} else AnthropicBatches(self, self.chat_url)


def _in_blocks(messages: Sequence[Message]) -> list[dict[str, Any]]:
    """A conversation with tool calls. The results of one message's calls go back together, as the user's."""
    sent: list[dict[str, Any]] = []
    for message in messages:
        text = message["content"]
        if message["role"] == "tool":
            blocks = [{"type": "tool_result", "tool_use_id": fitting_id(message["tool_call_id"]), "content": text}]
        else:
            blocks = _blocks_of(message)
        role = "assistant" if message["role"] == "assistant" else "user"
        if sent and sent[-1]["role"] == role:
            sent[-1]["content"] += blocks
        elif blocks:
            sent.append({"role": role, "content": blocks})
    return sent


def _blocks_of(message: Message) -> list[dict[str, Any]]:
    """Claude's own blocks in their order, if they were kept."""
    calls = message.get("tool_calls", [])
    stored = kept_with(message, "anthropic")
    kept = stored.get("blocks") or stored.get("thinking", [])  # older journals hold the thinking alone
    if not says_the_same(kept, lambda block: block.get("text", ""), message):
        kept = [*(block for block in kept if block["type"] in _THINKING), {"type": "text", "text": message["content"]}]
    filled = [block for block in kept if block["type"] != "text" or block["text"].strip()]
    return with_calls(filled, "tool_use", [_tool_use(call) for call in calls])


def _tool_use(call: ToolCall) -> dict[str, Any]:
    function = call["function"]
    arguments = json.loads(function["arguments"])
    return {"type": "tool_use", "id": fitting_id(call["id"]), "name": function["name"], "input": arguments}


def _without_earlier_thinking(messages: Sequence[Message]) -> list[Message]:
    """The history with thinking only in the turn that is under way."""
    start = max((place for place, message in enumerate(messages) if message["role"] == "user"), default=0)
    earlier = deepcopy(list(messages[:start]))
    for message in earlier:
        for holder in (message, *message.get("tool_calls", ())):
            holder.get("extra_content", {}).pop("anthropic", None)
    return [*earlier, *messages[start:]]
