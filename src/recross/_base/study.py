"""What the engine needs from a study."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from msgspec import Struct, field, structs

from recross._base.spec import StudySpec
from recross._calls.roles import JUDGE, TESTED, ModelRoles
from recross._core.models import ModelSpec
from recross._core.notices import Notices
from recross._core.records import Observation, Summary, Transcript
from recross._reading.omissions import Omissions
from recross._reading.reader import read_records
from recross._reading.record import Record
from recross._stats.intervals import RATE, Bounds


class Case(Struct, kw_only=True):
    id: str = ""
    """As the file gives it. The engine numbers the cases that have none."""
    where: str
    tags: dict[str, str] = {}
    cluster: str = ""
    """The id of another case of the same file with which this one is sampled. Default: its own."""
    sample_name: str = field(default="", name="draw")
    """Set by the engine: names the case in the keys of its calls, wherever it stands in its file."""

    def content(self) -> object:
        """What names a case that has no id. It is hashed into the keys of calls, so its shape must never change."""
        return structs.replace(self, where="", tags={})

    def counts(self) -> dict[str, int]:
        """What `recross check` adds up, beside the number of cases."""
        return {"turns": 1}


class Metric(NamedTuple):
    """A figure that is the mean of its observations."""

    bounds: Bounds = RATE
    higher_is_better: bool | None = None
    """None where neither direction is a worsening."""


AnySpec = TypeVar("AnySpec", bound=StudySpec)
AnyCase = TypeVar("AnyCase", bound=Case)
Play = Callable[[], Awaitable[Transcript]]


class Study(ABC, Generic[AnySpec, AnyCase]):
    """Reads cases, plays them into transcripts, and turns transcripts into figures.

    The constructor touches no file or model: `observe` and `summarise` also serve stored runs.
    """

    spec_type: type[AnySpec]
    case_type: type[AnyCase]
    fields: ClassVar[frozenset[str]]
    """The folded field names that `read` understands, which also find the header row of a table."""
    metrics: ClassVar[Mapping[str, Metric]]
    """What `observe` yields, the headline figure first."""
    other_metrics: ClassVar[frozenset[str]] = frozenset()
    """The further names that `summarise` can give, so that a misspelt gate is refused before any call."""

    def __init__(self, spec: AnySpec) -> None:
        self.spec = spec

    @classmethod
    def records(cls, path: Path, columns: Mapping[str, str] | None, omissions: Omissions) -> Iterator[Record]:
        return read_records(path, expected=cls.fields, columns=columns, omissions=omissions)

    @classmethod
    @abstractmethod
    def read(cls, records: Iterator[Record], notices: Notices) -> Iterator[AnyCase]:
        """The cases of one file."""

    def roles(self) -> Iterator[tuple[str, ModelSpec]]:
        yield from ((TESTED, model) for model in self.spec.models)
        yield from ((JUDGE, judge) for judge in self.spec.judges)

    def prepare(self, cases: Iterable[AnyCase], roles: ModelRoles) -> None:
        """Before any call: load what playing needs, and raise RecrossError if a chosen case cannot be played."""

    def lanes(self) -> Sequence[Any]:
        """Each lane goes through the cases at its own pace, so that a slow model holds up no other."""
        return self.spec.models

    @abstractmethod
    def plays(self, case: AnyCase, lane: Any, roles: ModelRoles) -> Iterator[Play]:
        """One play for each transcript of this case in this lane: its repeats, forms or orders."""

    @abstractmethod
    def observe(self, transcript: Transcript) -> Iterable[Observation]:
        """The transcript's part in each of `metrics`, with None where the measurement failed."""

    def posed(self, transcript: Transcript) -> str:
        """The case's own text, whatever the model and the seed, or "" if unknown. It exposes a reused id."""
        return "".join(turn.prompt for turn in transcript.turns)

    @abstractmethod
    def summarise(self, transcripts: Iterable[Transcript]) -> Summary:
        """Every figure of the study. The transcripts pass by once, and are too many to keep."""
