"""Google's generateContent."""

import json
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote, urlsplit

from recross._core.messages import Message, Outcome, Reply, Request, ToolCall
from recross._providers.faults import embedded_fault
from recross._providers.http import HttpProvider, bearer, merged
from recross._providers.reading import citations, count, ended, not_text, output_count, read_call
from recross._providers.sent_back import kept_with_call

_SETTING_NAMES = {"temperature": "temperature", "top_p": "topP", "max_tokens": "maxOutputTokens"}
_THINKING_BUDGETS = {"none": 0, "minimal": 1024, "low": 1024, "medium": 8192, "high": 24576}
_READ_IN_A_PART = {"text", "thought", "thoughtSignature", "functionCall", "partMetadata"}
_ACCOUNT_LIMITED = "PUP_LIMITED_DISABLED"


class Gemini(HttpProvider):
    key_variables = ("GOOGLE_API_KEY", "GEMINI_API_KEY")
    url_variables = ("GOOGLE_BASE_URL", "GOOGLE_GEMINI_BASE_URL")
    default_url = "https://generativelanguage.googleapis.com"

    def key_headers(self, key: str) -> dict[str, str]:
        return bearer(key) if self.spec.token_command else {"x-goog-api-key": key}

    def chat_url(self) -> str:
        path = urlsplit(self.base_url).path.rstrip("/")
        if path.endswith(":generateContent"):
            return self.base_url
        has_version = path.rpartition("/")[2].startswith("v1") or path.endswith("/publishers/google")
        model = quote(self.spec.model_name.removeprefix("models/"))
        return self.url(f"{'' if has_version else '/v1beta'}/models/{model}:generateContent")

    def body(self, request: Request) -> dict[str, Any]:
        messages, settings = list(request.messages), request.settings
        body: dict[str, Any] = {}
        if messages[0]["role"] == "system":
            body["systemInstruction"] = {"parts": [{"text": messages.pop(0)["content"]}]}
        body["contents"] = _contents(messages)
        if request.tools:
            declared = [
                {"name": tool["name"], "description": tool["description"], "parametersJsonSchema": tool["parameters"]}
                for tool in request.tools
            ]
            body["tools"] = [{"functionDeclarations": declared}]
        config = {theirs: settings[ours] for ours, theirs in _SETTING_NAMES.items() if ours in settings}
        if effort := settings.get("reasoning_effort"):
            config["thinkingConfig"] = self._thinking(effort)
        if request.schema:
            config |= {"responseMimeType": "application/json", "responseJsonSchema": request.schema}
        if config:
            body["generationConfig"] = config
        return merged(body, settings.get("extra"))

    def read(self, body: Any) -> Reply:
        if body.get("error"):
            return embedded_fault(body["error"])
        prompt_block = (body.get("promptFeedback") or {}).get("blockReason")
        candidate = {} if prompt_block else body["candidates"][0]
        reason = str(prompt_block or candidate.get("finishReason") or "")
        if reason == _ACCOUNT_LIMITED:
            return Reply(Outcome.FATAL, detail=f"{reason}: Google has limited this account. Settle that with Google")
        parts, usage = (candidate.get("content") or {}).get("parts") or [], body.get("usageMetadata")
        said = [part for part in parts if not part.get("thought")]
        prompt = count(usage, "promptTokenCount")
        written = (count(usage, "candidatesTokenCount") or 0) + (count(usage, "thoughtsTokenCount") or 0)
        reply = Reply(
            Outcome.ANSWERED,
            "".join(part.get("text") or "" for part in said),
            detail=reason,
            served_by=str(body.get("modelVersion") or ""),
            input_tokens=prompt,
            output_tokens=output_count(written, prompt, count(usage, "totalTokenCount")) if usage else None,
            cached_tokens=count(usage, "cachedContentTokenCount"),
            reasoning="".join(part.get("text") or "" for part in parts if part.get("thought")),
            tool_calls=[_call_in(part) for part in parts if part.get("functionCall")],
            unseen=not_text(kind for part in said for kind in part if part[kind] and kind not in _READ_IN_A_PART),
            beside=citations(candidate),
        )
        return ended(reply, "safety" if prompt_block else reason)

    def _thinking(self, effort: str) -> dict[str, Any]:
        takes_a_budget = effort == "none" or "gemini-2." in self.spec.model_name  # levels came with Gemini 3
        if takes_a_budget and effort in _THINKING_BUDGETS:
            return {"thinkingBudget": _THINKING_BUDGETS[effort]}
        return {"thinkingLevel": effort.upper()}


def _call_in(part: dict[str, Any]) -> ToolCall:
    call = read_call(part["functionCall"])
    # Only some routes give a call an id, and the others reject one.
    wanted_back = {"thought_signature": part.get("thoughtSignature"), "id": call["id"]}
    if any(wanted_back.values()):
        call["extra_content"] = {"google": {name: value for name, value in wanted_back.items() if value}}
    return call


def _contents(messages: Sequence[Message]) -> list[dict[str, Any]]:
    contents: list[dict[str, Any]] = []
    ids: dict[str, dict[str, str]] = {}
    for place, message in enumerate(messages):
        text, calls = message["content"], message.get("tool_calls", [])
        parts: list[dict[str, Any]] = [{"text": text}] if text or not calls else []
        for call in calls:
            theirs, function = kept_with_call(call, "google"), call["function"]
            ids[call["id"]] = {"id": theirs["id"]} if "id" in theirs else {}
            asked = {"name": function["name"], "args": json.loads(function["arguments"]), **ids[call["id"]]}
            signature = {"thoughtSignature": theirs["thought_signature"]} if "thought_signature" in theirs else {}
            parts.append({"functionCall": asked, **signature})
        if message["role"] == "tool":
            result = {"name": message["name"], "response": {"output": text}, **ids[message["tool_call_id"]]}
            parts = [{"functionResponse": result}]
            if messages[place - 1]["role"] == "tool":  # the results of one message's calls go back together
                contents[-1]["parts"] += parts
                continue
        contents.append({"role": "model" if message["role"] == "assistant" else "user", "parts": parts})
    return contents
