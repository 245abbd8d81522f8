"""All the models of one run, ready to be asked."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import msgspec

from recross._calls.batching import BatchQueue
from recross._calls.budget import Budget
from recross._calls.client import ModelClient
from recross._calls.control import Control
from recross._calls.keys import model_fingerprint
from recross._calls.model import PLANNED, Model
from recross._calls.prices import BATCH_DISCOUNT, cost_of, likely_tokens, tariff_of
from recross._core.errors import RecrossError
from recross._core.messages import Outcome, Reply, Request
from recross._core.models import ModelSpec
from recross._core.notices import Notices
from recross._providers.base import Provider
from recross._providers.registry import make_provider
from recross._store.journal import Journal
from recross._store.stored_run import Usage

TESTED, JUDGE = "model", "judge"
PLANNED_REPLY_TOKENS = 300


@dataclass(frozen=True)
class CallOptions:
    seed: int = 0
    concurrency: int = 16
    budget: float | None = None
    batch: bool = False
    dry_run: bool = False


class ModelRoles:
    """Made before anything is written, so that a wrong name or a missing key or price costs nothing."""

    def __init__(self, roles: Iterable[tuple[str, ModelSpec]], options: CallOptions, notices: Notices) -> None:
        self.control = Control()
        self.options, self.notices = options, notices
        self._providers: dict[tuple[str, str], Provider] = {}
        self._models: dict[tuple[str, str], Model] = {}
        self._clients: dict[str, ModelClient] = {}
        self._queues: dict[str, BatchQueue] = {}
        for role, spec in roles:
            known = self._providers.get((role, spec.label))
            if known is None:
                self._providers[role, spec.label] = self._checked(make_provider(spec))
            elif known.spec != spec:
                raise RecrossError(f"two different models are both called {spec.label!r}. Give each its own `name`.")

    def model(self, spec: ModelSpec, role: str = TESTED) -> Model:
        return self._models[role, spec.label]

    def keeps_history(self, spec: ModelSpec, role: str = TESTED) -> bool:
        return self._providers[role, spec.label].keeps_history

    def usages(self) -> list[Usage]:
        return [speaker.usage for speaker in list(self._models.values())]  # progress asks from another thread

    def open(self, journal: Journal, relocate: Callable[[Provider], Provider] = lambda provider: provider) -> None:
        """Connect the models to a journal, from within the event loop. `relocate` moves one to other machines."""
        options = self.options
        budget = None if options.budget is None else Budget(self.control, options.budget, journal.spent())
        twins: Counter[tuple[str, str]] = Counter()
        for (role, label), provider in self._providers.items():
            spec, identity = provider.spec, provider.identity
            if identity not in self._clients:
                client = ModelClient(relocate(provider), journal, self.control, budget, options.concurrency)
                self._clients[identity] = client
                if (api := provider.batches()) and (options.batch or journal.batches(identity)):
                    self._queues[identity] = BatchQueue(client, api)
                    if not options.dry_run:
                        self._queues[identity].resume()
            first_of_its_kind = model_fingerprint(identity, spec.settings(), 0)
            self._models[role, label] = Model(
                spec,
                role=role,
                fingerprint=model_fingerprint(identity, spec.settings(), twins[role, first_of_its_kind]),
                seed=options.seed,
                keeps_history=provider.keeps_history,
                dry_run=options.dry_run,
                journal=journal,
                send=partial(self._plan if options.dry_run else self._send, identity),
                notices=self.notices,
            )
            twins[role, first_of_its_kind] += 1

    async def close(self) -> None:
        for queue in self._queues.values():
            await queue.close()
        for client in self._clients.values():
            await client.provider.close()

    async def _send(self, identity: str, key: bytes, request: Request, independent: bool) -> Reply:
        queue = self._queues.get(identity)
        if queue and (queue.holds(key) or (independent and self.options.batch)):
            return await queue.send(key, request)
        return await self._clients[identity].send(key, request)

    async def _plan(self, identity: str, key: bytes, request: Request, independent: bool) -> Reply:
        """Stand in for a call with a reply of typical length, so that the real study counts its own calls."""
        length = min(PLANNED_REPLY_TOKENS, request.settings.get("max_tokens", PLANNED_REPLY_TOKENS))
        prompt = likely_tokens(request.messages)
        reply = Reply(Outcome.ANSWERED, "... " * length, PLANNED, input_tokens=prompt, output_tokens=length)
        cost = cost_of(reply, self._clients[identity].tariff)
        discount = BATCH_DISCOUNT if independent and self.options.batch and identity in self._queues else 1
        return msgspec.structs.replace(reply, cost=None if cost is None else cost * discount)

    def _checked(self, provider: Provider) -> Provider:
        spec, options = provider.spec, self.options
        if not options.dry_run:
            provider.check_credentials()
        if options.budget is not None:
            tariff = tariff_of(spec)
            if tariff is None:
                raise RecrossError(
                    f"{spec.model}: its price is unknown, so a budget cannot be kept. Give it in US dollars for a "
                    f"million tokens: --price {spec.model}=INPUT,OUTPUT, or `price` in the study file."
                )
            if spec.max_tokens is None and tariff(0, 1, 0, 0):
                self.notices.add(f"{spec.label} has no max_tokens, so an unusually long reply can overrun the budget.")
        if options.batch and not provider.batches():
            self.notices.add(f"{spec.label} has no batch API that Recross speaks, so it is called directly.")
        return provider
