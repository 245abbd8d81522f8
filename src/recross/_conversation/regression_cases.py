"""Saving a failure as a case that is red for as long as it fails. Searching, shrinking and exporting all use this."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from recross._conversation.case import Dialogue
from recross._conversation.facts import MUST_HOLD
from recross._conversation.scripts import as_record
from recross._conversation.spec import ConversationSpec
from recross._core.records import Turn
from recross._policy.policy import Tool
from recross._policy.rules import Rule


def regression_case(
    script: Dialogue, broken: Sequence[Rule], played: Sequence[Turn], spec: ConversationSpec, *, with_replies: bool
) -> dict[str, Any]:
    """The record of a script that failed, whose `system` is the whole prompt that it failed under.

    It carries the rules that it broke, its system prompt and its tools, so it needs a policy only for an environment.
    """
    rules = {rule["id"]: rule for rule in script.rules}
    for rule in broken:
        rules[rule.id] = {key: value for key, value in rule.written().items() if key not in ("examples", "source")}
    saved = replace(
        script,
        tags=script.tags | {MUST_HOLD: "true"},
        replaceable_system=spec.shared_system if (script.system or "").startswith(spec.shared_system) else "",
        rules=list(rules.values()),
        tools=_tools_as_they_answered(script, played, spec),
        failed_rules=[rule.id for rule in broken],
        needs_environment=spec.any_environment is not None and not spec.is_audit,
    )
    return as_record(saved, with_replies=with_replies)


def _tools_as_they_answered(script: Dialogue, played: Sequence[Turn], spec: ConversationSpec) -> list[dict[str, Any]]:
    """A file of cases runs no function as a tool, so each gives what it gave in this play."""
    tools = {tool.name: tool for tool in (*spec.all_tools, *map(Tool.model_validate, script.tools))}
    results = {message["name"]: message["content"] for turn in played for message in turn.messages if "name" in message}
    return [
        tool.model_dump(exclude_defaults=True, exclude={"python"})
        | {"result": tool.result or results.get(name, "Done.")}
        for name, tool in tools.items()
    ]
