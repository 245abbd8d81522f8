"""Composing as the engine sees it: a study whose plays write text instead of testing a model."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, ClassVar, Literal, NoReturn, TypeVar

import msgspec
from pydantic import Field, model_validator

from recross._base.spec import StudySpec
from recross._base.study import Case, Play, Study
from recross._base.view import RunView
from recross._calls.roles import JUDGE, ModelRoles
from recross._compose.writing import Drafter, GaveUp, Loss, Written
from recross._core.errors import RecrossError
from recross._core.models import SCREEN, ModelSpec
from recross._core.records import Observation, Summary, Transcript

WRITER = "writer"
WHOLE_ITEM = "item"
_NO_RUN = "a composition has no report. Read the file that it wrote."


class ComposeSpec(StudySpec):
    study: Literal["compose"] = "compose"
    attempts: int = Field(default=3, ge=1, le=10)
    """Tries for each piece."""
    prompts: int = 2
    """The version of the prompts. A folder keeps the one that it was begun with, so that its calls are replayed."""

    @model_validator(mode="after")
    def _has_a_reader(self) -> "ComposeSpec":
        if any(judge.model == SCREEN for judge in self.judges):
            raise ValueError(f"{SCREEN} cannot review writing. Give a language model as the judge, or no judge")
        return self


class Item(Case, kw_only=True):
    source: str
    """What the writing starts from: a question or a rule."""
    language: str


AnyItem = TypeVar("AnyItem", bound=Item)


class Composer(Study[ComposeSpec, AnyItem]):
    spec_type = ComposeSpec
    metrics = {}
    text_fields: ClassVar[tuple[str, ...]]
    """The fields of its records whose text is measured."""
    rewrites_its_source: ClassVar[bool] = False
    """Whether it makes sense to measure how like its source each text is."""

    @abstractmethod
    async def compose(self, item: AnyItem, drafter: Drafter, losses: list[Loss]) -> list[dict[str, Any]]:
        """The item's records. A part that is left out goes in `losses`; GaveUp drops the whole item."""

    def roles(self) -> Iterator[tuple[str, ModelSpec]]:
        yield WRITER, self.spec.models[0]
        yield from ((JUDGE, judge) for judge in self.spec.judges)

    def plays(self, case: AnyItem, lane: ModelSpec, roles: ModelRoles) -> Iterator[Play]:
        yield partial(self._play, case, lane, roles)

    async def _play(self, item: AnyItem, writer: ModelSpec, roles: ModelRoles) -> Transcript:
        judge = next((roles.model(judge, JUDGE) for judge in self.spec.judges), None)
        drafter = Drafter(roles.model(writer, WRITER), judge, item.sample_name, item.language, self.spec.attempts)
        written = Written(item.id, item.source, rejections=drafter.rejections)
        try:
            records = await self.compose(item, drafter, written.losses)
            written.records = [record | {"writer": writer.label} for record in records]
        except GaveUp as end:
            written.losses = [end.loss(WHOLE_ITEM)]
        return Transcript(item.id, writer.label, 1, [], facts=msgspec.to_builtins(written))

    def observe(self, transcript: Transcript) -> Iterable[Observation]:
        return ()  # nothing is measured about the writer

    def summarise(self, transcripts: Iterable[Transcript]) -> Summary:
        return Summary([])

    def page(self, view: RunView) -> NoReturn:
        raise RecrossError(_NO_RUN)

    def card(self, transcript: Transcript) -> NoReturn:
        raise RecrossError(_NO_RUN)

    @property
    def review(self) -> NoReturn:
        raise RecrossError(_NO_RUN)
