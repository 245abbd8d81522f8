"""Google's generateContent."""

from typing import Any
from urllib.parse import quote, urlsplit

from recross._core.messages import Outcome, Reply, Request
from recross._providers.faults import embedded_fault
from recross._providers.http import HttpProvider, count, finished, merged

_SETTING_NAMES = {"temperature": "temperature", "top_p": "topP", "max_tokens": "maxOutputTokens"}
_BLOCKS = "SAFETY RECITATION BLOCKLIST PROHIBITED_CONTENT SPII LANGUAGE ESCALATION MODEL_ARMOR"
_FINISH_REASONS = {
    "STOP": Outcome.ANSWERED,
    "MAX_TOKENS": Outcome.TRUNCATED,
    "CONTINUATION": Outcome.TRUNCATED,
    **dict.fromkeys(_BLOCKS.split(), Outcome.BLOCKED),
}
_ACCOUNT_LIMITED = "PUP_LIMITED_DISABLED"


class Gemini(HttpProvider):
    key_variables = ("GOOGLE_API_KEY", "GEMINI_API_KEY")
    url_variables = ("GOOGLE_BASE_URL", "GOOGLE_GEMINI_BASE_URL")
    default_url = "https://generativelanguage.googleapis.com"

    def headers(self) -> dict[str, str]:
        return {"x-goog-api-key": self.key}

    def chat_url(self) -> str:
        has_version = urlsplit(self.base_url).path.rstrip("/").rpartition("/")[2].startswith("v1")
        model = quote(self.spec.model_name.removeprefix("models/"))
        return self.url(f"{'' if has_version else '/v1beta'}/models/{model}:generateContent")

    def body(self, request: Request) -> dict[str, Any]:
        body: dict[str, Any] = {"contents": []}
        for message in request.messages:
            parts = [{"text": message["content"]}]
            if message["role"] == "system":
                body["systemInstruction"] = {"parts": parts}
            else:
                body["contents"].append({"role": "user" if message["role"] == "user" else "model", "parts": parts})
        settings = request.settings
        config = {theirs: settings[ours] for ours, theirs in _SETTING_NAMES.items() if ours in settings}
        if effort := settings.get("reasoning_effort"):
            config["thinkingConfig"] = {"thinkingBudget": 0} if effort == "none" else {"thinkingLevel": effort.upper()}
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
        reason = prompt_block or candidate.get("finishReason")
        if reason == _ACCOUNT_LIMITED:
            return Reply(Outcome.FATAL, detail=f"{reason}: Google has limited this account. Settle that with Google")
        outcome = Outcome.BLOCKED if prompt_block else _FINISH_REASONS.get(str(reason))
        if outcome is None:
            return Reply(Outcome.RETRYABLE, detail=f"the reply ended with the finish reason {reason!r}")
        parts = (candidate.get("content") or {}).get("parts") or []
        text = "".join(part.get("text", "") for part in parts if not part.get("thought"))
        usage = body.get("usageMetadata")
        written = (count(usage, "candidatesTokenCount") or 0) + (count(usage, "thoughtsTokenCount") or 0)
        return Reply(
            finished(outcome, text),
            text,
            detail=str(reason),
            served_by=str(body.get("modelVersion") or ""),
            input_tokens=count(usage, "promptTokenCount"),
            output_tokens=written if usage else None,
            cached_tokens=count(usage, "cachedContentTokenCount"),
        )
