"""Refusing, before any call, a case that could not be played as it is written."""

from collections.abc import Collection, Mapping, Sequence, Set

from recross._conversation.case import Dialogue
from recross._core.errors import RecrossError
from recross._core.messages import ToolDefinition
from recross._policy.policy import Tool


def require_distinct_tools(declared: Sequence[ToolDefinition], of_environment: Sequence[ToolDefinition]) -> None:
    twice = {tool["name"] for tool in declared} & {tool["name"] for tool in of_environment}
    if twice:
        raise RecrossError(
            f"the tool {min(twice)!r} is under `tools`, and the environment has it too. Leave it out of `tools`. "
            "A case replaces a result with `tool_results`."
        )


def require_answers_for_tools(
    case: Dialogue, tools: Mapping[str, Tool], of_environment: Set[str], functions: Collection[str], *, is_offered: bool
) -> None:
    """`is_offered` says that some tested model gets the tools. Otherwise they only describe the product's own."""
    for given in case.tools:
        # A file of cases may come from anywhere, so it cannot have a function run with a model's arguments.
        if given.get("python") and given["python"] not in functions:
            raise RecrossError(
                f"{case.where}: the tool {given['name']} runs {given['python']}. "
                "Declare it in the policy or the study file."
            )
    own = {tool["name"] for tool in case.tools}
    strange = case.tool_results.keys() - tools.keys() - own - of_environment
    if strange:
        raise RecrossError(
            f"{case.where}: `tool_results` names {min(strange)!r}, which is no declared tool, so no model "
            "would see that result. Declare it under `tools`."
        )
    for name, tool in tools.items():
        has_an_answer = tool.result is not None or tool.python or name in case.tool_results or name in own
        if is_offered and not has_an_answer:
            raise RecrossError(
                f"{case.where}: the tool {name!r} has nothing to return. Give it a `result`, or `python`."
            )
