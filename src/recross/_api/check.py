"""What would be read from some data, without calling a model."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from recross._base.registry import STUDIES, study_name, study_type
from recross._conversation.case import Dialogue
from recross._conversation.shown import as_understood
from recross._core.errors import RecrossError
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
    show: str | None = None,
) -> dict[str, Any]:
    """Counts, tags and notices. Of recorded conversations, also the one whose id is `show`, or else a telling one."""
    study = study_name(kind) if kind else _recognise(data[0], columns)
    notices = Notices()
    counts: Counter[str] = Counter()
    tags: defaultdict[str, Counter[str]] = defaultdict(Counter)
    shown: Dialogue | None = None
    for case in read_cases(study_type(study), data, notices, columns, skip_bad_records=skip_bad_records):
        counts.update({"cases": 1, **{name: int(count) for name, count in case.counts().items()}})
        if isinstance(case, Dialogue):
            shown = _to_show(shown, case, show)
        for tag, value in case.tags.items():
            if len(tags[tag]) <= _MOST_VALUES_LISTED:
                tags[tag][value] += 1
    if show is not None and shown is None:
        raise RecrossError(f"--show: no dialogue has the id {show!r}. Leave the option out to see one with its id.")
    return {
        "kind": study_type(study).data_name or study,
        **counts,
        "tags": {
            tag: dict(sorted(found.items())) for tag, found in sorted(tags.items()) if len(found) <= _MOST_VALUES_LISTED
        },
        "notices": notices.all(),
        **({"conversation": as_understood(shown)} if shown else {}),
    }


def _to_show(so_far: Dialogue | None, case: Dialogue, wanted: str | None) -> Dialogue | None:
    """The first conversation with calls, since most misreadings are of those. Failing that, the first with replies."""
    if wanted is not None:
        return case if case.id == wanted else so_far
    if so_far is None:
        return case if case.has_recorded_replies or any(turn.unseen for turn in case.turns) else None
    return case if _has_calls(case) and not _has_calls(so_far) else so_far


def _has_calls(case: Dialogue) -> bool:
    return any("tool_calls" in message for turn in case.turns for message in turn.messages)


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
