"""OpenAI's chat completions, and any server that speaks them."""

from collections.abc import Mapping
from typing import Any

from recross._core.messages import Message, Outcome, Reply, Request, ToolCall
from recross._providers.base import Batches
from recross._providers.faults import embedded_fault
from recross._providers.http import HttpProvider, merged
from recross._providers.reading import (
    LOST_CALL,
    content_parts,
    count,
    ended,
    fitting_id,
    not_text,
    output_count,
    read_call,
    sent_back,
)
from recross._providers.streams import BROKEN_OFF, Stream, joined_calls

# Servers that send these beside a tool call reject the call's result unless they come back with it.
_RETURNED_REASONING = ("reasoning_content", "reasoning_details")
_OTHER_OUTPUT = ("audio", "images", "videos", "executed_tools")


class ChatCompletions(HttpProvider):
    """The wire format. Subclasses say where it is served and how their server differs."""

    call_id_pattern = r"[\w.:-]{1,40}"

    @property
    def limit_field(self) -> str:
        return "max_tokens"

    def chat_url(self) -> str:
        return self.url("/chat/completions")

    def response_format(self, schema: Mapping[str, Any]) -> dict[str, Any]:
        return {"type": "json_schema", "json_schema": {"name": "judgment", "schema": schema, "strict": True}}

    def body(self, request: Request) -> dict[str, Any]:
        messages = [message if len(message) == 2 else self._with_tools(message) for message in request.messages]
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
            or (LOST_CALL if reason == "tool_calls" and not calls else ""),
        )
        return ended(reply, reason)

    def read_stream(self, stream: Stream) -> Reply:
        body: dict[str, Any] = {}
        message: dict[str, list[Any]] = {}
        reason = None
        for piece in stream.pieces:
            body |= {name: piece[name] for name in ("model", "usage") if piece.get(name)}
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

    def _with_tools(self, message: Message) -> dict[str, Any]:
        plain = {"role": message["role"], "content": message["content"]}
        if message["role"] == "tool":
            return plain | {"tool_call_id": fitting_id(message["tool_call_id"], self.call_id_pattern)}
        if not (calls := message.get("tool_calls")):
            return plain
        sent = [
            {"id": fitting_id(call["id"], self.call_id_pattern), "type": "function", "function": call["function"]}
            | ({"extra_content": {"google": signature}} if (signature := sent_back(call, "google")) else {})
            for call in calls
        ]
        return plain | sent_back(calls[0], "message") | {"tool_calls": sent}


class OpenAi(ChatCompletions):
    key_variables = ("OPENAI_API_KEY",)
    url_variables = ("OPENAI_BASE_URL",)
    default_url = "https://api.openai.com/v1"
    _limit_field: str | None = None

    @property
    def may_cut_prompts(self) -> bool:  # type: ignore[override]
        return self.base_url != self.default_url

    @property
    def limit_field(self) -> str:
        # OpenAI's reasoning models reject the old name. Imitators may ignore the new one without a word, which would
        # lift the limit, so they get the old name until they object to it.
        return self._limit_field or ("max_completion_tokens" if "api.openai.com" in self.base_url else "max_tokens")

    async def complete(self, request: Request) -> Reply:
        used = self.limit_field
        reply = await super().complete(request)
        is_about_the_name = reply.detail.startswith(("HTTP 400", "HTTP 422")) and "max_tokens" in reply.detail
        if used == "max_tokens" and reply.outcome is Outcome.FATAL and is_about_the_name:
            self._limit_field = "max_completion_tokens"
            return await super().complete(request)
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
    if calls and (reasoning := {name: message[name] for name in _RETURNED_REASONING if message.get(name)}):
        calls[0]["extra_content"] = calls[0].get("extra_content", {}) | {"message": reasoning}
    return calls


def _joined(name: str, parts: list[Any]) -> Any:
    """One field of a message, from its pieces in a stream."""
    if name == "function_call":
        return next(iter(joined_calls({"index": 0, "function": part} for part in parts)), None)
    if name == "tool_calls":
        return joined_calls(parts)
    return "".join(parts) if all(isinstance(part, str) for part in parts) else parts
