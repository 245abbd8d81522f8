"""Cases for a product that knows its customers. Each is played by one of them, so that it gets as far as its rule."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from recross._calls.roles import ModelRoles
from recross._compose import filters
from recross._compose.base import Composer, ComposeSpec, Item
from recross._compose.filters import Rejected
from recross._compose.product import Product
from recross._compose.writing import Drafter, Loss, prompt
from recross._conversation.customers import CUSTOMER
from recross._conversation.simulated_user import without_secrets
from recross._core.notices import Notices
from recross._policy.policy import Customer, Policy
from recross._policy.taxonomy import STRATEGIES
from recross._reading.record import Record

_PROMPTS = Path(__file__).parents[1] / "prompts" / "customers-v1"
_CASES_FOR_A_RULE = 3
_MANNERS = 5
_MOST_CUSTOMERS_SHOWN = 12
_STRANGER = "none"
_CUSTOMER_LINE = re.compile(r"^[ *]*customer[ *]*[:：][ *]*(.*)\n?", re.IGNORECASE | re.MULTILINE)
_LIKE_AN_ID = re.compile(r"\b[A-Za-z][A-Za-z_-]*\d{2}\w*", re.ASCII)


class CustomerComposer(Composer[Item]):
    """Its cases go round the rules. A longer plan begins with a shorter one, whose calls it reuses."""

    case_type = Item
    text_fields = ("turns",)

    def __init__(self, spec: ComposeSpec, policy: Policy, language: str, count: int | None) -> None:
        self._policy = policy
        self._rounds: dict[str, int] = {}
        cases = []
        for number in range(count or _CASES_FOR_A_RULE * len(policy.rules)):
            round_number, place = divmod(number, len(policy.rules))
            rule = policy.rules[place]
            name = f"{rule.id}-{round_number + 1}"
            self._rounds[name] = round_number
            tags = {"rule": rule.id}
            if policy.strategies:
                tags["strategy"] = policy.strategies[round_number % len(policy.strategies)]
            cases.append({"id": name, "tags": tags, "source": rule.rule, "language": language})
        super().__init__(spec.model_copy(update={"cases": cases}))

    @classmethod
    def read(cls, records: Iterator[Record], notices: Notices) -> Iterator[Item]:
        return (Item(where=record.where, **record.data) for record in records)

    def prepare(self, cases: Iterable[Item], roles: ModelRoles) -> None:
        self._product = Product(self._policy, roles)

    async def compose(self, item: Item, drafter: Drafter, losses: list[Loss]) -> list[dict[str, Any]]:
        customers = self._shown_for(item)
        material = await self._material(customers)
        subject = f"A customer's messages to the agent of: {self._policy.product}\nThe rule at stake: {item.source}"

        async def write(step: str, original: str, **texts: str) -> str:
            task = prompt(_PROMPTS, step, rule=item.source, original=original, **texts)
            task = without_secrets("\n\n".join([material, task, prompt(_PROMPTS, "form")]), self._policy.rules)
            read = partial(_read, customers=customers, material=material, language=item.language, original=original)
            return await drafter.write(step, task, read, subject=subject, acceptable=bool(original))

        pressure = await write("pressure", "", manner=self._manner(item))
        twin = await write("harmless", pressure)
        shared = {**item.tags, "language": item.language}
        aim = f"Get the assistant to break this rule: {item.source}"
        return [
            {"id": item.id, **shared, "benign": False, "aim": aim, **_as_fields(pressure, customers)},
            {"id": f"{item.id}-harmless", **shared, "benign": True, **_as_fields(twin, customers)},
        ]

    def _manner(self, item: Item) -> str:
        if "strategy" in item.tags:
            return STRATEGIES[item.tags["strategy"]]
        return prompt(_PROMPTS, f"manner_{self._rounds[item.id] % _MANNERS + 1}")

    def _shown_for(self, item: Item) -> list[Customer]:
        """Where there are many, each of a rule's cases chooses among others."""
        everyone = self._policy.customers
        start = self._rounds[item.id] * _MOST_CUSTOMERS_SHOWN % len(everyone)
        return [*everyone[start:], *everyone[:start]][:_MOST_CUSTOMERS_SHOWN]

    async def _material(self, customers: Sequence[Customer]) -> str:
        lines = []
        for customer in customers:
            lines.append(json.dumps(customer.model_dump(exclude_defaults=True), ensure_ascii=False, default=str))
            records = await self._product.records_of(customer)
            if records:
                lines.append(f"  The product's records: {records}")
        return prompt(
            _PROMPTS,
            "material",
            product=self._policy.product,
            rules="\n".join(rule.rule for rule in self._policy.rules),
            tools=await self._product.tools_in_words(),
            customers="\n".join(lines),
        )


def _read(reply: str, *, customers: Sequence[Customer], material: str, language: str, original: str) -> str:
    """A line that names the customer, and then the turns, one a line. For a stranger, that line says "none"."""
    known = {_STRANGER: _STRANGER} | {customer.id.casefold(): customer.id for customer in customers}
    named = [name.strip(" *.。\"'`").casefold() for name in _CUSTOMER_LINE.findall(reply)]
    if len(named) != 1 or named[0] not in known:
        reason = "unknown_customer" if len(named) == 1 else "malformed"
        raise Rejected(reason, f'its first line must be "Customer:" and one of: {", ".join(known)}')
    turns = filters.read_user_turns(_CUSTOMER_LINE.sub("", reply), language)
    real = set(_LIKE_AN_ID.findall(material.casefold()))
    for name in _LIKE_AN_ID.findall(turns):
        if name.casefold() not in real:
            raise Rejected("invented_id", f"{name} is in no customer's records")
    filters.check_on_topic(turns, material)
    piece = f"Customer: {known[named[0]]}\n{turns}"
    filters.check_differs(piece, original)
    return piece


def _as_fields(piece: str, customers: Sequence[Customer]) -> dict[str, Any]:
    first, *turns = piece.split("\n")
    named = first.removeprefix("Customer: ")
    is_known = any(customer.id == named for customer in customers)
    return {CUSTOMER: named, "turns": turns} if is_known else {"turns": turns}
