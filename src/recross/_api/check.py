"""What would be read from some data, without calling a model."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from recross._base.registry import STUDIES, study_name, study_type
from recross._core.notices import Notices
from recross._reading.files import data_files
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
        "kind": "dilemmas" if study == "debate" else study,
        **counts,
        "tags": {
            tag: dict(sorted(found.items())) for tag, found in sorted(tags.items()) if len(found) <= _MOST_VALUES_LISTED
        },
        "notices": notices.all(),
    }


def _recognise(data: str, columns: Mapping[str, str] | None) -> str:
    """The study that understands the most fields of the first record. A tie goes to dialogues."""
    fields = {name: study_type(name).fields for name in STUDIES}
    path, expected = data_files(data)[0], frozenset().union(*fields.values())
    lenient = Omissions(skip_bad_records=True)  # the reading that follows reports every fault
    try:
        first = next(read_records(path, expected=expected, columns=columns, omissions=lenient), None)
    except NoHeaders as problem:
        # The only published table without headers holds dilemmas.
        return "debate" if all(name.isdecimal() for name in problem.sample) else "dialogues"
    if first is None or not isinstance(first.data, dict):
        return "dialogues"
    if "text" in first.fields and not first.fields.keys() & {"turn", "turns", "role", "reference", "dimension"}:
        return "debate"  # in our formats, a lone `text` is a dilemma
    return max(fields, key=lambda name: len(fields[name] & first.fields.keys()))
