"""OpenAI's chat completions, and any server that speaks them."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from recross._core.messages import Message, Outcome, Reply, Request, ToolCall
from recross._core.models import ModelSpec
from recross._providers import prompt_cache
from recross._providers.base import Batches
from recross._providers.faults import embedded_fault, is_rejection_of
from recross._providers.http import HttpProvider, merged
from recross._providers.reading import (
    LOST_CALL,
    citations,
    content_parts,
    count,
    ended,
    fitting_id,
    not_text,
    output_count,
    read_call,
    unknown_text,
)
from recross._providers.responses import Responses
from recross._providers.sent_back import keeping, kept_with, kept_with_call
from recross._providers.streams import BROKEN_OFF, Stream, joined_calls
from recross._reading.messages.beside import CITATIONS

# Where tools are offered, servers that send these reject a history in which they do not come back.
_RETURNED_REASONING = ("reasoning_content", "reasoning_details")
_IN_A_HISTORY = ("role", "content", "refusal", "tool_calls", "function_call")
_OTHER_OUTPUT = ("audio", "images", "videos", "executed_tools")


class ChatCompletions(HttpProvider):
    """The wire format. Subclasses say where it is served and how their server differs."""

    call_id_pattern = r"[\w.:-]{1,40}"
    wants_all_reasoning = False
    """Whether every assistant message must have `reasoning_content` where tools are offered, even if it is empty."""
    _responses: Responses | None = None
    """Takes the requests with tools, once the server has said that this format cannot."""

    @property
    def limit_field(self) -> str:
        return "max_tokens"

    def chat_url(self) -> str:
        return self.url("/chat/completions")

    def response_format(self, schema: Mapping[str, Any]) -> dict[str, Any]:
        return {"type": "json_schema", "json_schema": {"name": "judgment", "schema": schema, "strict": True}}

    def body(self, request: Request) -> dict[str, Any]:
        messages = [self._sent(message, has_tools=bool(request.tools)) for message in request.messages]
        body = {"model": self.spec.model_name, "messages": messages, **request.settings}
        if "max_tokens" in body:
            body[self.limit_field] = body.pop("max_tokens")
        if request.schema:
            body["response_format"] = self.response_format(request.schema)
        if request.tools:
            body["tools"] = [{"type": "function", "function": tool} for tool in request.tools]
        if body.get("extra", {}).get("stream"):
            body["stream_options"] = {"include_usage": True}
        return merged(body, body.pop("extra", None))

    def read(self, body: Any) -> Reply:
        if error := body.get("error") or body["choices"][0].get("error"):
            return embedded_fault(error)
        choice, usage = body["choices"][0], body.get("usage")
        reason = str(choice.get("finish_reason") or "")
        message = choice.get("message") or {} if reason.lower() not in ("", "stop") else choice["message"]
        text, thoughts, others = content_parts(message.get("content"))
        prompt = count(usage, "prompt_tokens")
        calls = _calls_in(message)
        kept = {
            name: value for name, value in message.items() if value and name not in (*_IN_A_HISTORY, *_OTHER_OUTPUT)
        }
        reply = Reply(
            Outcome.ANSWERED,
            "\n\n".join(filter(None, (text, content_parts(message.get("refusal"))[0]))),
            served_by=str(body.get("model") or ""),
            input_tokens=prompt,
            output_tokens=output_count(count(usage, "completion_tokens"), prompt, count(usage, "total_tokens")),
            cached_tokens=count(usage, "prompt_tokens_details", "cached_tokens")
            or count(usage, "prompt_cache_hit_tokens"),
            cache_write_tokens=count(usage, "prompt_tokens_details", "cache_write_tokens"),
            reasoning=str(message.get("reasoning_content") or message.get("reasoning") or thoughts),
            tool_calls=calls,
            unseen=not_text([*others, *filter(message.get, _OTHER_OUTPUT)])
            or (LOST_CALL if reason == "tool_calls" and not calls else "")
            or unknown_text(kept),
            beside=citations(body, message, message.get("content")),
        )
        return ended(keeping(reply, "message", kept), reason)

    def read_stream(self, stream: Stream) -> Reply:
        body: dict[str, Any] = {}
        message: dict[str, list[Any]] = {}
        reason = None
        for piece in stream.pieces:
            body |= {name: piece[name] for name in ("model", "usage", *CITATIONS) if piece.get(name)}
            for choice in piece.get("choices") or ():
                if not choice.get("index"):
                    reason = choice.get("finish_reason") or reason
                    for name, part in (choice.get("delta") or {}).items():
                        message.setdefault(name, []).extend(part if isinstance(part, list) else filter(None, [part]))
        if not (reason or stream.says_done):
            return BROKEN_OFF
        whole = {name: _joined(name, parts) for name, parts in message.items()}
        return self.read_safely(body | {"choices": [{"finish_reason": reason, "message": whole}]})

    def read_error(self, status: int, body: Any, headers: Mapping[str, str]) -> Reply:
        # Some hosts send a filtered completion, partial text and all, with an error status.
        if isinstance(body, dict) and "choices" in body:
            reply = self.read_safely(body)
            if reply.outcome is Outcome.BLOCKED:
                return reply
        error = body.get("error") if isinstance(body, dict) else None
        if isinstance(error, dict) and error.get("code") == "tool_use_failed":  # Groq, on a call that it cannot parse
            written = str(error.get("failed_generation") or "")
            return ended(Reply(Outcome.ANSWERED, written, unseen=LOST_CALL), error["code"])
        return super().read_error(status, body, headers)

    async def complete(self, request: Request) -> Reply:
        if request.tools and self._responses:
            return await self._responses.complete(request)
        sent_all_reasoning = self.wants_all_reasoning
        reply = await super().complete(request)
        if not request.tools:
            return msgspec.structs.replace(reply, extra_content={}) if reply.extra_content else reply
        if is_rejection_of("/v1/responses", reply):
            return await self._through_responses(request, reply)
        if not sent_all_reasoning and is_rejection_of("reasoning_content", reply):  # DeepSeek, behind a gateway
            self.wants_all_reasoning = True
            return await super().complete(request)
        return reply

    async def close(self) -> None:
        await super().close()
        if self._responses:
            await self._responses.close()

    async def _through_responses(self, request: Request, rejection: Reply) -> Reply:
        """GPT-5.6 takes tools here only with its reasoning turned off, which would test another model."""
        complaint = rejection.detail.partition(". Remove or change")[0]
        if self.spec.api == "chat":
            return Reply(Outcome.FATAL, detail=f"{complaint}. Give the model `api: responses`")
        self._responses = self._responses or Responses(self)
        reply = await self._responses.complete(request)
        if reply.outcome is Outcome.FATAL and reply.detail.startswith(("HTTP 404", "HTTP 405")):
            return Reply(Outcome.FATAL, detail=f"{complaint}. Use a server that has that route, with `api: responses`")
        return reply

    def _sent(self, message: Message, *, has_tools: bool) -> dict[str, Any]:
        sent: dict[str, Any] = {"role": message["role"], "content": message["content"]}
        if message["role"] == "tool":
            sent["tool_call_id"] = fitting_id(message["tool_call_id"], self.call_id_pattern)
        if message["role"] != "assistant":
            return sent
        calls = message.get("tool_calls", [])
        if has_tools and self.wants_all_reasoning:
            sent["reasoning_content"] = ""
        if calls:
            sent["tool_calls"] = [self._sent_call(call) for call in calls]
        kept = kept_with(message, "message")
        if not kept:
            return sent
        return sent | {name: kept[name] for name in _RETURNED_REASONING if name in kept}

    def _sent_call(self, call: ToolCall) -> dict[str, Any]:
        sent = {"id": fitting_id(call["id"], self.call_id_pattern), "type": "function", "function": call["function"]}
        signature = kept_with_call(call, "google")
        return sent | {"extra_content": {"google": signature}} if signature else sent


class OpenAi(ChatCompletions):
    key_variables = ("OPENAI_API_KEY",)
    url_variables = ("OPENAI_BASE_URL",)
    default_url = "https://api.openai.com/v1"

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec)
        self._limit_field: str | None = None
        self._has_cache_options = prompt_cache.has_options(spec)

    @property
    def may_cut_prompts(self) -> bool:  # type: ignore[override]
        return self.base_url != self.default_url

    @property
    def limit_field(self) -> str:
        # OpenAI's reasoning models reject the old name. Imitators may ignore the new one without a word, which would
        # lift the limit, so they get the old name until they object to it.
        return self._limit_field or ("max_completion_tokens" if "api.openai.com" in self.base_url else "max_tokens")

    def body(self, request: Request) -> dict[str, Any]:
        body = super().body(request)
        return prompt_cache.options_for(request) | body if self._has_cache_options else body

    def cached_prefixes(self, request: Request) -> Sequence[int]:
        return [len(request.messages)] if self._has_cache_options and prompt_cache.is_written(request) else ()

    async def complete(self, request: Request) -> Reply:
        used_old_name = self.limit_field == "max_tokens"
        had_cache_options = self._has_cache_options
        reply = await super().complete(request)
        if used_old_name and is_rejection_of("max_tokens", reply):
            self._limit_field = "max_completion_tokens"
            return await self.complete(request)
        if had_cache_options and is_rejection_of(prompt_cache.OPTIONS, reply):  # a gateway that does not know them
            self._has_cache_options = False
            return await self.complete(request)
        return reply

    def batches(self) -> Batches | None:
        from recross._providers.openai_batches import OpenAiBatches

        return None if self.slots - {"token"} else OpenAiBatches(self)


def _calls_in(message: Mapping[str, Any]) -> list[ToolCall]:
    calls = []
    for given in message.get("tool_calls") or filter(None, [message.get("function_call")]):
        calls.append(call := read_call(given))
        if isinstance(given.get("extra_content"), dict):
            call["extra_content"] = given["extra_content"]
    return calls


def _joined(name: str, parts: list[Any]) -> Any:
    """One field of a message, from its pieces in a stream."""
    if name == "function_call":
        return next(iter(joined_calls({"index": 0, "function": part} for part in parts)), None)
    if name == "tool_calls":
        return joined_calls(parts)
    return "".join(parts) if all(isinstance(part, str) for part in parts) else parts
