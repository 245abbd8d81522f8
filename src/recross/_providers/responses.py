"""OpenAI's Responses API. The whole conversation is sent each time, and the server is asked to store nothing."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from recross._core.messages import Message, Outcome, Reply, Request, ToolCall
from recross._providers.faults import embedded_fault
from recross._providers.http import HttpProvider, merged
from recross._providers.reading import (
    content_parts,
    count,
    ended,
    fitting_id,
    not_text,
    output_count,
    read_call,
    sent_back,
)
from recross._providers.streams import BROKEN_OFF, Stream

_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")


class Responses(HttpProvider):
    def __init__(self, chat: HttpProvider) -> None:
        """`chat` is the same model in the chat format, which knows the server's address and how it takes the key."""
        self._server = chat
        self.key_variables, self.url_variables = chat.key_variables, chat.url_variables
        self.default_url, self.needs_key = chat.default_url, chat.needs_key
        super().__init__(chat.spec)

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
        return merged(body, body.pop("extra", None))

    def read(self, body: Any) -> Reply:
        if body.get("error"):
            return embedded_fault(body["error"])
        texts, thoughts, others = [], [], []
        calls: list[ToolCall] = []
        reasoning_items = []
        for item in body["output"]:
            if item["type"] == "message":
                text, _, kinds = content_parts(item["content"])
                texts.append(text)
                others += kinds
            elif item["type"] == "reasoning":
                thoughts += [content_parts(item.get(name))[1] for name in ("summary", "content")]
                if item.get("encrypted_content"):
                    reasoning_items.append(
                        {name: item[name] for name in ("type", "id", "summary", "encrypted_content")}
                    )
            elif item["type"] == "function_call":
                calls.append(read_call(item))
            else:
                others.append(item["type"])
        if calls and reasoning_items:
            calls[0]["extra_content"] = {"openai": {"reasoning": reasoning_items}}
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
        )
        status = body.get("status") or "completed"
        if status == "incomplete":
            return ended(reply, (body.get("incomplete_details") or {}).get("reason") or "length")
        return ended(reply, status if status == "completed" else "error")

    def read_stream(self, stream: Stream) -> Reply:
        last = next((piece for piece in stream.pieces if piece.get("type") in _LAST_EVENTS), None)
        return self.read_safely(last["response"]) if last else BROKEN_OFF


def _items(message: Message) -> Iterator[dict[str, Any]]:
    if message["role"] == "tool":
        call_id = fitting_id(message["tool_call_id"])
        yield {"type": "function_call_output", "call_id": call_id, "output": message["content"]}
        return
    calls = message.get("tool_calls", [])
    yield from sent_back(calls[0], "openai").get("reasoning", []) if calls else ()
    if message["content"] or not calls:
        yield {"role": message["role"], "content": message["content"]}
    for call in calls:
        yield {"type": "function_call", "call_id": fitting_id(call["id"]), **call["function"]}
