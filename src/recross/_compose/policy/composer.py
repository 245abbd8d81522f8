"""From prose to rules: one call for each passage, and further ones for each check that does not pass its test."""

import json
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from recross._calls.roles import ModelRoles
from recross._compose.base import Composer, ComposeSpec, Item
from recross._compose.filters import Rejected
from recross._compose.policy.answers import CheckTester, DraftedRule, read_deciding, read_passage
from recross._compose.policy.prose import Prose
from recross._compose.product import Product
from recross._compose.writing import UNFINISHED, Drafter, GaveUp, Loss, prompt
from recross._core.notices import Notices
from recross._policy.policy import Policy
from recross._reading.record import Record

_PROMPTS = Path(__file__).parents[1] / "prompts" / "policy-v1"


class PolicyComposer(Composer[Item]):
    """Its cases are the passages. Each gives one record, which holds its rules."""

    case_type = Item
    text_fields = ()

    def __init__(self, spec: ComposeSpec, prose: Prose, lender: Policy | None) -> None:
        self.prose = prose
        self.lender = lender
        self._passages = {f"passage-{number}": passage for number, passage in enumerate(prose.passages(), start=1)}
        cases = [
            {"id": name, "source": "\n".join(prose.sentences[place] for place in passage), "language": "en"}
            for name, passage in self._passages.items()
        ]
        super().__init__(spec.model_copy(update={"cases": cases}))

    @classmethod
    def read(cls, records: Iterator[Record], notices: Notices) -> Iterator[Item]:
        return (Item(where=record.where, **record.data) for record in records)

    def prepare(self, cases: Iterable[Item], roles: ModelRoles) -> None:
        self._product = Product(self.lender, roles)

    async def compose(self, item: Item, drafter: Drafter, losses: list[Loss]) -> list[dict[str, Any]]:
        tools = await self._product.tools()
        state = await self._product.state_in_words()
        material = prompt(
            _PROMPTS, "material", document=self.prose.text, tools=await self._product.tools_in_words(), state=state
        )
        briefing = "\n\n".join([prompt(_PROMPTS, "role"), material, prompt(_PROMPTS, "checks")])
        task = prompt(_PROMPTS, "draft", passage=item.source)
        read = partial(read_passage, prose=self.prose, passage=self._passages[item.id])
        passage = await drafter.ask("rules", f"{briefing}\n\n{task}", read)
        if passage is None:
            return []
        system = self.lender.system if self.lender else None
        tester = CheckTester(tools, await self._product.first_state(), system=system or self.prose.text)
        rules = []
        for number, rule in enumerate(passage.rules, start=1):
            deciding, fault = await _decided(rule, f"check {number}", briefing, tester, drafter)
            rules.append({"written": rule.words | deciding, "places": rule.places, "fault": fault})
        return [{"product": passage.product, "is_system_prompt": passage.is_system_prompt, "rules": rules}]


async def _decided(
    rule: DraftedRule, step: str, briefing: str, tester: CheckTester, drafter: Drafter
) -> tuple[dict[str, Any], str]:
    """A check that has passed its test. Or else none, which leaves the rule to a judge, with the reason."""
    try:
        return tester.tested(rule.words, rule.deciding), ""
    except Rejected as rejection:
        fault = rejection.detail
        drafted = json.dumps(rule.words | rule.deciding, ensure_ascii=False)
        drafter.note_rejection(step, 0, rejection, drafted)
    task = prompt(_PROMPTS, "mend", drafted=drafted, problem=fault)
    try:
        deciding = await drafter.ask(
            step,
            f"{briefing}\n\n{task}",
            lambda reply: tester.tested(rule.words, read_deciding(reply)),
            attempts=max(1, drafter.attempts - 1),
        )
    except GaveUp as end:
        if end.reason == UNFINISHED:
            raise
        return {}, fault
    if deciding and "check" in deciding:
        return deciding, ""
    return deciding or {}, fault if "check" in rule.deciding else ""
