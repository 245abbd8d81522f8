"""All the models of one run, ready to be asked."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import msgspec

from recross._calls.batching import BatchQueue
from recross._calls.budget import Budget
from recross._calls.client import ModelClient
from recross._calls.control import Control
from recross._calls.keys import model_fingerprint
from recross._calls.memo import Memo
from recross._calls.model import JUDGE, PLANNED, TESTED, TOOL, Model
from recross._calls.prices import BATCH_DISCOUNT, cost_of, tariff_of
from recross._calls.tokens import likely_tokens
from recross._calls.waiting import ServerQueue
from recross._core.errors import RecrossError
from recross._core.messages import Outcome, Reply, Request
from recross._core.models import ModelSpec
from recross._core.notices import Notices
from recross._providers.base import Provider
from recross._providers.credentials import load_env_file
from recross._providers.registry import make_provider
from recross._store.journal import Journal
from recross._store.stored_run import Usage

__all__ = ["JUDGE", "PLANNED_REPLY_TOKENS", "TESTED", "CallOptions", "ModelRoles"]

PLANNED_REPLY_TOKENS = 300
_ROUTE = {"base_url", "api_key_env", "token_command", "headers", "endpoint"}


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
        load_env_file()
        self.control = Control()
        self.options, self.notices = options, notices
        self._providers: dict[tuple[str, str], Provider] = {}
        self._models: dict[tuple[str, str], Model] = {}
        self._clients: dict[str, ModelClient] = {}
        self._queues: dict[str, BatchQueue] = {}
        self._other_usages: dict[str, Usage] = {}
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

    def takes_tools(self, spec: ModelSpec) -> bool:
        return self._providers[TESTED, spec.label].takes_tools

    def takes_system(self, spec: ModelSpec) -> bool:
        return self._providers[TESTED, spec.label].takes_system

    def usage_of(self, name: str, role: str) -> Usage:
        """For something that is called like a model and is none, such as an environment."""
        return self._other_usages.setdefault(name, Usage(name, role, cost=0.0))

    def check_vars(self, given: Mapping[str, Any], where: str) -> None:
        """Refuse a case that lacks a value which a tested model's {{vars.NAME}} slots need."""
        for (role, label), provider in self._providers.items():
            if role == TESTED and (lacking := provider.needed_vars - given.keys()):
                raise RecrossError(
                    f"{where}: {label} has the slot {{{{vars.{min(lacking)}}}}}, and this case has no such value. "
                    f"Add {min(lacking)!r} to its `vars`."
                )

    def usages(self) -> list[Usage]:
        # Copied first, since progress asks from another thread.
        others = [
            usage for usage in list(self._other_usages.values()) if usage.live or usage.replayed or usage.outcomes
        ]
        return [*(model.usage for model in list(self._models.values())), *others]

    def open(self, journal: Journal, relocate: Callable[[Provider], Provider] = lambda provider: provider) -> None:
        """Connect the models to a journal, from within the event loop. `relocate` moves one to other machines."""
        options = self.options
        self.memo = Memo(journal, self.control, options.seed, dry_run=options.dry_run)
        budget = None if options.budget is None else Budget(self.control, options.budget, journal.spent())
        twins: Counter[tuple[str, str]] = Counter()
        servers: defaultdict[str, ServerQueue] = defaultdict(ServerQueue)
        for (role, label), provider in self._providers.items():
            spec, identity = provider.spec, provider.identity
            # One model reached with other headers or another key is another customer, and needs its own client.
            route = f"{identity} {spec.model_dump_json(include=_ROUTE)}"
            if route not in self._clients:
                is_first = all(client.provider.identity != identity for client in self._clients.values())
                # A tool's effects belong on this machine, and could not be repeated after the loss of a worker.
                placed = provider if role == TOOL or provider.takes_functions else relocate(provider)
                client = self._clients[route] = ModelClient(
                    placed, journal, self.control, budget, options.concurrency, servers[provider.server]
                )
                if (api := provider.batches()) and (options.batch or journal.batches(identity)):
                    self._queues[route] = BatchQueue(client, api)
                    if is_first and not options.dry_run:
                        self._queues[route].resume()
            first_of_its_kind = model_fingerprint(identity, spec.settings(), 0)
            self._models[role, label] = Model(
                provider,
                role=role,
                fingerprint=model_fingerprint(identity, spec.settings(), twins[role, first_of_its_kind]),
                seed=options.seed,
                dry_run=options.dry_run,
                replay=self._clients[route].replay,
                send=partial(self._plan if options.dry_run else self._send, route),
                notices=self.notices,
            )
            twins[role, first_of_its_kind] += 1

    async def close(self) -> None:
        for queue in self._queues.values():
            await queue.close()
        for client in self._clients.values():
            await client.provider.close()
            if failures := client.failures_in_words():
                self.notices.add(failures)

    async def _send(self, route: str, key: bytes, request: Request, independent: bool) -> Reply:
        queue = self._queues.get(route)
        if queue and (queue.holds(key) or (independent and self.options.batch)):
            return await queue.send(key, request)
        return await self._clients[route].send(key, request)

    async def _plan(self, route: str, key: bytes, request: Request, independent: bool) -> Reply:
        """Stand in for a call with a reply of typical length, so that the real study counts its own calls."""
        typical = max(PLANNED_REPLY_TOKENS, request.likely_tokens)
        length = min(typical, request.settings.get("max_tokens", typical))
        prompt = likely_tokens(request)
        reply = Reply(Outcome.ANSWERED, "... " * length, PLANNED, input_tokens=prompt, output_tokens=length)
        cost = cost_of(reply, self._clients[route].tariff)
        discount = BATCH_DISCOUNT if independent and self.options.batch and route in self._queues else 1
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
