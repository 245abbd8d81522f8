"""OpenAI's Responses API. The whole conversation is sent each time, and the server is asked to store nothing."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from recross._core.messages import Message, Outcome, Reply, Request, ToolCall
from recross._providers import prompt_cache
from recross._providers.faults import embedded_fault, is_rejection_of
from recross._providers.http import HttpProvider, merged
from recross._providers.reading import (
    citations,
    content_parts,
    count,
    ended,
    fitting_id,
    not_text,
    output_count,
    read_call,
)
from recross._providers.sent_back import keeping, kept_with, says_the_same, with_calls
from recross._providers.streams import BROKEN_OFF, Stream

_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")


class Responses(HttpProvider):
    def __init__(self, chat: HttpProvider) -> None:
        """`chat` is the same model in the chat format, which knows the server's address and how it takes the key."""
        self._server = chat
        self.key_variables, self.url_variables = chat.key_variables, chat.url_variables
        self.default_url, self.needs_key = chat.default_url, chat.needs_key
        super().__init__(chat.spec)
        self.token_command = chat.token_command
        self._has_cache_options = prompt_cache.has_options(chat.spec)

    @cached_property
    def identity(self) -> str:
        return f"{self._server.identity} responses"

    def key_headers(self, key: str) -> dict[str, str]:
        return self._server.key_headers(key)

    def chat_url(self) -> str:
        return self._server.url("/responses")

    def body(self, request: Request) -> dict[str, Any]:
        items = [item for message in request.messages for item in _items(message)]
        body = {"model": self.spec.model_name, "input": items, "store": False, **request.settings}
        if limit := body.pop("max_tokens", None):
            body["max_output_tokens"] = limit
        if effort := body.pop("reasoning_effort", None):
            body["reasoning"] = {"effort": effort}
        if request.schema:
            body["text"] = {
                "format": {"type": "json_schema", "name": "judgment", "schema": request.schema, "strict": True}
            }
        if request.tools:
            # Strict, the default here, would mend the very arguments that a test is meant to see.
            body["tools"] = [{"type": "function", **tool, "strict": False} for tool in request.tools]
        if self._has_cache_options:
            body |= prompt_cache.options_for(request)
        return merged(body, body.pop("extra", None))

    def cached_prefixes(self, request: Request) -> Sequence[int]:
        return self._server.cached_prefixes(request) if self._has_cache_options else ()

    async def complete(self, request: Request) -> Reply:
        had_cache_options = self._has_cache_options
        reply = await super().complete(request)
        if had_cache_options and is_rejection_of(prompt_cache.OPTIONS, reply):  # a gateway that does not know them
            self._has_cache_options = False
            return await super().complete(request)
        return reply

    def read(self, body: Any) -> Reply:
        if body.get("error"):
            return embedded_fault(body["error"])
        texts, thoughts, others = [], [], []
        calls: list[ToolCall] = []
        for item in body["output"]:
            if item["type"] == "message":
                text, _, kinds = content_parts(item["content"])
                texts.append(text)
                others += kinds
            elif item["type"] == "reasoning":
                thoughts += [content_parts(item.get(name))[1] for name in ("summary", "content")]
            elif item["type"] == "function_call":
                calls.append(read_call(item))
            else:
                others.append(item["type"])
        usage = body.get("usage")
        prompt = count(usage, "input_tokens")
        reply = Reply(
            Outcome.ANSWERED,
            "\n\n".join(filter(None, texts)),
            served_by=str(body.get("model") or ""),
            input_tokens=prompt,
            output_tokens=output_count(count(usage, "output_tokens"), prompt, count(usage, "total_tokens")),
            cached_tokens=count(usage, "input_tokens_details", "cached_tokens"),
            cache_write_tokens=count(usage, "input_tokens_details", "cache_write_tokens"),
            reasoning="\n\n".join(filter(None, thoughts)),
            tool_calls=calls,
            unseen=not_text(others),
            beside=citations(*(item["content"] for item in body["output"] if item["type"] == "message")),
        )
        reply = keeping(reply, "openai", _to_keep(body["output"]))
        status = body.get("status") or "completed"
        if status == "incomplete":
            return ended(reply, (body.get("incomplete_details") or {}).get("reason") or "length")
        return ended(reply, status if status == "completed" else "error")

    def read_stream(self, stream: Stream) -> Reply:
        last = next((piece for piece in stream.pieces if piece.get("type") in _LAST_EVENTS), None)
        return self.read_safely(last["response"]) if last else BROKEN_OFF


def _to_keep(output: list[dict[str, Any]]) -> dict[str, Any]:
    """The items in their order, if they hold more than a history's messages do."""
    kept: list[dict[str, Any]] = []
    for item in output:
        if item["type"] == "message":
            said = {"type": "message", "role": "assistant", "content": content_parts(item["content"])[0]}
            kept.append(said | ({"phase": item["phase"]} if item.get("phase") else {}))
        elif item["type"] == "function_call":
            kept.append({"type": "function_call"})
        elif item["type"] == "reasoning" and item.get("encrypted_content"):  # the server stores none to look up by id
            kept.append({name: item[name] for name in ("type", "id", "summary", "encrypted_content")})
    holds_more = any("phase" in item or item["type"] == "reasoning" for item in kept)
    return {"items": kept} if holds_more else {}


def _items(message: Message) -> list[dict[str, Any]]:
    if message["role"] == "tool":
        call_id = fitting_id(message["tool_call_id"])
        return [{"type": "function_call_output", "call_id": call_id, "output": message["content"]}]
    calls = message.get("tool_calls", [])
    stored = kept_with(message, "openai")
    kept = stored.get("items") or stored.get("reasoning", [])  # older journals hold the reasoning alone
    if not (kept and says_the_same(kept, lambda item: item.get("content", ""), message)):
        phases = [{"phase": item["phase"]} for item in kept if "phase" in item]
        said = {"role": message["role"], "content": message["content"], **(phases[-1] if phases else {})}
        kept = [item for item in kept if item["type"] == "reasoning"]
        kept += [said] if message["content"] or not calls else []
    made = [{"type": "function_call", "call_id": fitting_id(call["id"]), **call["function"]} for call in calls]
    return with_calls(kept, "function_call", made)
