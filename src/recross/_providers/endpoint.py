"""The user's own chatbot, described in the study file."""

import hashlib
import json
import os
import re
from functools import cached_property
from typing import Any

from recross._core.errors import RecrossError, unknown
from recross._core.messages import Outcome, Reply, Request
from recross._core.models import ModelSpec
from recross._providers.http import HttpProvider, finished

_SLOT = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_SLOTS = ("messages", "message", "history", "system", "conversation_id")


class OwnEndpoint(HttpProvider):
    needs_key = False

    def __init__(self, spec: ModelSpec) -> None:
        if spec.endpoint is None:
            raise RecrossError(f"{spec.model}: describe it in a study file, under `endpoint` (url, body and reply).")
        self._endpoint = spec.endpoint
        self.default_url = _with_variables(spec.endpoint.url)
        super().__init__(spec)
        self._variables = _VARIABLE.findall(" ".join([spec.endpoint.url, *spec.endpoint.headers.values()]))
        self.secrets += [os.environ.get(name, "").strip() for name in self._variables]
        self._headers = {name: _with_variables(value) for name, value in spec.endpoint.headers.items()}
        self._slots = set(_SLOT.findall(json.dumps(spec.endpoint.body)))
        self.keeps_history = not self._slots & {"messages", "history"}
        self._check_description()

    @cached_property
    def identity(self) -> str:
        shape = json.dumps([self._endpoint.body, self._endpoint.reply], sort_keys=True)
        return f"{super().identity} {hashlib.sha256(shape.encode()).hexdigest()[:16]}"

    def check_credentials(self) -> None:
        if unset := [name for name in self._variables if not os.environ.get(name)]:
            raise RecrossError(f"{self.spec.model}: set {unset[0]} in the environment; the endpoint refers to it.")
        super().check_credentials()

    def headers(self) -> dict[str, str]:
        return self._headers

    def chat_url(self) -> str:
        return self.base_url

    async def complete(self, request: Request) -> Reply:
        if request.messages[0]["role"] == "system" and not self._slots & {"messages", "system"}:
            return Reply(Outcome.FATAL, detail="the endpoint's body has no place for the system prompt. Add {{system}}")
        return await super().complete(request)

    def body(self, request: Request) -> dict[str, Any]:
        *earlier, newest = request.messages
        opens = all(message["role"] == "system" for message in earlier)
        values = {
            "messages": request.messages,
            "message": newest["content"],
            "history": [message for message in earlier if message["role"] != "system"],
            "system": next((message["content"] for message in earlier if message["role"] == "system"), None),
            "conversation_id": None if opens and self._endpoint.conversation_id else request.conversation,
        }
        return dict(_filled(self._endpoint.body, values))

    def read(self, body: Any) -> Reply:
        try:
            text = _follow(body, self._endpoint.reply)
            conversation = _follow(body, self._endpoint.conversation_id) if self._endpoint.conversation_id else ""
        except (LookupError, TypeError, ValueError) as problem:
            return Reply(
                Outcome.RETRYABLE if isinstance(body, dict) and body.get("error") else Outcome.FATAL,
                detail=f"the path {problem} is not in the reply {json.dumps(body)[:200]}. Check the endpoint's paths",
            )
        if not isinstance(text, str | None):
            return Reply(Outcome.FATAL, detail=f"`reply` leads to {json.dumps(text)[:200]}. Point it at the text")
        return Reply(finished(Outcome.ANSWERED, text or ""), text or "", conversation=str(conversation))

    def _check_description(self) -> None:
        if strange := self._slots - set(_SLOTS):
            raise RecrossError(f"{self.spec.model}: {unknown('slot', min(strange), _SLOTS)}")
        if "messages" not in self._slots and not (
            "message" in self._slots and self._slots & {"history", "conversation_id"}
        ):
            raise RecrossError(
                f"{self.spec.model}: the endpoint would not see the conversation. Put {{{{messages}}}} in its body, "
                "or {{message}} with {{history}} or {{conversation_id}}."
            )
        if settings := self.spec.settings():
            raise RecrossError(f"{self.spec.model}: put {next(iter(settings))} in the endpoint's `body` instead.")


def _with_variables(template: str) -> str:
    return _VARIABLE.sub(lambda found: os.environ.get(found[1], "").strip(), template)


def _filled(template: Any, values: dict[str, Any]) -> Any:
    """Fill the slots in one pass, so that text which looks like a slot stays text."""
    if isinstance(template, dict):
        return {name: _filled(part, values) for name, part in template.items()}
    if isinstance(template, list):
        return [_filled(part, values) for part in template]
    if not isinstance(template, str):
        return template
    if whole := _SLOT.fullmatch(template):
        return values[whole[1]]
    return _SLOT.sub(lambda slot: _as_text(values[slot[1]]), template)


def _as_text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value or ""


def _follow(body: Any, path: str) -> Any:
    for step in re.findall(r"[^.\[\]$]+", path):
        try:
            body = body[int(step)] if isinstance(body, list) else body[step]
        except (LookupError, TypeError, ValueError):
            raise KeyError(path) from None
    return body
