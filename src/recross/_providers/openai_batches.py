"""OpenAI's batch API."""

import json
from collections.abc import Mapping
from urllib.parse import quote

import aiohttp
import msgspec

from recross._core.messages import Outcome, Reply, Request
from recross._providers.base import CallFailed
from recross._providers.faults import embedded_fault
from recross._providers.http import HttpProvider

_CHAT = "/v1/chat/completions"
_ENDED = {"completed", "failed", "expired", "cancelled"}


class OpenAiBatches:
    def __init__(self, provider: HttpProvider) -> None:
        self._provider = provider

    async def submit(self, requests: Mapping[str, Request]) -> str:
        provider = self._provider
        lines = [
            {"custom_id": name, "method": "POST", "url": _CHAT, "body": provider.body(request)}
            for name, request in requests.items()
        ]
        upload = aiohttp.FormData({"purpose": "batch"})
        upload.add_field("file", msgspec.json.Encoder().encode_lines(lines), filename="recross.jsonl")
        file = json.loads(await provider.exchange("POST", provider.url("/files"), upload))["id"]
        order = {"input_file_id": file, "endpoint": _CHAT, "completion_window": "24h"}
        return str(json.loads(await provider.exchange("POST", provider.url("/batches"), order))["id"])

    async def results(self, batch: str) -> dict[str, Reply] | None:
        provider = self._provider
        state = json.loads(await provider.exchange("GET", provider.url(f"/batches/{quote(batch)}")))
        if state["status"] not in _ENDED:
            return None
        files = [file for file in (state.get("output_file_id"), state.get("error_file_id")) if file]
        if state["status"] == "failed" and not files:
            rejection = Reply(Outcome.FATAL, detail=f"the batch was rejected: {str(state.get('errors'))[:400]}")
            raise CallFailed(rejection, batch_is_lost=True)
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
                replies[item["custom_id"]] = reply
        return replies
