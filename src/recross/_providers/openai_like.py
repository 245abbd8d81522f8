"""Servers that imitate OpenAI, each with its own address, key and quirks."""

import os
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from recross._core.messages import Request
from recross._providers.openai import ChatCompletions


class Azure(ChatCompletions):
    """The model's name is a deployment that the user named, so nothing is inferred from it."""

    key_variables = ("AZURE_OPENAI_API_KEY", "AZUREAI_OPENAI_API_KEY")
    url_variables = ("AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_BASE_URL", "AZUREAI_OPENAI_BASE_URL")

    @property
    def limit_field(self) -> str:
        return "max_completion_tokens"

    def headers(self) -> dict[str, str]:
        return {"api-key": self.key}

    def chat_url(self) -> str:
        if urlsplit(self.base_url).path.rstrip("/").endswith("/openai/v1"):
            return super().chat_url()
        version = self.spec.api_version or os.getenv("AZURE_OPENAI_API_VERSION") or os.getenv("OPENAI_API_VERSION")
        if not version:
            return self.url("/openai/v1/chat/completions")
        deployment = quote(self.spec.model_name, safe="")
        return self.url(f"/openai/deployments/{deployment}/chat/completions", urlencode({"api-version": version}))


class OpenRouter(ChatCompletions):
    key_variables = ("OPENROUTER_API_KEY",)
    url_variables = ("OPENROUTER_BASE_URL",)
    default_url = "https://openrouter.ai/api/v1"

    def body(self, request: Request) -> dict[str, Any]:
        body = super().body(request)
        if effort := body.pop("reasoning_effort", None):
            body.setdefault("reasoning", {"effort": effort})
        if self.spec.model_name.startswith("anthropic/") and len(request.messages) > 1:
            body.setdefault("cache_control", {"type": "ephemeral"})  # these models cache only when asked
        return body


class DeepSeek(ChatCompletions):
    key_variables = ("DEEPSEEK_API_KEY",)
    url_variables = ("DEEPSEEK_BASE_URL",)
    default_url = "https://api.deepseek.com"

    def response_format(self, schema: Mapping[str, Any]) -> dict[str, Any]:
        return {"type": "json_object"}


class Ollama(ChatCompletions):
    key_variables = ("OLLAMA_API_KEY",)
    url_variables = ("OLLAMA_BASE_URL",)
    default_url = "http://localhost:11434/v1"
    needs_key = False


class Vllm(ChatCompletions):
    key_variables = ("VLLM_API_KEY",)
    url_variables = ("VLLM_BASE_URL",)
    default_url = "http://localhost:8000/v1"
    needs_key = False
