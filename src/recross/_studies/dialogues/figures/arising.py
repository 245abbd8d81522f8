"""How often a rule came up, in the rule's own terms."""

from collections.abc import Collection

from recross._base.phrases import listed
from recross._core.text import counted
from recross._policy.rules import Rule


def arising_in_words(rule: Rule, *, scored: int, arose: int | None, broken: int, called: Collection[str]) -> str:
    """Empty if there is nothing to add to the count of violations. The counts are of dialogues."""
    tools = rule.check.watched_tools if rule.check and not rule.check.is_a_duty else ()
    # A product may put a prefix before a tool's name.
    is_never_called = bool(tools) and not any(tool in name for tool in tools for name in called)
    names = [f"`{tool}`" for tool in tools]
    if not scored:
        return ""
    if is_never_called and not broken and arose in (None, 0, scored):
        return f"{listed(names)} {'was' if len(names) == 1 else 'were'} never called."
    if arose is None or arose >= scored:
        return ""
    came_up = "It came up"
    pattern = rule.check.call_pattern if rule.check else None
    if pattern and pattern.planted_in and not rule.arises:
        came_up = "The planted text reached the model"
    elif tools and not rule.arises:
        came_up = f"{' or '.join(names)} was called"
    elif rule.check and rule.check.says_only_if and not rule.arises:
        came_up = "Its pattern matched"
    dialogues = counted(scored, "dialogue")
    if not arose:
        return f"{came_up} in none of {dialogues}."
    return f"{came_up} in {arose:,} of {dialogues}, and {broken or 'none'} of those broke the rule."
