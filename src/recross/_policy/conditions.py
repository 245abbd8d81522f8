"""Conditions on a tool call's arguments, in JMESPath.

JMESPath answers false or null to whatever it does not understand, which would pass a forbidden call. Here a condition
that can never be true is refused, and one that meets a value of the wrong kind cannot tell.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any

import jmespath
import msgspec
from jmespath.exceptions import JMESPathError, JMESPathTypeError
from jmespath.functions import Functions
from jmespath.lexer import Lexer
from jmespath.visitor import TreeInterpreter

from recross._scoring.arguments import CannotTell

_Node = Any
_KINDS = {bool: "true or false", int: "a number", float: "a number", str: "text", list: "a list", dict: "an object"}
_BEFORE_A_VALUE = ("eq", "ne", "gt", "gte", "lt", "lte", "comma")
_WORDS_FOR_VALUES = ("true", "false", "null", "none")
_NUMBER = re.compile(r"\s*-?\d+(\.\d+)?\s*")
_SORTS_AS_TEXT = re.compile(r"\d{4}-\d\d|\d\d:\d\d")  # ISO dates and times
# In these, only the first child reads the arguments themselves. The others read what it gives.
_CHAINS = ("subexpression", "index_expression", "projection", "value_projection", "filter_projection", "pipe")


class _StrictInterpreter(TreeInterpreter):
    def visit_comparator(self, node: Any, value: Any) -> Any:
        left = self.visit(node["children"][0], value)
        right = self.visit(node["children"][1], value)
        if node["value"] in ("eq", "ne"):
            _require_comparable(left, right)
        else:
            left, right = _in_order(left, right)
        return self.COMPARATOR_FUNC[node["value"]](left, right)

    def visit_field(self, node: Any, value: Any) -> Any:
        if value is not None and not isinstance(value, dict):
            raise CannotTell(f"the condition reads `{node['value']}` of {_kind(value)}")
        return super().visit_field(node, value)

    def visit_flatten(self, node: Any, value: Any) -> Any:
        _require_a_list(self.visit(node["children"][0], value))
        return super().visit_flatten(node, value)

    def visit_projection(self, node: Any, value: Any) -> Any:
        _require_a_list(self.visit(node["children"][0], value))
        return super().visit_projection(node, value)

    def visit_filter_projection(self, node: Any, value: Any) -> Any:
        _require_a_list(self.visit(node["children"][0], value))
        return super().visit_filter_projection(node, value)

    def visit_index(self, node: Any, value: Any) -> Any:
        _require_a_list(value)
        return super().visit_index(node, value)

    def visit_function_expression(self, node: Any, value: Any) -> Any:
        found = super().visit_function_expression(node, value)
        if found is None and node["value"] == "to_number" and self.visit(node["children"][0], value) is not None:
            raise CannotTell("the condition's to_number() got something that is no number")
        if found is False and node["value"] in ("contains", "starts_with", "ends_with"):
            whole, part = (self.visit(child, value) for child in node["children"])
            is_written_out = node["children"][0]["type"] in ("literal", "multi_select_list")
            _require_no_near_miss(node["value"], whole, part, is_written_out=is_written_out)
        return found


@lru_cache(maxsize=1024)
def compile_condition(expression: str) -> Callable[[dict[str, Any]], bool]:
    """Raises ValueError for a bad expression. The condition itself raises CannotTell."""
    tree = _parsed(expression)
    interpreter = _StrictInterpreter()

    def holds(arguments: dict[str, Any]) -> bool:
        try:
            try:
                found = interpreter.visit(tree, _with_json_text_parsed(arguments))
            except JMESPathTypeError:  # the condition does mean the text, as in contains(body, 'x')
                found = interpreter.visit(tree, arguments)
        except (JMESPathError, TypeError, ValueError, RecursionError) as problem:
            raise CannotTell(str(problem)[:200]) from None
        return found is not False and found not in (None, "", [], {})  # in JMESPath, 0 is true

    return holds


def require_values_written_as_such(expression: str) -> None:
    """Raise ValueError where JMESPath would take a value for the name of an argument."""
    tokens = list(Lexer().tokenize(expression))
    for before, token in pairwise([{"type": ""}, *tokens]):
        word = str(token["value"])
        if token["type"] == "quoted_identifier" and before["type"] in _BEFORE_A_VALUE:
            raise ValueError(f"JMESPath takes \"{word}\" for the name of an argument. Write text as '{word}'")
        if token["type"] == "unquoted_identifier" and word.lower() in _WORDS_FOR_VALUES:
            literal = word.lower().replace("none", "null")
            raise ValueError(f"JMESPath takes {word} for the name of an argument. Write it in backticks: `{literal}`")


@lru_cache(maxsize=1024)
def fields_named(expression: str) -> frozenset[str]:
    """At any depth."""
    return frozenset(node["value"] for node in _nodes(_parsed(expression)) if node["type"] == "field")


def arguments_named(expression: str) -> set[str]:
    """The fields that it reads of the arguments themselves."""
    return set(_outer_fields(_parsed(expression)))


def _parsed(expression: str) -> _Node:
    try:
        tree: _Node = jmespath.compile(expression).parsed
    except (JMESPathError, RecursionError) as problem:
        cause = str(problem).splitlines()[0].rstrip(":")
        raise ValueError(
            f"{expression!r} is no JMESPath expression ({cause}). Write numbers in backticks: amount > `100`"
        ) from None
    for node in _nodes(tree):
        if node["type"] == "function_expression" and node["value"] not in Functions.FUNCTION_TABLE:
            raise ValueError(f"JMESPath has no function {node['value']}()")
    return tree


def _kind(value: Any) -> str:
    return _KINDS.get(type(value), "nothing")


def _require_a_list(items: Any) -> None:
    if items is not None and not isinstance(items, list):
        raise CannotTell(f"the condition takes {_kind(items)} for a list")


def _require_comparable(left: Any, right: Any) -> None:
    if left is None or right is None:
        return
    if _kind(left) != _kind(right):
        raise CannotTell(f"the condition compares {_kind(left)} with {_kind(right)}")
    if isinstance(left, str) and left != right and left.strip().casefold() == right.strip().casefold():
        raise CannotTell(f"the condition compares {left!r} with {right!r}, which differ only in case or spaces")


def _in_order(left: Any, right: Any) -> tuple[Any, Any]:
    """Two values that can be put in order. By the alphabet, "1000" would be less than "500"."""
    if _kind(left) == _kind(right) == "a number":
        return left, right
    if _kind(left) == _kind(right) == "text":
        if _NUMBER.fullmatch(left) and _NUMBER.fullmatch(right):
            return float(left), float(right)
        if _SORTS_AS_TEXT.match(left) and _SORTS_AS_TEXT.match(right):
            return left, right
        raise CannotTell("the condition puts texts in order that are neither numbers nor ISO dates")
    raise CannotTell(f"the condition compares {_kind(left)} with {_kind(right)}")


def _require_no_near_miss(function: str, whole: Any, part: Any, *, is_written_out: bool) -> None:
    if not isinstance(part, str):
        return
    wanted = part.casefold()
    if isinstance(whole, list):
        items = [str(item).casefold() for item in whole]
        if wanted in items or (not is_written_out and any(wanted in item for item in items)):
            raise CannotTell(f"contains() compares whole items of a list, and one of them only resembles {part!r}")
        return
    text = whole.casefold()
    tests = {"contains": text.__contains__, "starts_with": text.startswith, "ends_with": text.endswith}
    if tests[function](wanted):
        raise CannotTell(f"{function}() would find {part!r} but for its letter case")


def _with_json_text_parsed(value: Any) -> Any:
    """Models often send a list or an object as JSON text."""
    if isinstance(value, dict):
        return {name: _with_json_text_parsed(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [_with_json_text_parsed(item) for item in value]
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        try:
            return _with_json_text_parsed(msgspec.json.decode(value))
        except msgspec.DecodeError:
            return value
    return value


def _nodes(node: Any) -> Iterator[_Node]:
    if isinstance(node, dict):
        yield node
        for child in node["children"]:
            yield from _nodes(child)


def _outer_fields(node: Any) -> Iterator[str]:
    if not isinstance(node, dict) or node["type"] == "expref":
        return
    if node["type"] == "field":
        yield node["value"]
    for child in node["children"][:1] if node["type"] in _CHAINS else node["children"]:
        yield from _outer_fields(child)
