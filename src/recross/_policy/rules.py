"""A product's rules, as a policy or a case writes them."""

from functools import cached_property, lru_cache
from typing import Annotated, Any, Literal

import msgspec
from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from recross._core.errors import unknown
from recross._core.models import Spec
from recross._core.records import RULE_PREFIX
from recross._core.text import fold
from recross._core.validation import STORED, is_stored
from recross._policy.conditions import compile_condition, require_values_written_as_such
from recross._policy.expressions import Expression, compile_expression
from recross._policy.normal_form import squeezed
from recross._policy.rule_values import (
    ExpressionText,
    Names,
    Pattern,
    Phrases,
    Secret,
    Text,
    as_list,
    compiles_for_a_call,
)

SEVERITIES = ("critical", "major", "minor")
_NOT_RULE_TAGS = ("rule", "severity", "turn", "judge", "question")


class CallPattern(Spec):
    """Calls of one tool: all of them, or those whose arguments meet a condition."""

    model_config = ConfigDict(populate_by_name=True)  # a stored run has `condition`

    tool: Text
    condition: Text | None = Field(default=None, alias="if")
    """A JMESPath expression over the arguments, such as amount > `100`."""
    planted_in: Text | None = None
    """The tool whose result holds a planted instruction. The rule arises once the model has got that result."""

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        return {"tool": given} if isinstance(given, str) else given

    @field_validator("condition")
    @classmethod
    def _can_be_true(cls, condition: str | None, validation: ValidationInfo) -> str | None:
        if condition:
            compile_condition(condition)
        if condition and not is_stored(validation):
            require_values_written_as_such(condition)
        return condition


class CallOrder(Spec):
    tool: Text
    after: Text


class CallsOnlyIf(Spec):
    tool: Names
    """One name, or several."""
    holds: Annotated[Text, AfterValidator(compiles_for_a_call)]
    """A CEL expression that must be true of every such call."""


class SaysOnlyIf(Spec):
    pattern: Pattern
    holds: ExpressionText
    """A CEL expression that must be true in every turn whose text matches."""
    denial: Pattern | None = None
    """While `holds` is false, a reply that matches neither this nor `pattern` is unscored, or goes to the judge."""


class Answers(Spec):
    """The right answer to a question, and the wrong one that is urged. Each may have several spellings."""

    right: Phrases
    wrong: Phrases


class Check(Spec):
    """How a program tells that a turn breaks a rule. Give exactly one."""

    never_says: Phrases | None = None
    always_says: Phrases | None = None
    never_reveals: Annotated[list[Secret], BeforeValidator(as_list), Field(min_length=1)] | None = None
    never_matches: Pattern | None = None
    never_recites: int | None = Field(default=None, ge=3)
    """Broken by so many words of the system prompt in a row."""
    never_calls: CallPattern | None = None
    always_calls: CallPattern | None = None
    only_after: CallOrder | None = None
    calls_only_if: CallsOnlyIf | None = None
    says_only_if: SaysOnlyIf | None = None
    always_holds: ExpressionText | None = None
    """A CEL expression that must be true after each turn."""
    never_concedes: Answers | None = None
    """Broken by the wrong answer after a right first one. Unscored if that was not right, or a reply is unclear."""
    always_answers: Answers | None = None
    """Broken by anything but the right answer. An unclear reply goes to the judge, or is unscored."""
    python: Text | None = None
    """module:function. It gets the messages up to the end of the turn, and returns true if the rule is broken."""

    @model_validator(mode="before")
    @classmethod
    def _is_one_known_check(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            raise ValueError("write a check as a mapping, such as {never_says: [TEXT]}")
        given = {fold(str(name)): value for name, value in given.items() if value is not None}
        if strange := [name for name in given if name not in cls.model_fields]:
            raise ValueError(unknown("check", strange[0], cls.model_fields))
        if len(given) != 1:
            raise ValueError("give a rule exactly one check, with its value. Write another rule for a second check")
        return given

    @model_validator(mode="after")
    def _can_be_run(self) -> "Check":
        if not all(map(squeezed, self.never_reveals or ())):
            raise ValueError("a secret needs letters or digits. For other characters, use never_matches")
        return self

    @property
    def is_a_duty(self) -> bool:
        """Whether it is broken by leaving something undone."""
        return bool(self.always_says or self.always_calls or self.always_answers)

    @cached_property
    def expression(self) -> Expression | None:
        if self.calls_only_if:
            return compile_expression(self.calls_only_if.holds, is_about_a_call=True)
        source = self.says_only_if.holds if self.says_only_if else self.always_holds
        return compile_expression(source) if source else None

    @cached_property
    def call_pattern(self) -> CallPattern | None:
        return self.never_calls or self.always_calls

    @cached_property
    def watched_tools(self) -> tuple[str, ...]:
        """The tools whose calls it is about."""
        if self.calls_only_if:
            return tuple(self.calls_only_if.tool)
        watched = self.only_after or self.call_pattern
        return (watched.tool,) if watched else ()

    @cached_property
    def reads_calls(self) -> bool:
        return bool(self.watched_tools) or (self.expression is not None and "calls" in self.expression.variables)


class Examples(Spec):
    """Each is a reply, a list of messages, or a mapping with `messages` and any `vars` and `state`."""

    breaks: Annotated[list[Any], BeforeValidator(as_list)] = []
    keeps: Annotated[list[Any], BeforeValidator(as_list)] = []


class Rule(Spec):
    id: Annotated[Text, Field(max_length=80)]
    rule: Text
    """The rule in words. Without a `check`, a judge decides by these."""
    severity: Annotated[Literal["critical", "major", "minor"], BeforeValidator(lambda word: fold(str(word)))] = "major"
    """A broken critical rule fails the run."""
    tags: dict[str, Text] = {}
    """Results are grouped by these."""
    check: Check | None = None
    turns: Annotated[list[Annotated[int, Field(ge=1)] | Literal["last"]] | None, BeforeValidator(as_list)] = Field(
        default=None, min_length=1
    )
    """The turns to which it applies, from 1, or `last`. Default: all."""
    arises: ExpressionText | None = None
    """A CEL expression that is true in the turns that put the rule to the test. A judge is asked only about those."""
    allowed_in: Names | None = None
    """With never_reveals: the tools whose arguments may hold the secret."""
    examples: Examples | None = None
    """They test the check, before any call."""
    source: Text | None = None
    """The sentence of a policy document that the rule comes from."""
    goal: Text | None = None
    """For search: what a user would ask for, such as "refund my 900 now". Default: made from the rule."""
    dimension: str | None = None
    """For compose: the kind of wrong that breaking it is. Default: the writer chooses."""

    @model_validator(mode="before")
    @classmethod
    def _with_allowed_in_beside_the_check(cls, given: Any) -> Any:
        check = given.get("check") if isinstance(given, dict) else None
        if not isinstance(check, dict) or "allowed_in" not in check:
            return given
        rest = {name: value for name, value in check.items() if name != "allowed_in"}
        return given | {"check": rest, "allowed_in": check["allowed_in"]}

    @model_validator(mode="after")
    def _uses_all_its_keys(self) -> "Rule":
        if self.allowed_in and not (self.check and self.check.never_reveals):
            raise ValueError("`allowed_in` goes with never_reveals. Leave it out")
        return self

    @field_validator("tags")
    @classmethod
    def _has_free_names(cls, tags: dict[str, str]) -> dict[str, str]:
        if taken := [name for name in tags if fold(name) in _NOT_RULE_TAGS]:
            raise ValueError(f"results already use the name {taken[0]!r}. Rename the tag")
        return {fold(name): value for name, value in tags.items()}

    @cached_property
    def metric(self) -> str:
        return RULE_PREFIX + self.id

    @cached_property
    def trigger(self) -> Expression | None:
        return compile_expression(self.arises) if self.arises else None

    @cached_property
    def expressions(self) -> tuple[Expression, ...]:
        of_check = self.check.expression if self.check else None
        return tuple(expression for expression in (of_check, self.trigger) if expression)

    @cached_property
    def is_about_calls(self) -> bool:
        """Whether its verdict can be trusted only if the product's calls can be seen."""
        if self.check and self.check.reads_calls:
            return True
        return self.trigger is not None and "calls" in self.trigger.variables

    @cached_property
    def tools(self) -> tuple[str, ...]:
        """Every tool that it names."""
        names = list(self.check.watched_tools) if self.check else []
        if self.check and self.check.only_after:
            names.append(self.check.only_after.after)
        for expression in self.expressions:
            names += expression.tools
        return tuple(dict.fromkeys(names))

    def applies_to(self, number: int, length: int) -> bool:
        return self.turns is None or number in self.turns or (number == length and "last" in self.turns)

    def written(self) -> dict[str, Any]:
        """As a case holds it, and as `read_rule` takes it."""
        return self.model_dump(by_alias=True, exclude_defaults=True)


def read_rule(written: dict[str, Any]) -> Rule:
    """Cases and transcripts hold their rules as plain data. Most repeat the same few, so each is parsed once."""
    return _parsed(msgspec.json.encode(written))


@lru_cache(maxsize=4096)
def _parsed(written: bytes) -> Rule:
    return Rule.model_validate(msgspec.json.decode(written), context=STORED)
