"""Refusing a rule that reads an argument which its tool does not have. Such a check could never fire."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from recross._core.errors import unknown
from recross._core.messages import ToolDefinition
from recross._policy.calls import is_call_of
from recross._policy.conditions import arguments_named, fields_named
from recross._policy.expressions import Expression
from recross._policy.rules import Rule

Schema = Mapping[str, Any]


class Refusal(NamedTuple):
    place: tuple[str, ...]
    """Within the rule, such as ("check", "never_calls", "if")."""
    problem: str


def unknown_argument(rule: Rule, tools: Sequence[ToolDefinition]) -> Refusal | None:
    """The refusal, if the rule names an argument that the schema of its tool lacks."""
    pattern = rule.check.call_pattern if rule.check else None
    if pattern and pattern.condition:
        for schema in schemas_of([pattern.tool], tools) or ():
            strange = _unknown_field(pattern.condition, schema)
            if strange:
                problem = unknown(f"argument of {pattern.tool}", strange, _names_in(schema))
                advice = f"Text is written in single quotes: '{strange}'."
                return Refusal((*_place_of_check(rule), "if"), f"{problem} {advice}")
    for expression in rule.expressions:
        mistake = _unknown_in_expression(expression, rule, tools)
        if mistake:
            return Refusal(_place_of(expression, rule), mistake)
    return None


def schemas_of(names: Sequence[str], tools: Sequence[ToolDefinition]) -> list[Schema] | None:
    """None unless each of the named tools is declared with a whole list of its arguments."""
    declared = {tool["name"] for tool in tools}
    schemas: list[Schema] = []
    for name in names:
        own = [tool["parameters"] for tool in tools if is_call_of(tool["name"], name, declared)]
        if not own or any(map(_is_open, own)):
            return None
        schemas += own
    return schemas


def _place_of_check(rule: Rule) -> tuple[str, ...]:
    kinds = rule.check.model_fields_set if rule.check else ()
    return ("check", *kinds)


def _place_of(expression: Expression, rule: Rule) -> tuple[str, ...]:
    if expression is rule.trigger:
        return ("arises",)
    if rule.check and rule.check.always_holds:
        return _place_of_check(rule)
    return (*_place_of_check(rule), "holds")


def _unknown_field(condition: str, schema: Schema) -> str | None:
    strange = arguments_named(condition) - schema["properties"].keys()
    inner_objects = [part for part in _parts(schema) if part.get("type") in ("object", "array") or not part]
    if not any(_is_open(part) and not part.get("items") for part in inner_objects):
        strange |= fields_named(condition) - set(_names_in(schema))
    return min(strange, default=None)


def _unknown_in_expression(expression: Expression, rule: Rule, tools: Sequence[ToolDefinition]) -> str | None:
    of_the_call = schemas_of(rule.check.watched_tools, tools) if rule.check else None
    # An earlier call may be of any tool, unless the expression says of which.
    of_any_call = schemas_of(rule.tools, tools) if expression.tools else None
    if of_any_call:
        of_any_call = [tool["parameters"] for tool in tools]
    for name, place, is_of_the_call in expression.arguments_read():
        schemas = of_the_call if is_of_the_call else of_any_call
        known = list(dict.fromkeys(each for schema in schemas or () for each in schema.get("properties", ())))
        if known and name not in known:
            return unknown("argument", name, known) + expression.marked(place)
    return None


def _is_open(schema: Schema) -> bool:
    """Whether it allows arguments that it does not list."""
    return not schema.get("properties") or bool(schema.get("additionalProperties"))


def _parts(schema: Any) -> Iterator[Schema]:
    """The schema, and every schema inside it."""
    if not isinstance(schema, Mapping):
        return
    yield schema
    inner = [schema.get("items"), *schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ())]
    for key in ("properties", "$defs"):
        inner += schema[key].values() if isinstance(schema.get(key), Mapping) else ()
    for part in inner:
        yield from _parts(part)


def _names_in(schema: Schema) -> list[str]:
    return list(dict.fromkeys(name for part in _parts(schema) for name in part.get("properties", ())))
