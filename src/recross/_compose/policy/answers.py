"""Reading what a writer drafted. Nothing is taken on trust: sources are looked up, and checks run their examples."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from recross._compose.filters import Rejected
from recross._compose.policy.prose import Prose
from recross._conversation.rule_checking import require_a_sound_check
from recross._core.errors import RecrossError, unknown
from recross._core.messages import ToolDefinition
from recross._core.text import fold, well_formed
from recross._core.validation import validated
from recross._policy.rules import SEVERITIES, Rule
from recross._scoring.json_objects import scan_for_objects

DECIDING_KEYS = ("check", "allowed_in", "arises", "examples")
"""All that a writer may add to a rule's words."""
_MOST_BRACES = 50
_LONGEST_ID = 60


@dataclass
class DraftedRule:
    words: dict[str, str]
    """Its id, rule, source and severity."""
    places: list[int]
    """Of the sentences that it comes from."""
    deciding: dict[str, Any]
    """Its check, and what goes with that. It has not been tested yet."""


@dataclass
class DraftedPassage:
    product: str
    is_system_prompt: bool
    rules: list[DraftedRule]


def read_passage(reply: str, prose: Prose, passage: range) -> DraftedPassage:
    """Raises Rejected unless every rule has words, and a source that is in the passage."""
    answer = _one_object(reply, "rules")
    entries = answer["rules"]
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise Rejected("malformed", "`rules` must be a list of objects")
    rules = [_drafted_rule(entry, prose, passage) for entry in entries]
    return DraftedPassage(_text(answer.get("product")), answer.get("is_system_prompt") is True, rules)


def read_deciding(reply: str) -> dict[str, Any]:
    """A second try at a rule's check."""
    return _deciding(_one_object(reply, "check"))


@dataclass
class CheckTester:
    tools: Sequence[ToolDefinition]
    state: Any
    """As a dialogue begins, or None if there is no environment with one."""
    system: str | None

    def tested(self, words: Mapping[str, str], deciding: dict[str, Any]) -> dict[str, Any]:
        """The check as it may be written into the policy. Raises Rejected, with what the writer has to mend."""
        if not deciding.get("check"):
            deciding = {name: value for name, value in deciding.items() if name == "arises"}
        try:
            rule = validated(Rule, {**words, **deciding}, lambda _: "")
            self._require_what_a_draft_needs(rule)
            require_a_sound_check(rule, _place_in_words, self.tools, self.system, {})
        except RecrossError as problem:
            raise Rejected("bad_check", str(problem).rstrip(".")) from None
        return deciding

    def _require_what_a_draft_needs(self, rule: Rule) -> None:
        if rule.check and rule.check.python:
            raise RecrossError("a drafted check is a built-in one or CEL, never Python")
        if rule.check and not (rule.examples and rule.examples.breaks and rule.examples.keeps):
            raise RecrossError("a check needs at least one example under `breaks` and one under `keeps`")
        names = [tool["name"] for tool in self.tools]
        if rule.is_about_calls and not names:
            raise RecrossError("no tools were given, so nothing can be said about calls")
        for name in rule.tools:
            if name not in names:
                raise RecrossError(unknown("tool", name, names))
        if self.state is None and any("state" in expression.variables for expression in rule.expressions):
            raise RecrossError("there is no environment with a state, so `state` cannot be read")
        if isinstance(self.state, dict):
            for name in _state_fields(rule):
                if name not in self.state:
                    raise RecrossError(unknown("field of the state", name, list(self.state)))


def _state_fields(rule: Rule) -> Iterator[str]:
    """Those that its examples give. A check of a field that the product lacks passes them, and never fires."""
    examples = [*rule.examples.breaks, *rule.examples.keeps] if rule.examples else []
    for example in examples:
        if isinstance(example, dict) and isinstance(example.get("state"), dict):
            yield from example["state"]


def _one_object(reply: str, key: str) -> dict[str, Any]:
    scan = scan_for_objects(reply, most_braces=_MOST_BRACES)
    found = [fields for fields, _, _ in scan.objects if key in fields]
    if len(found) != 1:
        raise Rejected("malformed", f"it must be one JSON object with the key `{key}`")
    return found[0]


def _drafted_rule(entry: Mapping[str, Any], prose: Prose, passage: range) -> DraftedRule:
    wording = _text(entry.get("rule"))
    source = entry.get("source")
    if not wording or not isinstance(source, str):
        raise Rejected("malformed", "each rule needs the texts `rule` and `source`")
    places = prose.places_of(source, passage)
    if not places:
        raise Rejected("false_source", f"the source {source[:200]!r} is no sentence of the passage, word for word")
    name = re.sub(r"[\W_]+", "-", _text(entry.get("id")).casefold())[:_LONGEST_ID].strip("-")
    severity = fold(_text(entry.get("severity")))
    words = {
        "id": name or f"sentence-{places[0] + 1}",
        "rule": wording,
        "source": prose.quoted(places),
        "severity": severity if severity in SEVERITIES else "major",
    }
    return DraftedRule(words, places, _deciding(entry))


def _deciding(entry: Mapping[str, Any]) -> dict[str, Any]:
    return {name: entry[name] for name in DECIDING_KEYS if entry.get(name)}


def _text(given: object) -> str:
    return well_formed(" ".join(given.split())) if isinstance(given, str) else ""


def _place_in_words(*place: str | int) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place).lstrip(".") or "the rule"
