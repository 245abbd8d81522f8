"""Anthropic's batch API."""

import json
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any
from urllib.parse import quote

from recross._core.messages import Outcome, Reply, Request
from recross._providers.faults import fault
from recross._providers.http import HttpProvider
from recross._providers.reading import storable

_CLOCK_ERROR = 60  # seconds
# A failed item comes with the type of its error but without the status that goes with it.
_STATUS_OF_ERROR = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
}


class AnthropicBatches:
    def __init__(self, provider: HttpProvider, messages_url: Callable[[str, str], str]) -> None:
        """`messages_url` gives the address of a path below that of the messages, with a query."""
        self._provider = provider
        self._messages_url = messages_url

    def _url(self, below: str = "", query: str = "") -> str:
        return self._messages_url(f"/batches{below}", query)

    async def submit(self, requests: Mapping[str, Request], name: str) -> str:
        provider = self._provider
        items = [{"custom_id": call, "params": provider.body(request)} for call, request in requests.items()]
        return str(json.loads(await provider.exchange("POST", self._url(), {"requests": items}))["id"])

    async def find(self, name: str, submitted_at: float, calls: int) -> str | None:
        """This API takes no name, so time and size must tell. A wrong guess is safe: replies are matched by id."""
        provider = self._provider
        for each in json.loads(await provider.exchange("GET", self._url(query="limit=100")))["data"]:
            delay = datetime.fromisoformat(each["created_at"]).timestamp() - submitted_at
            if (
                -_CLOCK_ERROR < delay < provider.spec.timeout + _CLOCK_ERROR
                and sum(each["request_counts"].values()) == calls
            ):
                return str(each["id"])
        return None

    async def results(self, batch: str) -> dict[str, Reply] | None:
        provider = self._provider
        path = f"/{quote(batch)}"
        if json.loads(await provider.exchange("GET", self._url(path)))["processing_status"] != "ended":
            return None
        # The same place as the reply's results_url, but built here so that the key goes to no other host.
        content = await provider.exchange("GET", self._url(f"{path}/results"))
        items = (json.loads(line) for line in content.split("\n") if line.strip())
        return {item["custom_id"]: storable(self._read(item["result"]), provider.secrets) for item in items}

    def _read(self, result: Any) -> Reply:
        if result["type"] == "succeeded":
            return self._provider.read_safely(result["message"])
        if result["type"] == "errored":
            error = result["error"].get("error", result["error"])
            return fault(_STATUS_OF_ERROR.get(error.get("type"), 500), {"error": error}, {})
        return Reply(Outcome.RETRYABLE, detail=f"{result['type']} in its batch")
