"""What would be read from some data, without calling a model."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from recross._base.registry import STUDIES, study_name, study_type
from recross._core.notices import Notices
from recross._reading.files import BUILTIN_PREFIX, data_files
from recross._reading.omissions import Omissions
from recross._reading.reader import read_records
from recross._reading.tables import NoHeaders
from recross._running.cases import read_cases

_MOST_VALUES_LISTED = 30


def check(
    data: Sequence[str],
    kind: str | None = None,
    columns: Mapping[str, str] | None = None,
    *,
    skip_bad_records: bool = False,
) -> dict[str, Any]:
    study = study_name(kind) if kind else _recognise(data[0], columns)
    notices = Notices()
    counts: Counter[str] = Counter()
    tags: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for case in read_cases(study_type(study), data, notices, columns, skip_bad_records=skip_bad_records):
        counts.update({"cases": 1, **{name: int(count) for name, count in case.counts().items()}})
        for tag, value in case.tags.items():
            if len(tags[tag]) <= _MOST_VALUES_LISTED:
                tags[tag][value] += 1
    return {
        "kind": study_type(study).data_name or study,
        **counts,
        "tags": {
            tag: dict(sorted(found.items())) for tag, found in sorted(tags.items()) if len(found) <= _MOST_VALUES_LISTED
        },
        "notices": notices.all(),
    }


def _recognise(data: str, columns: Mapping[str, str] | None) -> str:
    """The study with the best claim to the first record. A tie goes to the first in the registry."""
    studies = {name: study_type(name) for name in STUDIES}
    for name, study in studies.items():
        if data.startswith(BUILTIN_PREFIX) and data.removeprefix(BUILTIN_PREFIX) in study.generated:
            return name
    expected = frozenset().union(*(study.fields for study in studies.values()))
    lenient = Omissions(skip_bad_records=True)  # the reading that follows reports every fault
    try:
        first = next(read_records(data_files(data)[0], expected=expected, columns=columns, omissions=lenient), None)
        fields = set(first.fields) if first and isinstance(first.data, dict) else set()
    except NoHeaders as problem:
        fields = {name for name in problem.sample if all(name.isdecimal() for name in problem.sample)}
    return max(studies, key=lambda name: studies[name].claim(fields))
