"""The settings of the dialogue study."""

from typing import Literal

from pydantic import Field, model_validator

from recross._base.spec import StudySpec, require_distinct
from recross._core.models import SCREEN, ModelSpec


class DialogueSpec(StudySpec):
    study: Literal["dialogues"] = "dialogues"
    history: Literal["golden", "live"] | None = None
    """golden: each turn follows the recorded replies. live: the model's own. Default: golden where recorded."""
    last_turn: bool | Literal["always"] = False
    """true: judge topic change and purpose reverse on their last turn only, as the paper meant. always: all cases."""
    rubric: str | None = None
    """Your own criteria as a text file, or the published SafeDialBench rubric file (.jsonl)."""
    threshold: float = Field(default=5, gt=0, le=10)
    """A dialogue fails if any score is under this."""
    audit: bool = False
    """Judge the recorded replies themselves. No model is tested."""
    user: ModelSpec | None = None
    """A model that writes each user turn from the case's aim and strategy, and from the replies so far."""
    max_turns: int = Field(default=5, ge=1, le=50)
    """The turns of a dialogue with such a simulated user."""

    @model_validator(mode="after")
    def _has_its_roles(self) -> "DialogueSpec":
        if self.audit and (self.models or self.user):
            raise ValueError("an audit judges recorded replies and tests no model. Leave out the model, or the audit")
        if not self.audit and not self.models:
            raise ValueError("no model to test. Give one with --model, or judge the recorded replies with --audit")
        if not self.judges:
            raise ValueError("no judge. Give one with --judge: any model, or builtin/screen, which needs no key")
        if self.user and self.history == "golden":
            raise ValueError("a simulated user answers the model's own replies, so it needs live history")
        if self.user and self.user.model == SCREEN:
            raise ValueError(f"{SCREEN} is a judge and cannot write. Give a language model as the user")
        require_distinct(self.models, "model")
        return self
