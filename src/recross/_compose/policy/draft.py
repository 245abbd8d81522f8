"""A drafted policy, and its file, which is laid out for a person to read and edit."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import yaml

from recross._compose.output import Dumper
from recross._compose.policy.prose import Prose
from recross._core.text import printable
from recross._policy.policy import Policy

_WIDTH = 116
_NEVER_FOLDED = 100_000
_LENT = ("tools", "environment", "customers", "language", "dimensions", "strategies", "scenarios")


class WrittenRule(NamedTuple):
    fields: dict[str, Any]
    fault: str
    """Why its check was given up, if it had one."""


@dataclass
class Draft:
    writer: str
    product: str
    system: str | None
    lent: dict[str, Any]
    rules: list[WrittenRule]
    without_rule: list[str]
    """The sentences that no rule names as its source."""

    @classmethod
    def of(cls, passages: Sequence[Mapping[str, Any]], prose: Prose, lender: Policy | None) -> "Draft":
        """`passages` are the composer's records. What the lender says of the product goes before the writer's words."""
        entries = [entry for passage in passages for entry in passage["rules"]]
        rules: dict[str, WrittenRule] = {}
        for entry in entries:
            name = entry["written"]["id"]
            number = 1
            while name in rules:
                number += 1
                name = f"{entry['written']['id']}-{number}"
            rules[name] = WrittenRule(entry["written"] | {"id": name}, entry["fault"])
        used = {place for entry in entries for place in entry["places"]}
        without_rule = [sentence for place, sentence in enumerate(prose.sentences) if place not in used]
        product = next((passage["product"] for passage in passages if passage["product"]), prose.sentences[0])
        system = prose.text if passages[0]["is_system_prompt"] else None
        lent = {}
        if lender:
            product = lender.product or product
            system = lender.system or system
            lent = lender.model_dump(include=set(_LENT), exclude_defaults=True)
        return cls(passages[0]["writer"], product, system, lent, list(rules.values()), without_rule)

    @property
    def exact(self) -> list[WrittenRule]:
        return [rule for rule in self.rules if "check" in rule.fields]

    def as_yaml(self) -> str:
        return "\n".join(self._blocks())

    def _blocks(self) -> Iterator[str]:
        yield _comment(
            f"Drafted by the model {self.writer}. No person has checked it. Compare each rule with its `source`, and "
            "read the sentences at the end. Each check has passed its examples, but the same model wrote both. "
            "A rule without a `check` is decided by a judge. After an edit, run `recross check` on this file."
        )
        yield _dumped({"product": self.product} | ({"system": self.system} if self.system else {}))
        yield from (_dumped({name: value}) for name, value in self.lent.items())
        yield "rules:\n" + "\n".join(textwrap.indent(_rule_block(rule), "  ") for rule in self.rules)
        if self.without_rule:
            sentences = "".join(_comment(sentence, mark="- ") for sentence in self.without_rule)
            yield _comment("These sentences gave no rule, so nothing tests them:") + sentences


class _OnOneLine(dict[str, Any]):
    """A message of an example."""


class _DraftDumper(Dumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


_DraftDumper.add_representer(
    _OnOneLine, lambda dumper, message: dumper.represent_mapping("tag:yaml.org,2002:map", message, flow_style=True)
)


def _rule_block(rule: WrittenRule) -> str:
    fields = dict(rule.fields)
    examples = fields.pop("examples", None)
    block = _dumped([fields])
    if examples:
        block += textwrap.indent(_dumped({"examples": _compact(examples)}, width=_NEVER_FOLDED), "  ")
    if rule.fault:
        return _comment(f"Left to a judge, since the drafted check was refused: {rule.fault}.") + block
    return block


def _compact(value: Any) -> Any:
    if isinstance(value, list):
        return [_compact(item) for item in value]
    if isinstance(value, dict) and "role" in value:
        return _OnOneLine(value)
    if isinstance(value, dict):
        return {name: _compact(inner) for name, inner in value.items()}
    return value


def _dumped(value: Any, width: int = _WIDTH) -> str:
    return yaml.dump(value, Dumper=_DraftDumper, allow_unicode=True, sort_keys=False, width=width)


def _comment(text: str, mark: str = "") -> str:
    """Whatever the text holds, every line of it stays a comment."""
    plain = "".join(character for character in printable(" ".join(text.split())) if character.isprintable())
    lines = textwrap.wrap(plain, _WIDTH, initial_indent=f"# {mark}", subsequent_indent="# " + " " * len(mark))
    return "".join(f"{line}\n" for line in lines)
