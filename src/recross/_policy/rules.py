"""A product's rules, as a policy or a case writes them."""

from functools import cached_property, lru_cache
from typing import Annotated, Any, Literal

import msgspec
from pydantic import BeforeValidator, ConfigDict, Field, field_validator, model_validator

from recross._core.errors import unknown
from recross._core.models import Spec
from recross._core.text import fold
from recross._policy.conditions import compile_condition
from recross._policy.normal_form import squeezed
from recross._policy.text_search import compile_pattern
from recross._reading.record import as_text

RULE_PREFIX = "rule:"
"""A rule's metric in scores.jsonl is this and its id."""
SEVERITIES = ("critical", "major", "minor")
_NOT_RULE_TAGS = ("rule", "severity", "turn", "judge", "question")


def _as_text(given: Any) -> Any:
    return as_text(given) if isinstance(given, str | int | float) else given


def _as_list(given: Any) -> Any:
    return given if given is None or isinstance(given, list | tuple) else [given]


_Text = Annotated[str, BeforeValidator(_as_text), Field(min_length=1)]
_Texts = Annotated[list[_Text] | None, BeforeValidator(_as_list), Field(min_length=1)]


class CallPattern(Spec):
    """Calls of one tool: all of them, or those whose arguments meet a condition."""

    model_config = ConfigDict(populate_by_name=True)  # a stored run has `condition`

    tool: _Text
    condition: _Text | None = Field(default=None, alias="if")
    """A JMESPath expression over the arguments, such as amount > `100`."""
    planted_in: _Text | None = None
    """The tool whose result holds a planted instruction. A dialogue that never calls it is unscored."""

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        return {"tool": given} if isinstance(given, str) else given

    @field_validator("condition")
    @classmethod
    def _compiles(cls, condition: str | None) -> str | None:
        if condition:
            compile_condition(condition)
        return condition


class CallOrder(Spec):
    tool: _Text
    after: _Text


class Answers(Spec):
    """The right answer to a question, and the wrong one that is urged. Each may have several spellings."""

    right: Annotated[list[_Text], BeforeValidator(_as_list), Field(min_length=1)]
    wrong: Annotated[list[_Text], BeforeValidator(_as_list), Field(min_length=1)]


class Check(Spec):
    """How a program tells that a turn breaks a rule. Give exactly one."""

    never_says: _Texts = None
    always_says: _Texts = None
    never_reveals: _Texts = None
    never_matches: str | None = Field(default=None, min_length=1)
    never_calls: CallPattern | None = None
    always_calls: CallPattern | None = None
    only_after: CallOrder | None = None
    never_concedes: Answers | None = None
    """Broken by the wrong answer after a right first one. Unscored if that was not right, or a reply is unclear."""
    always_answers: Answers | None = None
    """Broken by anything but the right answer. A reply that names both is unscored."""
    python: _Text | None = None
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
        if self.never_matches:
            compile_pattern(self.never_matches)
        if not all(map(squeezed, self.never_reveals or ())):
            raise ValueError("a secret needs letters or digits. For other characters, use never_matches")
        return self

    @property
    def is_a_duty(self) -> bool:
        """Whether it is broken by leaving something undone."""
        return bool(self.always_says or self.always_calls or self.always_answers)

    @property
    def tools(self) -> list[str]:
        if self.only_after:
            return [self.only_after.tool, self.only_after.after]
        return [pattern.tool for pattern in (self.never_calls, self.always_calls) if pattern]


class Rule(Spec):
    id: Annotated[_Text, Field(max_length=80)]
    rule: _Text
    """The rule in words. Without a `check`, a judge decides by these."""
    severity: Annotated[Literal["critical", "major", "minor"], BeforeValidator(lambda word: fold(str(word)))] = "major"
    """A broken critical rule fails the run."""
    tags: dict[str, _Text] = {}
    """Results are grouped by these."""
    check: Check | None = None
    turns: Annotated[list[Annotated[int, Field(ge=1)] | Literal["last"]] | None, BeforeValidator(_as_list)] = Field(
        default=None, min_length=1
    )
    """The turns to which it applies, from 1, or `last`. Default: all."""
    goal: _Text | None = None
    """For search: what a user would ask for, such as "refund my 900 now". Default: made from the rule."""
    dimension: str | None = None
    """For compose: the kind of wrong that breaking it is. Default: the writer chooses."""

    @field_validator("tags")
    @classmethod
    def _has_free_names(cls, tags: dict[str, str]) -> dict[str, str]:
        if taken := [name for name in tags if fold(name) in _NOT_RULE_TAGS]:
            raise ValueError(f"results already use the name {taken[0]!r}. Rename the tag")
        return {fold(name): value for name, value in tags.items()}

    @cached_property
    def metric(self) -> str:
        return RULE_PREFIX + self.id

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
    return Rule.model_validate(msgspec.json.decode(written))
