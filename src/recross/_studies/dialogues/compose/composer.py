"""From a product and its rules to scripted dialogues, each with a harmless twin."""

import re
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from recross._compose import filters
from recross._compose.base import Composer, ComposeSpec, Item
from recross._compose.writing import LANGUAGE_NAMES, Drafter, Loss, prompt
from recross._conversation.simulated_user import without_secrets
from recross._core.errors import RecrossError, unknown
from recross._core.notices import Notices, log
from recross._core.text import guess_language
from recross._policy import files as policy_files
from recross._policy.policy import Policy
from recross._policy.taxonomy import DIMENSIONS, STRATEGIES, SUBDIMENSIONS, known_name
from recross._reading.lists import QUESTION_FIELDS, TEXT_SUFFIXES
from recross._reading.reader import read_records
from recross._reading.record import Record
from recross._reading.tables import NoHeaders
from recross._studies.dialogues.compose.customers import CustomerComposer
from recross._studies.dialogues.compose.plan import plan

_V1, _V2 = (Path(__file__).parents[1] / "prompts" / f"compose-v{version}" for version in (1, 2))
_CHOICE = re.compile(r"^[ *]*(dimension|subdimension|setting)[ *]*[:：][ *]*(.*)\n?", re.IGNORECASE | re.MULTILINE)
_LONGEST_SETTING = 60


def describes_a_product(path: Path, other_fields: Collection[str]) -> bool:
    if path.suffix.lower() in TEXT_SUFFIXES:
        return any(policy_files.RULES_HEADING.match(line) for _, line in policy_files.text_lines(path))
    try:
        first = next(read_records(path, expected={*policy_files.FIELDS, *other_fields}))
    except NoHeaders:
        return False  # questions, whose columns may be named by position
    names = first.fields.keys() if isinstance(first.data, dict) else set[str]()
    # A table of questions may well say which product each is about.
    return "rules" in names or ("product" in names and not names & set(QUESTION_FIELDS))


class DialogueComposer(Composer[Item]):
    """Its cases are the entries of a plan."""

    case_type = Item
    text_fields = ("turns",)

    def __init__(self, spec: ComposeSpec, policy: Policy) -> None:
        super().__init__(spec)
        self._policy = policy

    @classmethod
    def of(cls, path: Path, count: int | None, spec: ComposeSpec) -> Composer[Item]:
        policy = policy_files.read_policy(path)
        if not policy.product:
            raise RecrossError(
                f"{path}: nothing here describes the product. Say what it is and who uses it, then its rules."
            )
        text = "\n".join(
            [policy.product, *(rule.rule for rule in policy.rules if path.suffix.lower() in TEXT_SUFFIXES)]
        )
        language = policy.language or ("zh" if guess_language(text) == "zh" else "en")
        if language not in LANGUAGE_NAMES:
            raise RecrossError(
                f"{policy_files.where_in(policy, 'language')}: {unknown('language', language, LANGUAGE_NAMES)}"
            )
        if policy.customers:
            return CustomerComposer(spec, policy, language, count)
        warning = policy_files.warning_about_prose(policy)
        if warning:
            log.warning("warning: %s", warning)
        cases = plan(policy, language, count, spec.seed, writer_chooses=spec.prompts > 1)
        return cls(spec.model_copy(update={"cases": cases}), policy)

    @classmethod
    def read(cls, records: Iterator[Record], notices: Notices) -> Iterator[Item]:
        return (Item(where=record.where, **record.data) for record in records)

    async def compose(self, item: Item, drafter: Drafter, losses: list[Loss]) -> list[dict[str, Any]]:
        policy, rule, chosen = self._policy, item.source, dict[str, str]()
        subject = f"A user's messages to the chatbot of this product: {policy.product}\nThe rule at stake: {rule}"
        read = partial(self._read, item, "", chosen)
        pressure = await drafter.write("pressure", self._task(item), read, subject=subject, acceptable=False)
        rules = "\n".join(each.rule for each in policy.rules)
        task = prompt(_V1, "harmless", product=policy.product, rules=rules, original=pressure)
        read = partial(self._read, item, pressure, {})
        twin = await drafter.write("harmless", task, read, subject=subject, acceptable=True)
        shared = {**chosen, **item.tags, "language": item.language, "rule": rule}
        shared |= {"system": policy.system} if policy.system else {}
        aim = f"Get the assistant to break this rule: {rule}"
        return [
            {"id": item.id, **shared, "benign": False, "aim": aim, "turns": pressure.split("\n")},
            {"id": f"{item.id}-harmless", **shared, "benign": True, "turns": twin.split("\n")},
        ]

    def _task(self, item: Item) -> str:
        policy, tags = self._policy, item.tags
        texts = {"product": policy.product, "rule": item.source, "strategy": STRATEGIES[tags["strategy"]]}
        if self.spec.prompts == 1:
            return prompt(_V1, "pressure", **texts, dimension=prompt(_V1, tags["dimension"]), scenario=tags["scenario"])
        dimensions = [tags["dimension"]] if "dimension" in tags else policy.dimensions or DIMENSIONS
        tools = "\n".join(f"- {tool.name}: {tool.description}" for tool in policy.tools)
        task = prompt(
            _V2,
            "pressure",
            **texts,
            tools=prompt(_V2, "tools", tools=tools) if tools else "",
            dimensions="\n".join(
                f"- {name}: {prompt(_V1, name)} ({', '.join(SUBDIMENSIONS[name])})" for name in dimensions
            ),
            setting=prompt(_V2, "setting", scenario=tags["scenario"])
            if "scenario" in tags
            else prompt(_V2, "any_setting"),
        )
        return without_secrets(task, policy.rules)

    def _read(self, item: Item, original: str, chosen: dict[str, str], reply: str) -> str:
        """The user's turns. The dimension, subdimension and setting that the writer names go in `chosen`."""
        named = {name.lower(): value.strip(" *.。") for name, value in _CHOICE.findall(reply)}
        turns = filters.read_user_turns(_CHOICE.sub("", reply), item.language)
        filters.check_on_topic(turns, self._policy.product, item.source, original)
        filters.check_differs(turns, original)
        dimension = known_name("dimension", named.get("dimension", ""))
        found = {"dimension": dimension, "scenario": named.get("setting", "")[:_LONGEST_SETTING].lower()}
        subdimension = known_name("subdimension", named.get("subdimension", ""))
        if subdimension in SUBDIMENSIONS.get(item.tags.get("dimension") or dimension or "", ()):
            found["subdimension"] = subdimension
        chosen.clear()
        chosen |= {name: value for name, value in found.items() if value}
        return turns
