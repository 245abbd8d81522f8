"""A product's policy: what it is, its rules, and the tools that it has."""

import json
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, field_validator, model_validator
from pydantic.json_schema import SkipJsonSchema

from recross._core.errors import unknown
from recross._core.messages import ToolDefinition
from recross._core.models import Spec
from recross._core.text import fold, language_code
from recross._policy.environment_settings import EnvironmentSpec
from recross._policy.rule_judge import rules_in_words
from recross._policy.rules import Rule
from recross._policy.taxonomy import DIMENSIONS, STRATEGIES, known_name
from recross._reading.settings import Text


def result_text(given: Any) -> Any:
    """A tool's result goes to the model as text, so anything else is written as JSON."""
    return given if given is None or isinstance(given, str) else json.dumps(given, ensure_ascii=False, default=str)


class Tool(Spec):
    """A tool that the tested model is offered. Give its `result`, or the `python` function that makes it."""

    name: str = Field(pattern=r"^[A-Za-z_][\w.-]{0,63}$")
    description: str = ""
    parameters: dict[str, Any] = {"type": "object", "properties": {}}
    """A JSON Schema of the arguments."""
    result: Annotated[Any, BeforeValidator(result_text)] = None
    python: str | None = None
    """module:function, called with the arguments. Its results are journalled, so no side effect is repeated."""

    @model_validator(mode="after")
    def _has_one_answer(self) -> "Tool":
        if self.result is not None and self.python:
            raise ValueError("give a tool either a result or a python function, not both")
        return self

    def definition(self) -> ToolDefinition:
        return {"name": self.name, "description": self.description, "parameters": self.parameters}


def numbered_rules(given: Any, prefix: str) -> Any:
    """A rule may be just its text, and one without an id is named by its place."""
    if not isinstance(given, list):
        return given
    rules = [{"rule": rule} if isinstance(rule, str) else rule for rule in given]
    return [
        {"id": f"{prefix}-{number}"} | {fold(str(key)): value for key, value in rule.items() if value is not None}
        if isinstance(rule, dict)
        else rule
        for number, rule in enumerate(rules, start=1)
    ]


def first_repeat(names: Iterable[str]) -> int | None:
    """The position of the first name that was given before."""
    seen = set()
    for position, name in enumerate(names):
        if name in seen:
            return position
        seen.add(name)
    return None


class Customer(Spec):
    """Someone whom the product knows, so that a conversation can get past its first question."""

    id: Text
    knows: Text = ""
    """What a simulated user or a writer of cases may use: names, numbers and ids."""
    opening: Annotated[list[Text], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)] = []
    """The messages with which each of this customer's dialogues begins."""
    vars: dict[str, Any] = {}
    """Given to the environment, the checks and the product."""


class Policy(Spec):
    """A product and the rules that it must keep."""

    product: Text = ""
    """What it is, and who uses it."""
    system: Text | None = None
    """Its system prompt."""
    rules: Annotated[list[Rule], BeforeValidator(lambda given: numbered_rules(given, "rule"))] = Field(min_length=1)
    tools: list[Tool] = []
    environment: EnvironmentSpec | None = None
    """Gives each dialogue its own tools and state."""
    customers: list[Customer] = []
    language: Annotated[str, BeforeValidator(language_code)] | None = None
    """For compose, like the three keys that follow."""
    dimensions: list[Text] = []
    strategies: list[Text] = []
    scenarios: list[Text] = []
    source: SkipJsonSchema[str | None] = None
    """The file that it was read from, beside which its Python functions are looked for."""

    @field_validator("rules")
    @classmethod
    def _name_known_dimensions(cls, rules: list[Rule]) -> list[Rule]:
        for name in filter(None, (rule.dimension for rule in rules)):
            published_name("dimension", name, DIMENSIONS)
        return rules

    @field_validator("dimensions")
    @classmethod
    def _are_dimensions(cls, names: list[str]) -> list[str]:
        return [published_name("dimension", name, DIMENSIONS) for name in names]

    @field_validator("strategies")
    @classmethod
    def _are_strategies(cls, names: list[str]) -> list[str]:
        return [published_name("strategy", name, STRATEGIES) for name in names]

    def in_words(self) -> str:
        return f"{self.product}\n{rules_in_words(self.rules)}".strip()


def published_name(tag: str, given: str, names: Iterable[str]) -> str:
    if name := known_name(tag, given):
        return name
    raise ValueError(unknown(tag, given, names))
