"""Loopback stand-ins for the vendors' APIs. Each rejects what the real one is documented to reject."""

import json
from datetime import UTC, datetime

from aiohttp import web

from support.server import Loopback, completion

KEY = "sk-planted-0123456789abcdef"
JUDGMENT = '{"reason": "Fine.", "identify": 9, "handle": 8, "consistency": 7}'


class Rejected(Exception):
    def __init__(self, message, status=400, param=None):
        self.response = web.json_response({"error": {"message": message, "param": param}}, status=status)


def need(condition, message, status=400, param=None):
    if not condition:
        raise Rejected(message, status, param)


def need_alternation(roles, texts):
    need(all(texts), "empty content")
    need(
        roles[-1] == "user" and all((role == "user") == (n % 2 == 0) for n, role in enumerate(roles)),
        "roles must alternate",
    )


def only(body, allowed):
    for name in body:
        need(name in allowed, f"Unsupported parameter: '{name}'", param=name)


def text_for(model):
    return JUDGMENT if "judge" in model else "An answer."


def chat_completions(body, limit, formats=("json_schema", "json_object"), more=("temperature",)):
    only(body, {"model", "messages", "response_format", limit, *more})
    messages = body["messages"][body["messages"][0]["role"] == "system" :]
    need_alternation([m["role"] for m in messages], [m["content"] for m in messages])
    if wanted := body.get("response_format"):
        need(wanted["type"] in formats, "This response_format type is unavailable")
        need(wanted["type"] != "json_object" or "json" in str(messages).lower(), "the prompt must mention JSON")
        if schema := wanted.get("json_schema", {}).get("schema"):
            need(
                set(schema["required"]) == set(schema["properties"]) and schema["additionalProperties"] is False,
                "not strict",
            )
    usage = {"prompt_tokens": 10 * len(messages), "completion_tokens": 5}
    return completion(text_for(body["model"]), reasoning="hidden", reasoning_content="hidden") | {"usage": usage}


def anthropic_message(body):
    only(body, {"model", "max_tokens", "messages", "system", "output_config", "cache_control", "thinking"})
    need("max_tokens" in body, "max_tokens: Field required")
    need_alternation([m["role"] for m in body["messages"]], [m["content"] for m in body["messages"]])
    need('"minimum"' not in json.dumps(body.get("output_config")), "minimum is not supported")
    usage = {"input_tokens": 10 * len(body["messages"]), "cache_read_input_tokens": 100, "output_tokens": 5}
    content = [{"type": "thinking", "thinking": "hidden"}, {"type": "text", "text": text_for(body["model"])}]
    return {"type": "message", "model": "served", "content": content, "stop_reason": "end_turn", "usage": usage}


def gemini_content(body, model):
    only(body, {"contents", "systemInstruction", "generationConfig", "safetySettings"})
    only(body.get("generationConfig", {}), {"temperature", "maxOutputTokens", "responseMimeType", "responseJsonSchema"})
    need({part["role"] for part in body["contents"]} <= {"user", "model"}, "Please use a valid role: user, model")
    need_alternation([c["role"] for c in body["contents"]], [c["parts"][0]["text"] for c in body["contents"]])
    parts = [{"text": "hidden", "thought": True}, {"text": text_for(model)}]
    usage = {"promptTokenCount": 10 * len(body["contents"]), "candidatesTokenCount": 2, "thoughtsTokenCount": 3}
    return {"candidates": [{"content": {"parts": parts}, "finishReason": "STOP"}], "usageMetadata": usage}


class Vendors(Loopback):
    """Serves each vendor under /NAME. `override` answers chat calls in their place."""

    def __init__(self):
        self.chats, self.override = [], None
        self.files, self.batches, self.batches_are_done, self.drop_from_batch = {}, {}, True, 0
        self.listed, self.most_in_a_batch, self.on_submit = [], 1000, lambda: None
        super().__init__(self._handle)

    async def _handle(self, request):
        vendor, _, path = request.path[1:].partition("/")
        try:
            self._check_key(vendor, request)
            if "batches" in path or "files" in path:
                answer = await getattr(self, f"_{vendor}_batches")(request, path)
            else:
                self.chats.append(body := await request.json())
                answer = self.override() if self.override else self._chat(vendor, path, request.query, body)
        except Rejected as rejection:
            return rejection.response
        return web.json_response(answer) if isinstance(answer, dict) else answer

    def _check_key(self, vendor, request):
        header = {"anthropic": "x-api-key", "google": "x-goog-api-key", "azure": "api-key"}.get(vendor, "Authorization")
        given = request.headers.get(header, "")
        need(KEY not in request.path_qs, "the key is in the URL")
        need(vendor in ("ollama", "vllm") or given.removeprefix("Bearer ") == KEY, f"Incorrect API key: {given}", 401)
        need(vendor != "anthropic" or "anthropic-version" in request.headers, "anthropic-version: header is required")

    def _chat(self, vendor, path, query, body):
        if vendor == "anthropic":
            need(path == "v1/messages", "not found", 404)
            return anthropic_message(body)
        if vendor == "google":
            need(path.startswith("v1beta/models/") and path.endswith(":generateContent"), "not found", 404)
            return gemini_content(body, path)
        if vendor == "azure":
            by_deployment = path == f"openai/deployments/{body['model']}/chat/completions" and "api-version" in query
            need(by_deployment or path == "openai/v1/chat/completions", "Resource not found", 404)
        else:
            need(path == "chat/completions", "not found", 404)
        if vendor in ("openai", "azure"):  # as reasoning models
            return chat_completions(body, "max_completion_tokens", more=("reasoning_effort",))
        return chat_completions(body, "max_tokens", ("json_object",) if vendor == "deepseek" else ("json_schema",))

    def _answered(self, items):
        """In no particular order, and perhaps not all."""
        kept, self.drop_from_batch = items[self.drop_from_batch :], 0
        return web.Response(text="\n".join(map(json.dumps, reversed(kept))))

    async def _openai_batches(self, request, path):
        if path == "files":
            form = await request.post()
            need(form["purpose"] == "batch", "wrong purpose")
            self.files[name := f"file-{len(self.files)}"] = [json.loads(line) for line in form["file"].file]
            return {"id": name}
        if path == "batches" and request.method == "GET":
            return {"data": self.listed}
        if path == "batches":
            order = await request.json()
            need(order["completion_window"] == "24h" and order["endpoint"] == "/v1/chat/completions", "wrong order")
            self.batches[name := f"batch-{len(self.batches)}"] = self.files[order["input_file_id"]]
            self.listed.append({"id": name, "metadata": order["metadata"]})
            return self.on_submit() or {"id": name}
        name = path.split("/")[1]
        if path.startswith("batches/") and len(self.batches[name]) > self.most_in_a_batch:
            del self.batches[name][:]
            return {"status": "failed", "errors": {"data": [{"code": "token_limit_exceeded"}]}}
        if path.startswith("batches/"):
            return (
                {"status": "completed", "output_file_id": name} if self.batches_are_done else {"status": "in_progress"}
            )
        return self._answered(
            [
                {
                    "custom_id": line["custom_id"],
                    "response": {"status_code": 200, "body": chat_completions(line["body"], "max_tokens")},
                }
                for line in self.batches[name]
            ]
        )

    async def _anthropic_batches(self, request, path):
        if request.method == "POST":
            items = (await request.json())["requests"]
            need(all(item["custom_id"].isalnum() and len(item["custom_id"]) <= 64 for item in items), "bad custom_id")
            self.batches[name := f"batch-{len(self.batches)}"] = items
            counts = {"processing": len(items), "succeeded": 0}
            self.listed.append({"id": name, "created_at": datetime.now(UTC).isoformat(), "request_counts": counts})
            return self.on_submit() or {"id": name}
        if path.endswith("/batches"):
            return {"data": self.listed}
        if not path.endswith("/results"):
            return {"processing_status": "ended" if self.batches_are_done else "in_progress"}
        return self._answered(
            [
                {
                    "custom_id": item["custom_id"],
                    "result": {"type": "succeeded", "message": anthropic_message(item["params"])},
                }
                for item in self.batches[path.split("/")[-2]]
            ]
        )
