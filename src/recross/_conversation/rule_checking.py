"""Refusing, before any call, a rule that could not be decided or could never fire."""

import inspect
from collections.abc import Callable, Sequence

from recross._conversation.examples import failed_examples
from recross._core.errors import RecrossError
from recross._core.messages import ToolDefinition
from recross._core.user_code import import_from_working_folder, import_function
from recross._policy.argument_names import unknown_argument
from recross._policy.python_checks import PythonCheck
from recross._policy.rules import Rule

Locate = Callable[..., str]
"""Gives file:line for a place within the rule, such as ("check",)."""


def load_function(name: str, where: str, beside: str | None, *, is_from_a_case: bool) -> PythonCheck:
    """A file of cases may come from anywhere, so it may name only a function of the user's own project."""
    function = import_from_working_folder(name, where) if is_from_a_case else import_function(name, where, beside)
    if inspect.iscoroutinefunction(function):
        raise RecrossError(f"{where}: {name} is async. A check is a plain function.")
    return PythonCheck(name, function)


def require_a_sound_check(
    rule: Rule, locate: Locate, tools: Sequence[ToolDefinition], system: str | None, functions: dict[str, PythonCheck]
) -> None:
    """Its arguments must be in the schemas of its tools, and its examples must come out as they say."""
    _require_no_constant(rule, locate)
    refusal = unknown_argument(rule, tools)
    if refusal:
        raise RecrossError(f"{locate(*refusal.place)}: {refusal.problem}")
    declared = frozenset(tool["name"] for tool in tools)
    for example in failed_examples(rule, system, declared, functions):
        raise RecrossError(f"{locate(*example.place)}: {example.problem}")


def _require_no_constant(rule: Rule, locate: Locate) -> None:
    """A variable between quotation marks is a text, so `'code' != 'reply'` would pass every product."""
    way_out = "Name a variable, such as reply or calls, without quotation marks around it."
    condition = rule.check.expression if rule.check else None
    if condition and condition.is_always(True):
        raise RecrossError(f"{locate('check')}: the expression is always true, so nothing could break it. {way_out}")
    if rule.trigger and rule.trigger.is_always(False):
        raise RecrossError(f"{locate('arises')}: it is always false, so the rule would never come up. {way_out}")
