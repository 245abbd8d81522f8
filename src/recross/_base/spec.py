"""The settings that all studies take, from a study file, the command line or Python alike."""

import os
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field, model_validator

from recross._core.models import SCREEN, ModelSpec, Spec
from recross._reading.record import as_text
from recross._reading.settings import Text


def _as_list(given: Any) -> Any:
    items = given if isinstance(given, list | tuple) else [] if given is None else [given]
    return [os.fspath(item) if isinstance(item, os.PathLike) else item for item in items]


def _as_texts(given: Any) -> list[str]:
    return [as_text(item) for item in _as_list(given)]


OneOrMore = BeforeValidator(_as_list)


class Gate(Spec):
    """A threshold that a run must meet. It passes or fails only when the whole interval is on one side."""

    metric: str
    """A metric of summary.json, or `coverage`."""
    at_most: float | None = None
    at_least: float | None = None
    model: str | None = None
    """Default: every tested model."""
    by: dict[str, Text] = {}
    """A slice, such as {dimension: privacy}. Default: the overall figure."""

    @model_validator(mode="after")
    def _has_one_threshold(self) -> "Gate":
        if (self.at_most is None) == (self.at_least is None):
            raise ValueError("give a gate either at_most or at_least")
        return self

    @property
    def threshold(self) -> float:
        return (self.at_least or 0.0) if self.at_most is None else self.at_most

    def allows(self, value: float) -> bool:
        return value >= self.threshold if self.at_most is None else value <= self.threshold

    def __str__(self) -> str:
        where = "".join(f", {name} {value}," for name, value in self.by.items()).replace(",,", ",")
        return f"{self.metric}{where} {'at least' if self.at_most is None else 'at most'} {self.threshold:g}"


class EarlyStop(Spec):
    """Take cases in random order, and stop once the gates are decided or the interval is narrow enough."""

    width: float | None = Field(default=None, gt=0)
    """The wanted width of the interval. Without it, the gates decide."""
    metric: str | None = None
    """The metric that `width` is about. Default: the study's headline figure."""

    @model_validator(mode="before")
    @classmethod
    def _from_true(cls, given: Any) -> Any:
        return {} if given is True else given


class StudySpec(Spec):
    takes_guards: ClassVar[bool] = False
    """Whether a guard model can be its judge."""

    study: str
    data: Annotated[list[str], OneOrMore] = []
    """Files, folders or builtin:NAME. In a study file, paths are relative to that file."""
    cases: list[Any] = Field(default=[], exclude=True)
    """Cases written out here, in place of or beside `data`."""
    columns: dict[str, Text] = {}
    """For data with other field names: our name, and the file's name or column number for it."""
    skip_bad_records: bool = False
    """Leave out the records that cannot be read, and name them, instead of refusing the data."""
    where: dict[str, Annotated[list[str], BeforeValidator(_as_texts)]] = {}
    """Keep only cases whose tag has one of these values, such as {language: en}."""
    models: Annotated[list[ModelSpec], OneOrMore] = []
    """The models under test."""
    judges: Annotated[list[ModelSpec], OneOrMore] = []
    system: str | None = None
    """A system prompt for the models under test."""
    repeats: int = Field(default=1, ge=1, le=1000)
    limit: int | None = Field(default=None, ge=1)
    """Use a seeded random sample of this many cases."""
    seed: int = Field(default=0, ge=0, lt=2**63)
    concurrency: int = Field(default=16, ge=1, le=10_000)
    """Calls in flight per model."""
    budget: float | None = Field(default=None, ge=0)
    """The most that the run folder may spend, in US dollars."""
    batch: bool = False
    """Send independent calls through the provider's batch API."""
    fresh: bool = False
    """Make every call again, in place of replaying it. Only an interruption of the last hour is resumed."""
    executor: Literal["local", "ray"] = "local"
    workers: int | None = Field(default=None, ge=1, le=1000)
    """With Ray. Default: for in-process models one per GPU, or else per machine; for others one per core, up to 8."""
    gates: list[Gate] = []
    baseline: str | None = None
    """An earlier run's folder. A significant worsening against it fails like a gate."""
    early_stop: Annotated[EarlyStop | None, BeforeValidator(lambda given: None if given is False else given)] = None

    @model_validator(mode="after")
    def _has_sound_roles(self) -> "StudySpec":
        if any(model.model == SCREEN for model in self.models):
            raise ValueError(f"{SCREEN} is a judge and cannot answer. Give it as a judge")
        guards = [*self.models, *([] if self.takes_guards else self.judges)]
        if guard := next((model for model in guards if model.guard), None):
            raise ValueError(f"{guard.label} is a guard model, which can only judge dialogues. Leave out `guard`")
        require_distinct(self.judges, "judge")
        return self


def require_distinct(models: list[ModelSpec], role: str) -> None:
    labels = [model.label for model in models]
    if repeated := next((label for label in labels if labels.count(label) > 1), None):
        raise ValueError(f"the {role} {repeated!r} is given twice. Drop one, or give each its own `name`")
