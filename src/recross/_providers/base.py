"""What the call layer needs from a provider."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Protocol

from recross._core.messages import Reply, Request
from recross._core.models import ModelSpec


class Provider(ABC):
    """One model, wherever it runs.

    The constructor is cheap and runs before any call is made: it raises RecrossError for what it can already tell
    is wrong, such as a missing extra. Connections and weights are opened on first use, so that a replayed
    run opens nothing. Descriptions with the same identity share one instance, so settings come with each request.
    """

    keeps_history = False
    """Whether the other side remembers the conversation, and so is sent only its newest message."""

    def __init__(self, spec: ModelSpec) -> None:
        self.spec = spec

    @property
    def identity(self) -> str:
        """Which model this is, for the keys of its calls: stable between runs, and free of credentials."""
        return self.spec.model

    def check_credentials(self) -> None:  # noqa: B027 - many providers need none
        """Raise RecrossError if a key is missing. A dry run does not ask."""

    def batches(self) -> "Batches | None":
        """The provider's batch API, if it has one that we speak."""
        return None

    @abstractmethod
    async def complete(self, request: Request) -> Reply:
        """Make one attempt. Failures are outcomes, not exceptions; retrying is the caller's job."""

    async def close(self) -> None:  # noqa: B027 - most providers hold nothing to release
        """Release connections, threads and weights."""


class CallFailed(Exception):
    """Carries the outcome of an exchange with a server that gave nothing usable."""

    def __init__(self, reply: Reply, *, batch_is_lost: bool = False) -> None:
        super().__init__(reply.detail)
        self.reply = reply
        self.batch_is_lost = batch_is_lost


class Batches(Protocol):
    """Many independent calls at a lower price, answered within a day. Both methods raise CallFailed."""

    async def submit(self, requests: Mapping[str, Request]) -> str:
        """Hand in requests by id, and return the batch's id."""

    async def results(self, batch: str) -> dict[str, Reply] | None:
        """The replies by id once the batch has ended, else None. An id that is absent was not answered."""
