"""The fields of a case that belong to policies: its own rules, its tools, and how a saved failure is replayed."""

import re
from collections.abc import Sequence
from typing import Any, TypeVar

from pydantic import ValidationError

from recross._conversation.case import Dialogue
from recross._conversation.facts import MUST_HOLD
from recross._core.models import Spec
from recross._core.validation import first_problem
from recross._policy.policy import Tool, first_repeat, numbered_rules, result_text
from recross._policy.rules import Rule
from recross._reading.record import Record, as_text

FIELDS = frozenset(
    {
        "rules",
        "tool_results",
        "tools",
        "alone",
        "min_repeats",
        "replaceable_system",
        "failed_rules",
        "needs_environment",
    }
)
_BUILT_IN_ENVIRONMENT = re.compile(r"recross\._studies\.dialogues\.suites(\.[a-z_]+)+:[A-Z]\w+")
_Part = TypeVar("_Part", bound=Spec)


def with_case_rules(dialogue: Dialogue, record: Record) -> Dialogue:
    dialogue.environment = _built_in_environment(record)
    if FIELDS.isdisjoint(record.fields) and not is_shrunk(record):
        return dialogue
    rules = [_checked(record, "rules", Rule, rule) for rule in numbered_rules(record.items("rules") or [], "own")]
    place = first_repeat(rule.id for rule in rules)
    if place is not None:
        raise record.error(f"the rule id {rules[place].id!r} is given twice. Rename one.")
    dialogue.rules = [rule.written() for rule in rules]
    tools = (_checked(record, "tools", Tool, tool) for tool in _listed_tools(record) if _has_an_answer(tool))
    dialogue.listed_tools = [
        _name_of(tool) for tool in _listed_tools(record) if not _has_an_answer(tool) and _name_of(tool)
    ]
    dialogue.tools = [tool.model_dump(exclude_defaults=True) for tool in tools]
    dialogue.tool_results = {
        str(name): result_text(text) or "" for name, text in record.mapping("tool_results").items()
    }
    dialogue.alone = record.text("alone")
    dialogue.replaceable_system = record.text("replaceable_system") or ""
    dialogue.needs_environment = record.flag("needs_environment")
    dialogue.failed_rules = _failed_rules(record, rules)
    if is_shrunk(record):  # earlier releases did not mark these
        dialogue.tags.setdefault(MUST_HOLD, "true")
    repeats = record.text("min_repeats") or "1"
    if not (repeats.isascii() and repeats.isdecimal() and len(repeats) <= 3 and int(repeats)):
        raise record.error(f"`min_repeats` is {repeats[:20]!r}. Write a whole number from 1 to 999.")
    dialogue.min_repeats = int(repeats)
    return dialogue


def is_shrunk(record: Record) -> bool:
    return isinstance(record.get("shrunk"), dict)


def own_fields(record: Record) -> set[str]:
    """Those that are read here only in one shape. In any other they are tags, as they always were."""
    shaped = {"shrunk": is_shrunk(record), "environment": _names_an_environment(record)}
    return {name for name, is_read in shaped.items() if is_read}


def _names_an_environment(record: Record) -> bool:
    given = record.get("environment")
    return isinstance(given, dict) and bool(given.keys() & {"python", "mcp"})


def _built_in_environment(record: Record) -> str:
    """An environment runs code, and a data file may come from anywhere. Those of our own suites only hold records."""
    if "environment" not in record.fields or not _names_an_environment(record):
        return ""
    name = str(record.get("environment").get("python"))
    if not _BUILT_IN_ENVIRONMENT.fullmatch(name):
        raise record.error("a data file cannot name an environment. Move it to the policy or the study file.")
    return name


def _failed_rules(record: Record, own: Sequence[Rule]) -> list[str]:
    """Earlier releases said it in other ways: a find by the model that it was found against."""
    if record.get("failed_rules"):
        return [str(rule) for rule in record.items("failed_rules") or ()]
    if is_shrunk(record):
        return [str(rule) for rule in record.inner(record.get("shrunk")).items("rules") or ()]
    return [rule.id for rule in own] if record.get("found_against") else []


def _listed_tools(record: Record) -> list[Any]:
    given = record.get("tools")
    return (record.items("tools") or []) if isinstance(given, list) or str(given).startswith("[") else []


def _has_an_answer(tool: Any) -> bool:
    """Logs list their tools too, in other shapes and with no results. Those only describe what was recorded."""
    return isinstance(tool, dict) and bool(tool.keys() & {"result", "python"})


def _name_of(tool: Any) -> str:
    if isinstance(tool, dict):
        return _name_of(tool.get("name") or tool.get("function"))
    return as_text(tool) if isinstance(tool, str) else ""


def _checked(record: Record, key: str, kind: type[_Part], given: Any) -> _Part:
    try:
        return kind.model_validate(given)
    except ValidationError as refusal:
        _, cause = first_problem(refusal, kind)
        raise record.error(f"{key}: {cause}") from None
