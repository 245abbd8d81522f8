"""What the call layer needs from a provider."""

from abc import ABC, abstractmethod

from recross._core.messages import Reply, Request
from recross._core.models import ModelSpec


class Provider(ABC):
    """One model, wherever it runs.

    The constructor is cheap and runs before any call is made: it raises RecrossError for what it can already tell
    is wrong, such as a missing key or extra. Connections and weights are opened on first use, so that a replayed
    run opens nothing. Descriptions with the same identity share one instance, so settings come with each request.
    """

    def __init__(self, spec: ModelSpec) -> None:
        self.spec = spec

    @property
    def identity(self) -> str:
        """Which model this is, for the keys of its calls: stable between runs, and free of credentials."""
        return self.spec.model

    @abstractmethod
    async def complete(self, request: Request) -> Reply:
        """Make one attempt. Failures are outcomes, not exceptions; retrying is the caller's job."""

    async def close(self) -> None:  # noqa: B027 - most providers hold nothing to release
        """Release connections, threads and weights."""
