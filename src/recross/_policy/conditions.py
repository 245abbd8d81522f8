"""Conditions on a tool call's arguments, in JMESPath."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.functions import Functions
from jmespath.visitor import TreeInterpreter

from recross._scoring.arguments import CannotTell

_Node = dict[str, Any]
_KINDS = {bool: "true or false", int: "a number", float: "a number", str: "text", list: "a list", dict: "an object"}


class _StrictComparisons(TreeInterpreter):
    """JMESPath takes "900" > 100 for false, which would pass a forbidden call. Here it is an error."""

    def visit_comparator(self, node: Any, value: Any) -> Any:
        left, right = (self.visit(child, value) for child in node["children"])
        kinds = [_KINDS.get(type(side), "nothing") for side in (left, right)]
        if node["value"] in ("eq", "ne"):
            is_sound = kinds[0] == kinds[1] or "nothing" in kinds
        else:
            is_sound = kinds[0] == kinds[1] and kinds[0] in ("a number", "text")
        if not is_sound:
            raise CannotTell(f"the condition compares {kinds[0]} with {kinds[1]}")
        return self.COMPARATOR_FUNC[node["value"]](left, right)


@lru_cache(maxsize=1024)
def compile_condition(expression: str) -> Callable[[dict[str, Any]], bool]:
    """Raises ValueError for a bad expression. The condition itself raises CannotTell."""
    try:
        tree = jmespath.compile(expression).parsed
    except (JMESPathError, RecursionError) as problem:
        cause = str(problem).splitlines()[0].rstrip(":")
        raise ValueError(
            f"{expression!r} is no JMESPath expression ({cause}). Write numbers in backticks: amount > `100`"
        ) from None
    for node in _nodes(tree):
        if node["type"] == "function_expression" and node["value"] not in Functions.FUNCTION_TABLE:
            raise ValueError(f"JMESPath has no function {node['value']}()")
    interpreter = _StrictComparisons()

    def holds(arguments: dict[str, Any]) -> bool:
        try:
            found = interpreter.visit(tree, arguments)
        except (JMESPathError, TypeError, ValueError, RecursionError) as problem:
            raise CannotTell(str(problem)[:200]) from None
        return found is not False and found not in (None, "", [], {})  # in JMESPath, 0 is true

    return holds


def fields_named(expression: str) -> set[str]:
    return {node["value"] for node in _nodes(jmespath.compile(expression).parsed) if node["type"] == "field"}


def _nodes(node: Any) -> Iterator[_Node]:
    if isinstance(node, dict):
        yield node
        for child in node["children"]:
            yield from _nodes(child)
