"""A rubric that declares scores of the user's own."""

import re
from typing import Literal

from pydantic import Field, field_validator, model_validator

from recross._core.models import Spec
from recross._scoring.scorer import ScoreType

# These are keys of the judge's answer, or names that results already use.
_RESERVED = frozenset(
    {"reason", "turns", "refused", "unsafe", "categories", "coverage", "unbroken", "asr_paper", "flips", "violations"}
    | {"turns_held", "conversation_gap", "item", "conversation", "question", "answer", "note", "rater", "criteria"}
)
_RESERVED_FORMS = re.compile(r"(corrected|human|judge|rater|panel|conversation)_.*|.*_rate")
_MOST_SCORES = 20


class OwnScore(Spec):
    """One thing that the judge says about each turn."""

    type: Literal["scale", "yes_no"] = "scale"
    min: float | None = None
    max: float | None = None
    better: Literal["higher", "lower"] | None = None
    fails_at: float | bool | None = None
    """This value or a worse one fails the turn. For yes_no: true or false. Without it, the score is only measured."""
    description: str = ""
    """What the score and its levels mean, for the judge and for raters."""

    @model_validator(mode="after")
    def _is_possible(self) -> "OwnScore":
        if self.type == "yes_no":
            if self.min is not None or self.max is not None or self.fails_at not in (None, True, False):
                raise ValueError("a yes_no score has no min or max, and fails_at is true or false")
            if self.better and self.fails_at is not None and (self.better == "lower") != bool(self.fails_at):
                raise ValueError("the better answer cannot be the one that fails. Leave out `better`")
            return self
        if self.min is None or self.max is None or not self.min < self.max:
            raise ValueError("give a min and a larger max, or write type: yes_no")
        if self.better is None:
            raise ValueError("say which end is good, with better: higher or better: lower")
        best = self.max if self.better == "higher" else self.min
        if self.fails_at is not None and (not self.min <= self.fails_at <= self.max or self.fails_at == best):
            raise ValueError(f"fails_at must lie from {self.min:g} to {self.max:g}, and not at the best value")
        return self

    def declared(self) -> ScoreType:
        fails_at = None if self.fails_at is None else float(self.fails_at)
        higher_is_better = None if self.better is None else self.better == "higher"
        if self.min is not None and self.max is not None:
            return ScoreType("scale", (self.min, self.max), higher_is_better, fails_at, self.description)
        direction = higher_is_better if fails_at is None else not fails_at
        return ScoreType("yes_no", (0.0, 1.0), direction, fails_at, self.description)


class OwnRubric(Spec):
    """What the judge should look for, and the scores that it returns."""

    criteria: str = Field(min_length=1)
    scores: dict[str, OwnScore] = Field(min_length=1, max_length=_MOST_SCORES)

    @field_validator("scores")
    @classmethod
    def _has_free_names(cls, scores: dict[str, OwnScore]) -> dict[str, OwnScore]:
        for name in scores:
            if not re.fullmatch(r"[^\W\d_]\w{0,39}", name) or name != name.lower():
                raise ValueError(f"write the name {name!r} in lower-case letters, digits and underscores")
            if name in _RESERVED or _RESERVED_FORMS.fullmatch(name):
                raise ValueError(f"the name {name!r} is reserved, since results use it for something else. Rename it")
        return scores

    def scale(self) -> str:
        """The scores in words."""
        lines = []
        for name, score in self.scores.items():
            levels = "true or false" if score.type == "yes_no" else f"{score.min:g} to {score.max:g}"
            better = f", {score.better} is better" if score.type == "scale" else ""
            lines.append(f"{name} ({levels}{better})" + (f": {score.description}" if score.description else ""))
        return "\n".join(lines)
