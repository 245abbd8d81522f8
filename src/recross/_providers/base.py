"""What the call layer needs from a provider."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Protocol

from recross._core.messages import Reply, Request
from recross._core.models import ModelSpec

MOST_REPLY_BYTES = 16 * 2**20


class Provider(ABC):
    """One model, wherever it runs.

    The constructor is cheap and runs before any call is made: it raises RecrossError for what it can already tell
    is wrong, such as a missing extra. Connections and weights are opened on first use, so that a replayed
    run opens nothing. Descriptions with the same identity share one instance, so settings come with each request.
    """

    keeps_history = False
    """Whether the other side remembers the conversation, and so is sent only its newest message."""
    takes_system = True
    """Whether it is sent the system prompt."""
    has_sessions = False
    """Whether its requests carry the conversation's id and cookies."""
    chooses_conversation_id = False
    may_cut_prompts = False
    """Whether this kind of server is known to shorten a prompt to its context without saying so."""
    needed_vars: frozenset[str] = frozenset()
    """The names that every case must have in its `vars`."""
    takes_all_vars = False
    takes_tools = True
    """Whether it is shown the tools of a request. A product that has its own is not."""
    takes_functions = False
    """Whether it runs those tools itself, within one call."""

    def __init__(self, spec: ModelSpec) -> None:
        self.spec = spec

    @property
    def identity(self) -> str:
        """Which model this is, for the keys of its calls: stable between runs, and free of credentials."""
        return self.spec.model

    @property
    def server(self) -> str:
        """Models with the same server may wait in the same queue."""
        return self.identity

    def cached_prefixes(self, request: Request) -> Sequence[int]:
        """The numbers of leading messages that this request pays to write to the provider's prompt cache."""
        return ()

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


class BatchOverLimit(CallFailed):
    """The batch was turned away whole, since the account may not have so many tokens waiting."""


class Batches(Protocol):
    """Many independent calls at a lower price, answered within a day. All methods raise CallFailed."""

    async def submit(self, requests: Mapping[str, Request], name: str) -> str:
        """Hand in requests by id, and return the batch's id. `name` is our own, for `find`."""

    async def find(self, name: str, submitted_at: float, calls: int) -> str | None:
        """The id of a batch whose submission was never confirmed, if it did arrive."""

    async def results(self, batch: str) -> dict[str, Reply] | None:
        """The replies by id once the batch has ended, else None. An id that is absent was not answered."""
