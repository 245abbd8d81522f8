"""Servers that imitate OpenAI, each with its own address, key and quirks."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from recross._core.messages import Request
from recross._core.models import ModelSpec
from recross._providers.http import bearer
from recross._providers.openai import ChatCompletions
from recross._providers.presets import PRESETS


class Azure(ChatCompletions):
    """The model's name is a deployment that the user named, so nothing is inferred from it."""

    key_variables = ("AZURE_OPENAI_API_KEY", "AZUREAI_OPENAI_API_KEY")
    url_variables = ("AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_BASE_URL", "AZUREAI_OPENAI_BASE_URL")

    @property
    def limit_field(self) -> str:
        return "max_completion_tokens"

    def key_headers(self, key: str) -> dict[str, str]:
        return bearer(key) if self.spec.token_command else {"api-key": key}

    def url(self, path: str, query: str = "") -> str:
        """The portal shows the address in many forms: the resource alone, or with any part of a deployment's route."""
        address = urlsplit(super().url(""))
        resource, route = re.split(r"/openai(?=/v1$|/deployments/|$)|$", address.path, maxsplit=1)
        version = self.spec.api_version or os.getenv("AZURE_OPENAI_API_VERSION") or os.getenv("OPENAI_API_VERSION")
        has_version = "api-version=" in address.query
        if route == "/v1" or path != "/chat/completions" or not (version or has_version):
            route, query = "/v1", ""
        else:
            route = route or f"/deployments/{quote(self.spec.model_name, safe='')}"
            query = "" if has_version else urlencode({"api-version": version})
        query = "&".join(filter(None, (address.query, query)))
        return address._replace(path=f"{resource}/openai{route}{path}", query=query).geturl()


class OpenRouter(ChatCompletions):
    key_variables = ("OPENROUTER_API_KEY",)
    url_variables = ("OPENROUTER_BASE_URL",)
    default_url = "https://openrouter.ai/api/v1"

    def body(self, request: Request) -> dict[str, Any]:
        body = super().body(request)
        if effort := body.pop("reasoning_effort", None):
            body.setdefault("reasoning", {"effort": effort})
        if self.cached_prefixes(request):
            body.setdefault("cache_control", {"type": "ephemeral"})  # these models cache only when asked
        return body

    def cached_prefixes(self, request: Request) -> Sequence[int]:
        length = len(request.messages)
        return [length] if self.spec.model_name.startswith("anthropic/") and length > 1 else []


class PresetServer(ChatCompletions):
    """A server that differs from OpenAI's only in ways that a row of data can say."""

    def __init__(self, spec: ModelSpec) -> None:
        self._preset = preset = PRESETS[spec.provider]
        self.default_url, self.key_variables, self.needs_key = preset.url, preset.key_variables, preset.needs_key
        self.url_variables = (f"{spec.provider.upper()}_BASE_URL",)
        self.call_id_pattern = preset.call_id_pattern or self.call_id_pattern
        self.may_cut_prompts = preset.may_cut_prompts
        self.wants_all_reasoning = preset.wants_all_reasoning
        super().__init__(spec)

    def url(self, path: str, query: str = "") -> str:
        # Many of these servers' own clients take the host alone.
        root = "" if urlsplit(self.base_url).path.strip("/") else urlsplit(self.default_url).path
        return super().url(root + path, query)

    def response_format(self, schema: Mapping[str, Any]) -> dict[str, Any]:
        return super().response_format(schema) if self._preset.takes_schema else {"type": "json_object"}

    def body(self, request: Request) -> dict[str, Any]:
        body = super().body(request)
        if self._preset.is_strict:
            body.pop("stream_options", None)
            messages = body["messages"]
            for place in reversed(range(1, len(messages))):
                if (messages[place - 1]["role"], messages[place]["role"]) == ("tool", "user"):
                    messages.insert(place, {"role": "assistant", "content": "…"})
        return body
