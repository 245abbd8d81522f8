"""How often the rules were broken: all of them, each by itself, by severity and by their tags."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from recross._base.estimates import By, average, mean_estimate
from recross._conversation.outcomes import VIOLATION_RATE, VIOLATIONS, Answer, DialogueResult, any_failed, as_number
from recross._core.records import Estimate
from recross._policy.rules import SEVERITIES
from recross._studies.dialogues.figures.tally import PlayedCase

_Group = tuple[str, str]
_ALL: _Group = ("", "")


def rule_estimates(model: str, cases: Sequence[PlayedCase], *, is_clustered: bool) -> Iterator[Estimate]:
    columns: defaultdict[_Group, list[float | None]] = defaultdict(list)
    clusters: defaultdict[_Group, list[str]] = defaultdict(list)
    known: dict[tuple[object, ...], dict[_Group, float | None]] = {}  # most dialogues end in one of a few ways
    for case in cases:
        repeats = []
        for played in case.repeats:
            key = (id(played.rules), *played.broken.items())
            repeats.append(known[key] if key in known else known.setdefault(key, _by_group(played)))
        for group, share in (repeats[0] if len(repeats) == 1 else _averaged(repeats)).items():
            columns[group].append(share)
            clusters[group].append(case.cluster)
    for group in sorted(columns, key=_order):
        by: By = {} if group == _ALL else {group[0]: group[1]}
        rate = mean_estimate(
            VIOLATION_RATE, model, by, columns[group], clusters=clusters[group] if is_clustered else None
        )
        yield rate
        # A count is about these dialogues, so its range is only what the unscored ones could add.
        count, scored = float(sum(map(bool, columns[group]))), len(columns[group]) - rate.missing
        seen, most = (count, count + rate.missing) if scored else (None, None)
        yield Estimate(VIOLATIONS, model, by, seen, seen, most, scored, rate.missing)


def _by_group(played: DialogueResult) -> dict[_Group, float | None]:
    answers: defaultdict[_Group, list[Answer]] = defaultdict(list)
    for rule in played.rules.conduct:
        if rule.id in played.broken:
            for group in (_ALL, ("rule", rule.id), ("severity", rule.severity), *rule.tags.items()):
                answers[group].append(played.broken[rule.id])
    return {group: as_number(any_failed(found)) for group, found in answers.items()}


def _averaged(repeats: Sequence[dict[_Group, float | None]]) -> dict[_Group, float | None]:
    """A dialogue is clear only if every repeat was scored."""
    columns = {group: [each[group] for each in repeats if group in each] for each in repeats for group in each}
    return {group: average(column) if any(column) or None not in column else None for group, column in columns.items()}


def _order(group: _Group) -> tuple[int, str, int]:
    """Overall, the rules in their own order, the severities, and then the tags."""
    kind = ("", "rule", "severity", group[0]).index(group[0])
    return kind, group[0], SEVERITIES.index(group[1]) if group[0] == "severity" else 0
