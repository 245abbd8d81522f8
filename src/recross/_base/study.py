"""What the engine needs from a study."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence, Set
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from msgspec import Struct, field, structs

from recross._base.blocks import Card, Page
from recross._base.estimate_index import EstimateIndex
from recross._base.review import ReviewGuide
from recross._base.spec import Gate, StudySpec
from recross._calls.roles import JUDGE, TESTED, ModelRoles
from recross._core.models import ModelSpec
from recross._core.notices import Notices
from recross._core.records import Estimate, Observation, Summary, Transcript, Verdict
from recross._reading.omissions import Omissions
from recross._reading.reader import read_records
from recross._reading.record import Record
from recross._stats.intervals import RATE, Bounds
from recross._store.stored_run import StoredRun

OWN_RULE = "own_rule"
"""The key of a figure about a harmless case's own rule. Those under "rule" are about violations, which it is not."""
NAMED_CLUSTER = "cluster "
"""Begins the name of a cluster that the data itself names. Unlike an id, it means the same in every file."""
_Details = TypeVar("_Details")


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


class Gap(NamedTuple):
    """What a metric loses from a case's reference play to another play of the same case, model and repeat."""

    metric: str
    variant: str
    """The key of `Transcript.variant` in which the two plays differ."""
    reference: str
    """Its value in the reference play."""


class Metric(NamedTuple):
    """A figure that is the mean of its observations."""

    bounds: Bounds = RATE
    higher_is_better: bool | None = None
    """None where neither direction is a worsening."""
    gap: Gap | None = None
    """Set where it takes two transcripts to observe it, so that `observe` cannot."""

    def is_mostly_bad(self, value: float | None) -> bool:
        """Whether the value lies in the worse half of its range."""
        if value is None or self.higher_is_better is None:
            return False
        middle = sum(self.bounds) / 2
        return value <= middle if self.higher_is_better else value >= middle


class RunView(EstimateIndex):
    """A stored run with its study and its figures: all that a page is made from."""

    def __init__(self, run: StoredRun, study: "AnyStudy", estimates: Sequence[Estimate], details: Any = None) -> None:
        super().__init__(estimates)
        self.run = run
        self.study = study
        self.details = details
        """The study's own `Summary.details`."""

    def details_as(self, kind: type[_Details]) -> _Details:
        """The details, as the type that this study gives them."""
        if not isinstance(self.details, kind):
            raise TypeError(f"the details of this run are no {kind.__name__}")
        return self.details


class ExportFormat(NamedTuple):
    file_name: str
    """Of the file or folder, unless the user gives one."""
    write: Callable[[RunView, Page, Path], list[Path] | None]
    """Returns the files written, if they are not just the path that it was given."""
    suffixes: tuple[str, ...] = ()
    """Where the suffix decides what is written."""
    with_every_run: bool = False
    """Also written into the run's folder, beside the report."""


class CaseFacts(NamedTuple):
    """What the shared layers need to know about any transcript."""

    cluster: str
    """The independent unit that it belongs to."""
    text: str
    """The case's own text, whatever the model and the seed, or "" if unknown. It exposes a reused id."""
    wording: str = ""
    """The version of the rubric or the prompts. Runs that differ in it are not comparable."""
    expected: str = ""
    """The right answer, where the case has one."""
    columns: Mapping[str, object] = {}
    """What a reader of exported rows needs beside the tags, to know how a score is meant."""


class Imported(NamedTuple):
    spec: StudySpec
    transcripts: Iterable[Transcript]


AnySpec = TypeVar("AnySpec", bound=StudySpec)
AnyCase = TypeVar("AnyCase", bound=Case)
Play = Callable[[], Awaitable[Transcript | list[Transcript]]]
"""Gives one transcript or, if it is a case's only play, as many as it likes."""


class Study(ABC, Generic[AnySpec, AnyCase]):
    """Reads cases, plays them into transcripts, turns those into figures, and says how to show them.

    This class and the registry are all that the shared layers know of any study. The constructor touches no file or
    model, since everything after `plays` also serves stored runs.
    """

    spec_type: type[AnySpec]
    case_type: type[AnyCase]
    fields: ClassVar[frozenset[str]]
    """The folded field names that `read` understands, which also find the header row of a table."""
    data_name: ClassVar[str] = ""
    """What `recross check` calls its cases, if that is not the study's name."""
    metrics: Mapping[str, Metric]
    """What `observe` yields, the headline figure first."""
    other_metrics: frozenset[str] = frozenset()
    """The further names that `summarise` can give, so that a misspelt gate is refused before any call."""
    counts: ClassVar[Mapping[str, str]] = {}
    """Those of them that are counts, each with the rate of the same thing."""
    exact_shares: ClassVar[frozenset[str]] = frozenset()
    """Those of them that are shares of a whole which the run has in full. A gate on one needs no interval."""
    follow_up_name: ClassVar[str] = ""
    """What `follow_up` plays, in the plural."""
    counterweight: ClassVar[str | None] = None
    """A metric on which a model can buy a good headline figure, as by refusing everything. Rankings allow for it."""
    grouping_tags: ClassVar[tuple[str, ...]] = ("language",)
    """The tags by which a comparison is always sliced."""
    scoring_settings: ClassVar[tuple[str, ...]] = ("judges",)
    """The settings that change the measuring, where the others change what is measured."""
    not_comparable: ClassVar[str] = ""
    """Why two of its runs cannot be compared, and what to do instead, if it has no metrics."""
    path_settings: ClassVar[tuple[str, ...]] = ()
    """Its own settings that name files. In a study file, these are relative to that file."""
    generated: ClassVar[Mapping[str, Callable[[int], Iterable[dict[str, Any]]]]] = {}
    """Built-in data that is made from the seed, by its name after builtin:."""
    exports: ClassVar[Mapping[str, ExportFormat]] = {}
    """Formats besides those that every study has."""

    def __init__(self, spec: AnySpec) -> None:
        self.spec = spec

    @classmethod
    def with_files_read(cls, spec: AnySpec) -> AnySpec:
        """The settings with the content of any file that the stored run will need, in place of its path."""
        return spec

    # Reading

    @classmethod
    def claim(cls, fields: Set[str]) -> float:
        """How likely a record with these fields is one of its cases. A table without headers has numbers for names."""
        return len(cls.fields & fields)

    @classmethod
    def records(cls, path: Path, columns: Mapping[str, str] | None, omissions: Omissions) -> Iterator[Record]:
        return read_records(path, expected=cls.fields, columns=columns, omissions=omissions)

    @classmethod
    def series_of(cls, first: Record) -> object | None:
        """From a file's first record: neighbouring files of one series, such as a log's, are read as one."""
        return None

    @classmethod
    @abstractmethod
    def read(cls, records: Iterator[Record], notices: Notices) -> Iterator[AnyCase]:
        """The cases of one file."""

    @classmethod
    def imported(cls, paths: Sequence[Path], columns: Mapping[str, str] | None, notices: Notices) -> Imported | None:
        """Results that were recorded elsewhere, if the files are of a kind that this study knows."""
        return None

    # Playing

    def settle(self, earlier: Mapping[str, Any] | None) -> None:
        """Fill in the settings whose default depends on the folder, given those of its last run of this study.

        A folder keeps the version of a prompt that it began with, so that resuming it pays for no call again.
        """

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

    def revision(self) -> Callable[[Transcript], object] | None:
        """Once all is played: what changes each transcript in the light of the whole run, if anything does.

        That function returns something true if it has changed the transcript.
        """
        return None

    async def follow_up(self) -> dict[str, Any]:
        """Once all cases are played: further plays, which give no transcripts. Returns facts to store with the run."""
        return {}

    # Measuring

    def follow_up_estimates(self, facts: Mapping[str, Any]) -> Iterable[Estimate]:
        """The figures from the facts that `follow_up` gave."""
        return ()

    @abstractmethod
    def observe(self, transcript: Transcript) -> Iterable[Observation]:
        """The transcript's part in each of `metrics`, with None where the measurement failed."""

    @abstractmethod
    def summarise(self, transcripts: Iterable[Transcript]) -> Summary:
        """Every figure of the study. Read all the transcripts: they pass by once, and are too many to keep."""

    def case_facts(self, transcript: Transcript) -> CaseFacts:
        return CaseFacts(transcript.case, "".join(turn.prompt for turn in transcript.turns))

    def implied_gates(self, view: RunView) -> list[Gate]:
        """Gates that hold although the user wrote none. A comparison also fails as soon as one is newly over."""
        return []

    def verdicts(self, view: RunView) -> list[Verdict]:
        """The study's own, which decide the exit status as gates do."""
        return []

    # Showing

    @abstractmethod
    def page(self, view: RunView) -> Page:
        """The study's own part of the report."""

    @abstractmethod
    def card(self, transcript: Transcript) -> Card:
        """One transcript, for reading."""

    @property
    @abstractmethod
    def review(self) -> ReviewGuide:
        """What people are asked about its transcripts."""


AnyStudy = Study[Any, Any]
