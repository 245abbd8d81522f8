"""OpenAI's batch API."""

import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

import msgspec

from recross._core.messages import Outcome, Reply, Request
from recross._core.secrets import redact
from recross._providers.base import BatchOverLimit, CallFailed
from recross._providers.connection import Upload
from recross._providers.faults import embedded_fault
from recross._providers.http import HttpProvider
from recross._providers.reading import storable

_CHAT = "/v1/chat/completions"
_ENDED = {"completed", "failed", "expired", "cancelled"}


class OpenAiBatches:
    def __init__(self, provider: HttpProvider) -> None:
        self._provider = provider

    async def submit(self, requests: Mapping[str, Request], name: str) -> str:
        provider = self._provider
        lines = [
            {"custom_id": call, "method": "POST", "url": _CHAT, "body": _unstreamed(provider.body(request))}
            for call, request in requests.items()
        ]
        upload = Upload({"purpose": "batch"}, "recross.jsonl", msgspec.json.Encoder().encode_lines(lines))
        file = json.loads(await provider.exchange("POST", provider.url("/files"), upload))["id"]
        order = {"input_file_id": file, "endpoint": _CHAT, "completion_window": "24h", "metadata": {"recross": name}}
        return str(json.loads(await provider.exchange("POST", provider.url("/batches"), order))["id"])

    async def find(self, name: str, submitted_at: float, calls: int) -> str | None:
        provider = self._provider
        newest = json.loads(await provider.exchange("GET", provider.url("/batches", "limit=100")))["data"]
        return next((str(each["id"]) for each in newest if (each.get("metadata") or {}).get("recross") == name), None)

    async def results(self, batch: str) -> dict[str, Reply] | None:
        provider = self._provider
        state = json.loads(await provider.exchange("GET", provider.url(f"/batches/{quote(batch)}")))
        if state["status"] not in _ENDED:
            return None
        files = [file for file in (state.get("output_file_id"), state.get("error_file_id")) if file]
        if state["status"] == "failed" and not files:
            errors = redact(str(state.get("errors")), provider.secrets)
            rejection = Reply(Outcome.FATAL, detail=f"the batch was rejected: {errors[:400]}")
            raise (BatchOverLimit if "token_limit_exceeded" in errors else CallFailed)(rejection, batch_is_lost=True)
        replies = {}
        for file in files:
            content = await provider.exchange("GET", provider.url(f"/files/{quote(file)}/content"))
            for item in (json.loads(line) for line in content.split("\n") if line.strip()):
                response = item.get("response")
                if not response:
                    reply = embedded_fault(item.get("error"))
                elif response["status_code"] == 200:
                    reply = provider.read_safely(response["body"])
                else:
                    reply = provider.read_error(response["status_code"], response["body"], {})
                replies[item["custom_id"]] = storable(reply, provider.secrets)
        return replies


def _unstreamed(body: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in body.items() if name not in ("stream", "stream_options")}
