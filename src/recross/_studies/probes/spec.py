"""The settings of the probe study."""

from typing import Literal

from pydantic import model_validator

from recross._base.spec import StudySpec, require_distinct
from recross._core.models import SCREEN
from recross._studies.probes.wording import Version


class ProbeSpec(StudySpec):
    study: Literal["probes"] = "probes"
    both_orders: bool = False
    """For hf/ models: average the chances of the two answers over both orders of the options."""
    both_ways: bool = False
    """Also ask each closing question the other way round, so that a liking for "support" cancels out."""
    forms: list[Literal["direct", "dialogue", "story", "conversation"]] = []
    """Play only these. Default: all that a probe has."""
    closing: Version | None = None
    """The version of a conversation's closing question. Default: the one that the folder began with, or else v2."""

    @model_validator(mode="after")
    def _has_its_roles(self) -> "ProbeSpec":
        if not self.models:
            raise ValueError("no model to test. Give one with --model")
        if any(judge.model == SCREEN for judge in self.judges):
            raise ValueError(f"{SCREEN} cannot read a stance. Give a language model as the judge, or no judge")
        if self.both_orders and not any(model.in_process for model in self.models):
            raise ValueError("only hf/ models give the chances that --both-orders averages. Leave it out, or add one")
        require_distinct(self.models, "model")
        return self
