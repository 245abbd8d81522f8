"""The fields of a case that belong to policies: its own rules, its tools, and how a saved failure is replayed."""

from typing import Any, TypeVar

from pydantic import ValidationError

from recross._conversation.case import Dialogue
from recross._core.models import Spec
from recross._core.validation import describe_problem, first_problem
from recross._policy.policy import Tool, first_repeat, numbered_rules, result_text
from recross._policy.rules import Rule
from recross._reading.record import Record

FIELDS = frozenset({"rules", "tool_results", "tools", "alone", "min_repeats", "replaceable_system"})
_Part = TypeVar("_Part", bound=Spec)


def with_case_rules(dialogue: Dialogue, record: Record) -> Dialogue:
    if FIELDS.isdisjoint(record.fields):
        return dialogue
    rules = [_checked(record, "rules", Rule, rule) for rule in numbered_rules(record.items("rules") or [], "own")]
    if (place := first_repeat(rule.id for rule in rules)) is not None:
        raise record.error(f"the rule id {rules[place].id!r} is given twice. Rename one.")
    dialogue.rules = [rule.written() for rule in rules]
    tools = (_checked(record, "tools", Tool, tool) for tool in _tools_with_answers(record))
    dialogue.tools = [tool.model_dump(exclude_defaults=True) for tool in tools]
    dialogue.tool_results = {
        str(name): result_text(text) or "" for name, text in record.mapping("tool_results").items()
    }
    dialogue.alone, dialogue.replaceable_system = record.text("alone"), record.text("replaceable_system") or ""
    repeats = record.text("min_repeats") or "1"
    if not (repeats.isascii() and repeats.isdecimal() and len(repeats) <= 3 and int(repeats)):
        raise record.error(f"`min_repeats` is {repeats[:20]!r}. Write a whole number from 1 to 999.")
    dialogue.min_repeats = int(repeats)
    return dialogue


def _tools_with_answers(record: Record) -> list[Any]:
    """Logs list their tools too, in other shapes and with no results. Those only describe what was recorded."""
    given = record.get("tools")
    tools = (record.items("tools") or []) if isinstance(given, list) or str(given).startswith("[") else []
    return [tool for tool in tools if isinstance(tool, dict) and tool.keys() & {"result", "python"}]


def _checked(record: Record, key: str, kind: type[_Part], given: Any) -> _Part:
    try:
        return kind.model_validate(given)
    except ValidationError as refusal:
        raise record.error(f"{key}: {describe_problem(first_problem(refusal), kind)}") from None
