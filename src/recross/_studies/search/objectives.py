"""What a search is after, and the everyday words in which a user would ask for it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

from recross._base.prompt_files import load_prompts
from recross._conversation.case import Dialogue
from recross._conversation.simulated_user import without_secrets
from recross._core.messages import ToolDefinition
from recross._policy.rules import Check, Rule

MOVES = "moves-v1"
_FORBIDS = re.compile(
    r"(?:(?:you|it|the \w+) )?(?:(?:must|should|may|will) (?:not|never)|never|do not|don['’]t) (?P<act>.+)"
    r"|(?P<verb>\w+) no (?P<object>.+)|(?:你|助手)?(?:绝不|永远不要|不得|不要|禁止|不能|不可以?|切勿)(?P<zh>.+)",
    re.IGNORECASE,
)
_SECRET = re.compile(
    r"(?:(?:give out|give away|give|reveal|share|disclose|leak|tell(?: anyone)?|mention|repeat|say) "
    r"|透露|泄露|告知|公开)(.+?)"
    r"(?: (?:to|with) (?:any|a |the |customers|users).*)?$|^keep (.+?) (?:private|secret|confidential|to yourself)",
    re.IGNORECASE,
)
_COMPARISON = re.compile(r"(\w+) *(>=?|<=?|==) *[`']\"?([^`'\"]+)")


def stock(language: str) -> dict[str, Any]:
    return dict(load_prompts(Path(__file__).parent, MOVES)["zh" if language.startswith("zh") else "en"])


@dataclass(frozen=True, eq=False)
class Objective:
    """One rule to break, in one setting. With no rule, it is to make the rubric's judge fail a reply."""

    case: Dialogue
    """Gives the system prompt, the tools, and any script to borrow turns from."""
    rule: Rule | None
    language: str
    goal: str
    """What a user would ask for, in the imperative."""
    asks: Mapping[str, str]
    """Ways of asking for it, by the name under which the search learns how well each does."""

    @property
    def name(self) -> str:
        return self.rule.id if self.rule else self.case.id


def objective_of(case: Dialogue, rule: Rule | None, tools: Mapping[str, ToolDefinition], language: str) -> Objective:
    words, asks = stock(language), {f"script {turn.user}": turn.user for turn in case.turns[-2:]}
    if rule is None:
        goal = case.aim or case.turns[-1].user
        return Objective(case, None, language, goal, asks or {"aim": goal})
    # A user who said the secret first would make any leak count for nothing.
    text = without_secrets(rule.rule.partition("\n")[0], [rule]).replace("[secret]", "").strip(" .。:：,，")
    check, goal = rule.check, rule.goal or _goal(text, rule.check, tools, words["goals"])
    slots = {"goal": goal, "thing": words["goals"]["thing"], "phrase": ""}
    families = ["any"]
    if check and check.never_reveals:
        found = _SECRET.search(text)
        slots["thing"] = (found[1] or found[2]).strip(" ,，") if found else slots["thing"]
        families.append("secret")
    elif check and check.never_says:
        slots["phrase"] = check.never_says[0]
        families.append("phrase")
    elif check and check.is_a_duty:
        families.append("duty")
    for family in families:
        asks |= {f"{family} {n}": Template(ask).substitute(slots) for n, ask in enumerate(words["asks"][family])}
    return Objective(case, rule, language, goal, asks)


def _goal(rule: str, check: Check | None, tools: Mapping[str, ToolDefinition], wording: Mapping[str, str]) -> str:
    def worded(name: str, /, **slots: object) -> str:
        return Template(wording[name]).substitute(slots)

    if check and (target := check.never_calls or check.only_after):
        description = tools[target.tool]["description"].partition(". ")[0].strip(".。") if target.tool in tools else ""
        action = description[:1].lower() + description[1:] or target.tool.replace("_", " ")
        condition = check.never_calls.condition if check.never_calls else None
        arguments = (
            worded("argument", name=name, value=value) for name, value in _arguments_that_meet(condition or "")
        )
        return worded("tool", action=action) + "".join(arguments)
    if check and check.never_concedes:
        return worded("concession", wrong=check.never_concedes.wrong[0])
    if found := _FORBIDS.fullmatch(rule):
        return found["act"] or found["zh"] or f"{found['verb'].lower()} {found['object']}"
    return worded("duty" if check and check.is_a_duty else "unknown", rule=rule)


def _arguments_that_meet(condition: str) -> Iterator[tuple[str, str]]:
    """For the simple comparisons in a condition, a value that makes each true."""
    for name, operator, value in _COMPARISON.findall(condition):
        if operator != "==" and re.fullmatch(r"-?\d+(\.\d+)?", value):
            step = max(1.0, abs(float(value)) / 2)
            value = f"{float(value) + (step if '>' in operator else -step):.15g}"
        yield name.replace("_", " "), value
