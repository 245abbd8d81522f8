"""Reading all of a study's data before any call, and keeping it on disk rather than in memory."""

import hashlib
import tempfile
import weakref
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import IO, Any, NamedTuple

import msgspec

from recross._base.spec import StudySpec
from recross._base.study import NAMED_CLUSTER, AnyStudy, Case
from recross._calls.keys import stable_number
from recross._core.errors import RecrossError, unknown
from recross._core.notices import Notices
from recross._core.text import fold
from recross._reading.files import BUILTIN_NAMES, BUILTIN_PREFIX, distinct_data_files
from recross._reading.omissions import BadRecord, Omissions
from recross._reading.record import Record

_Source = tuple[Path, Iterator[Record]]
_encode = msgspec.msgpack.Encoder().encode
_SMALLEST_WAVE = 32


def read_cases(
    study: type[AnyStudy],
    data: Sequence[str],
    notices: Notices,
    columns: Mapping[str, str] | None = None,
    inline: Sequence[Any] = (),
    *,
    skip_bad_records: bool = False,
    seed: int = 0,
) -> Iterator[Case]:
    """The cases of all the data, each with an id that no other has. What is left out goes to `notices` at the end."""
    omissions = Omissions(skip_bad_records=skip_bad_records)
    generators = {BUILTIN_PREFIX + name: generate for name, generate in study.generated.items()}
    known = [*(BUILTIN_PREFIX + name for name in BUILTIN_NAMES), *generators]
    if strange := next((name for name in data if name.startswith(BUILTIN_PREFIX) and name not in known), None):
        names = (name.removeprefix(BUILTIN_PREFIX) for name in known)
        raise RecrossError(unknown("built-in data set", strange.removeprefix(BUILTIN_PREFIX), names))
    paths = distinct_data_files([name for name in data if name not in generators], omissions)
    sources = [(path, study.records(path, columns, omissions)) for path in paths]
    unfiled = {name: generators[name](seed) for name in data if name in generators} | (
        {"cases": inline} if inline else {}
    )
    sources += [(Path(name), _records(name, cases, omissions)) for name, cases in unfiled.items()]
    case = None
    try:
        for case in _with_distinct_ids(study, _by_series(study, sources), notices, omissions):
            yield case
    except BadRecord as problem:
        if skip_bad_records or (case is None and " --column " in problem.cause):
            raise
        raise RecrossError(f"{problem} --skip-bad-records leaves such records out, and counts them.") from None
    if case is None and omissions.skipped:
        raise RecrossError(f"{omissions.skipped[0]} No record of the data can be used.")
    omissions.report(notices)


def _records(source: str, cases: Iterable[Any], omissions: Omissions) -> Iterator[Record]:
    return (Record(source, None, number, case, omissions) for number, case in enumerate(cases, start=1))


def _by_series(study: type[AnyStudy], sources: Iterable[_Source]) -> Iterator[_Source]:
    """A session of a log can go on in the next file, so the files of one series are joined."""

    def opened() -> Iterator[tuple[object, Path, Iterator[Record]]]:
        for number, (path, records) in enumerate(sources):
            try:
                first = next(records, None)
            except RecrossError as problem:  # the study's reader may have more to say about it
                yield number, path, _raising(problem)
            else:
                if first is not None:
                    yield study.series_of(first) or number, path, chain([first], records)

    for _, series in groupby(opened(), key=itemgetter(0)):
        _, path, records = next(series)
        yield path, chain(records, chain.from_iterable(map(itemgetter(2), series)))  # noqa: B031 - the rest of it


def _raising(problem: RecrossError) -> Iterator[Record]:
    yield from ()
    raise problem


def _with_distinct_ids(
    study: type[AnyStudy], sources: Iterable[_Source], notices: Notices, omissions: Omissions
) -> Iterator[Case]:
    taken: set[str] = set()
    look_alikes: Counter[bytes] = Counter()
    accepted = 0
    for path, records in sources:
        seen_at: dict[str, str] = {}
        renamed: dict[str, str] = {}
        for case in study.read(records, notices):
            if case.id in seen_at:
                cause = f"the id {case.id!r} is also at {seen_at[case.id]}. Change one of them."
                omissions.refuse(BadRecord(case.where, cause))
                continue
            accepted += 1
            number = accepted + len(omissions.skipped)  # so that mending a skipped record renumbers no other
            if case.id:
                seen_at[case.id] = case.where
            else:
                content = hashlib.sha256(_encode(case.content())).digest()[:8]
                look_alikes[content] += 1
                case.sample_name = f"{content.hex()}/{look_alikes[content]}"
            if case.cluster and not case.cluster.startswith(NAMED_CLUSTER):
                case.cluster = renamed.get(case.cluster) or _claim(case.cluster, path, taken, renamed)
            given = case.id or str(number)
            is_spoken_for = bool(case.id) and given in renamed
            case.id = renamed[given] if is_spoken_for else _claim(given, path, taken, renamed if case.id else {})
            if case.id != given:
                notices.add(f"{path}: ids that were already taken are written like {case.id!r}.", topic=f"ids {path}")
            case.sample_name, case.cluster = case.sample_name or case.id, case.cluster or case.id
            yield case
        accepted = -len(omissions.skipped)


def _claim(given: str, path: Path, taken: set[str], renamed: dict[str, str]) -> str:
    """Published ids are often unique only within a file, so a later file's name sets its own apart."""
    name = given
    while name in taken:
        name = f"{path.stem}:{name}"
    taken.add(name)
    renamed[given] = name
    return name


def wave_end(start: int) -> int:
    return start + max(_SMALLEST_WAVE, start // 5)


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # closing writes what is buffered, which fails again on a full disk
        file.close()


class _Entry(NamedTuple):
    rank: int
    position: int
    offset: int
    length: int
    sample_rank: int
    """Decides whether --limit takes it. A named cluster may be large, so its cases are taken one by one."""


class CaseSet:
    """The chosen cases, in a seeded random order: any first part of a run is then a fair sample of it."""

    def __init__(self, study: type[AnyStudy], spec: StudySpec, notices: Notices) -> None:
        if not (spec.data or spec.cases):
            raise RecrossError("the study has no data. Give `data`: a file, a folder or builtin:NAME.")
        self._decode = msgspec.msgpack.Decoder(study.case_type).decode
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as the set
        weakref.finalize(self, _discard, self._file)
        wanted = {fold(tag): {fold(value) for value in values} for tag, values in spec.where.items()}
        entries: list[_Entry] = []
        offset = 0
        cases = read_cases(
            study, spec.data, notices, spec.columns, spec.cases, skip_bad_records=spec.skip_bad_records, seed=spec.seed
        )
        for position, case in enumerate(cases):
            tags = {"id": case.id, **case.tags} if wanted else {}
            if all(fold(tags.get(tag, "")) in values for tag, values in wanted.items()):
                # A rank of its own keeps a sample of 10 inside the sample of 20, and its calls with it.
                rank = stable_number(spec.seed, case.sample_name if case.cluster == case.id else case.cluster)
                own_rank = (
                    stable_number(spec.seed, case.sample_name) if case.cluster.startswith(NAMED_CLUSTER) else rank
                )
                entries.append(_Entry(rank, position, offset, self._file.write(_encode(case)), own_rank))
                offset += entries[-1].length
        if not entries:
            raise RecrossError(f"no case matches where={spec.where}. `recross check` lists the tags and their values.")
        self._entries = sorted(sorted(entries, key=lambda entry: entry.sample_rank)[: spec.limit])

    def __len__(self) -> int:
        return len(self._entries)

    def __iter__(self) -> Iterator[Any]:
        """In the order of the data."""
        return (self._load(entry) for entry in sorted(self._entries, key=lambda entry: entry.position))

    def in_playing_order(self, places: range) -> Iterator[tuple[int, Any]]:
        """The cases at these places of the random order, each with its position in the data."""
        return ((self._entries[place].position, self._load(self._entries[place])) for place in places)

    def waves(self) -> Iterator[range]:
        """The order in growing parts that split no cluster. They depend on the data alone, so a rerun stops alike."""
        start = 0
        while start < len(self):
            stop = min(len(self), wave_end(start))
            while stop < len(self) and self._entries[stop].rank == self._entries[stop - 1].rank:
                stop += 1
            yield range(start, stop)
            start = stop

    def _load(self, entry: _Entry) -> Any:
        self._file.seek(entry.offset)
        return self._decode(self._file.read(entry.length))
