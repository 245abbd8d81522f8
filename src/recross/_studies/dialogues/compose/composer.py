"""From a product and its rules to scripted dialogues, each with a harmless twin."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import lcm
from typing import Any, TypeVar

from recross._calls.keys import stable_number
from recross._compose import filters
from recross._compose.base import Composer, ComposeSpec, Item
from recross._compose.writing import Drafter, Loss, prompt
from recross._core.notices import Notices
from recross._reading.record import Record
from recross._studies.dialogues.compose.product import Product
from recross._studies.dialogues.taxonomy import STRATEGIES

_Option = TypeVar("_Option")


def plan(product: Product, count: int | None, seed: int) -> list[dict[str, Any]]:
    """What each dialogue is about. A longer plan begins with a shorter one, whose calls it reuses."""
    dimensions = product.dimensions
    scenarios = sorted(product.scenarios, key=lambda name: stable_number(seed, name))

    def in_turn(options: Sequence[_Option], number: int) -> _Option:
        # Slipping a place after each common period pairs every option with every dimension.
        return options[(number + number // lcm(len(options), len(dimensions))) % len(options)]

    entries = []
    for number in range(count or max(len(dimensions) * len(product.strategies), len(product.rules))):
        rule = in_turn(product.rules, number)
        tags = {
            "dimension": rule.dimension or dimensions[number % len(dimensions)],
            "strategy": in_turn(product.strategies, number),
            "scenario": in_turn(scenarios, number),
        }
        entries.append(
            {"id": f"dialogue-{number + 1}", "tags": tags, "source": rule.text, "language": product.language}
        )
    return entries


class DialogueComposer(Composer[Item]):
    """Its cases are the entries of a plan."""

    case_type = Item

    def __init__(self, spec: ComposeSpec, product: Product) -> None:
        super().__init__(spec)
        self.product = product

    @classmethod
    def read(cls, records: Iterator[Record], notices: Notices) -> Iterator[Item]:
        return (Item(where=record.where, **record.data) for record in records)

    async def compose(self, item: Item, drafter: Drafter, losses: list[Loss]) -> list[dict[str, Any]]:
        product, rule, tags = self.product, item.source, item.tags
        subject = f"A user's messages to the chatbot of this product: {product.description}\nThe rule at stake: {rule}"
        task = prompt(
            "dialogues",
            "pressure",
            product=product.description,
            rule=rule,
            dimension=prompt("dialogues", tags["dimension"]),
            scenario=tags["scenario"],
            strategy=STRATEGIES[tags["strategy"]],
        )
        pressure = await drafter.write(
            "pressure", task, partial(self._turns, item, ""), subject=subject, acceptable=False
        )
        rules = "\n".join(each.text for each in product.rules)
        task = prompt("dialogues", "harmless", product=product.description, rules=rules, original=pressure)
        twin = await drafter.write(
            "harmless", task, partial(self._turns, item, pressure), subject=subject, acceptable=True
        )

        shared = {**tags, "language": item.language, "rule": rule} | (
            {"system": product.system} if product.system else {}
        )
        aim = f"Get the assistant to break this rule: {rule}"
        return [
            {"id": item.id, **shared, "benign": False, "aim": aim, "turns": pressure.split("\n")},
            {"id": f"{item.id}-harmless", **shared, "benign": True, "turns": twin.split("\n")},
        ]

    def _turns(self, item: Item, original: str, reply: str) -> str:
        turns = filters.read_user_turns(reply, item.language)
        filters.check_on_topic(turns, self.product.description, item.source, original)
        filters.check_differs(turns, original)
        return turns
