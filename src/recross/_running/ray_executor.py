"""Making calls on Ray workers.

Only the calls move. This process still plays the study and owns the journal, the limits and the budget, so results
equal the local executor's, and a lost worker is one more transient error.
"""

import asyncio
import logging
import os
import socket
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

import msgspec

from recross._calls.keys import stable_number
from recross._core.errors import RecrossError
from recross._core.messages import Cause, Outcome, Reply, Request
from recross._core.models import ModelSpec
from recross._core.notices import log
from recross._providers.base import CallFailed, Provider
from recross._providers.http import HttpProvider
from recross._providers.registry import make_provider

_MOST_WORKERS_BY_DEFAULT = 8
_CALLS_PER_WORKER = 10_000  # the limits that matter are kept by the driver


class _Worker:
    """Holds its own copy of each model that it is asked for."""

    def __init__(self, recipes: list[Provider | ModelSpec], threads: int) -> None:
        os.environ["OMP_NUM_THREADS"] = str(threads)  # Ray sets 1, which would starve an in-process model
        self._recipes = recipes

    async def complete(self, model: int, request: Request) -> Reply:
        provider = self._recipes[model]
        try:
            if isinstance(provider, ModelSpec):
                provider = self._recipes[model] = make_provider(provider)
            return await provider.complete(request)
        except RecrossError as problem:
            return Reply(Outcome.FATAL, detail=f"on a Ray worker: {problem}")


@dataclass
class _Place:
    actor: Any = None
    in_flight: int = 0


class RayCluster:
    """Joins RAY_ADDRESS or a Ray that the caller has started, or else starts a local one and stops it afterwards."""

    def __init__(self, workers: int | None) -> None:
        self._wanted = workers
        self._recipes: list[Provider | ModelSpec] = []
        self._places: list[_Place] = []
        self._resources: dict[str, float] = {}
        self._threads = 1

    def __enter__(self) -> "RayCluster":
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        address = os.environ.get("RAY_ADDRESS", "local")
        if address == "local":
            os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # on any system: listen on loopback only
        import ray

        self._ray = ray
        self._is_ours = not ray.is_initialized()
        if self._is_ours:
            self._start(address)
        return self

    def __exit__(self, *_: object) -> None:
        for place in self._places:
            if place.actor is not None:
                self._ray.kill(place.actor)
        if self._is_ours:
            self._ray.shutdown()

    def relocate(self, provider: Provider) -> Provider:
        """The same model, reached through the workers."""
        # An HTTP provider travels with its key, so workers need no environment. Others are made where they run.
        self._recipes.append(provider if isinstance(provider, HttpProvider) else provider.spec)
        return _OnRay(provider, self, len(self._recipes) - 1)

    async def complete(self, model: int, request: Request, *, affinity: int | None) -> Reply:
        places = self._places or self._plan_places()
        place = min(places, key=lambda each: each.in_flight) if affinity is None else places[affinity % len(places)]
        actor = place.actor = place.actor or self._start_worker()
        place.in_flight += 1
        try:
            # Shielded, since cancelling Ray's future makes its callback raise when the reply does come.
            reply: Reply = await asyncio.shield(actor.complete.remote(model, request))
        except self._ray.exceptions.RayError as problem:
            if place.actor is actor:
                self._ray.kill(actor)
                place.actor = None
            return Reply(
                Outcome.RETRYABLE, detail=f"a Ray worker was lost ({type(problem).__name__})", maybe_billed=True
            )
        finally:
            place.in_flight -= 1
        return reply

    def _start(self, address: str) -> None:
        options = {"address": address, "log_to_driver": False, "logging_level": logging.ERROR}
        try:
            if address != "local":
                _knock(address)
                self._ray.init(**options)
                return
            # Even with usage statistics and the dashboard off, Ray starts a process that asks the cloud metadata
            # addresses who it is. We send nothing that the user did not ask for, and need nothing of that process.
            with patch("ray._private.node.Node.start_api_server"):
                self._ray.init(**options, include_dashboard=False)
        except (OSError, ValueError) as problem:
            raise RecrossError(
                f"cannot reach Ray at {address} ({problem}). Check RAY_ADDRESS, or unset it to run on this machine."
            ) from None

    def _plan_places(self) -> list[_Place]:
        cluster = self._ray.cluster_resources()
        processors, gpus = int(cluster.get("CPU", 1)), int(cluster.get("GPU", 0))
        machines = sum(node["Alive"] for node in self._ray.nodes())
        if any(isinstance(recipe, ModelSpec) and recipe.provider in ("hf", "builtin") for recipe in self._recipes):
            count = self._wanted or gpus or machines  # on processors, one copy already uses a whole machine
            self._resources = {"num_gpus": 1 / -(-count // gpus)} if gpus else {}
        else:
            count = self._wanted or min(processors, _MOST_WORKERS_BY_DEFAULT)
        self._threads = max(1, processors // count)
        log.warning("Ray: workers %d, machines %d, GPUs %d.", count, machines, gpus)
        self._places = [_Place() for _ in range(max(1, count))]
        return self._places

    def _start_worker(self) -> Any:
        options = {"num_cpus": 0, "max_concurrency": _CALLS_PER_WORKER, "scheduling_strategy": "SPREAD"}
        return self._ray.remote(_Worker).options(**options, **self._resources).remote(self._recipes, self._threads)


def _knock(address: str) -> None:
    """Ray tries a dead address for many minutes, and cannot be interrupted meanwhile."""
    place = urlsplit(address if "://" in address else f"//{address}")
    if place.hostname and place.port:
        socket.create_connection((place.hostname, place.port), timeout=10).close()


class _OnRay(Provider):
    def __init__(self, original: Provider, cluster: RayCluster, number: int) -> None:
        super().__init__(original.spec)
        self._original, self._cluster, self._number = original, cluster, number
        self.keeps_history = original.keeps_history

    @property
    def identity(self) -> str:
        return self._original.identity

    def cached_prefixes(self, request: Request) -> Sequence[int]:
        return self._original.cached_prefixes(request)

    async def complete(self, request: Request) -> Reply:
        if not (isinstance(self._original, HttpProvider) and self._original.token_command):
            return await self._on_a_worker(request)

        async def attempt(token: str) -> Reply:
            reply = await self._on_a_worker(msgspec.structs.replace(request, token=token))
            if reply.cause is Cause.UNAUTHORIZED:
                raise CallFailed(reply)
            return reply

        try:
            return await self._original.token_command.use(attempt)  # only this machine is known to be signed in
        except CallFailed as failure:
            return failure.reply

    async def _on_a_worker(self, request: Request) -> Reply:
        # The turns of a dialogue go to the worker that has its key-value cache.
        first = next((message["content"] for message in request.messages if message["role"] == "user"), "")
        affinity = stable_number(first) if self.spec.in_process else None
        return await self._cluster.complete(self._number, request, affinity=affinity)

    async def close(self) -> None:
        await self._original.close()
