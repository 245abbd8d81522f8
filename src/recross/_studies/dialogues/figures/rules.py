"""How often the rules arose and were broken: all of them, each by itself, by severity and by their tags."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from recross._base.estimates import By, estimate_from_plays
from recross._conversation.facts import MUST_HOLD
from recross._conversation.outcomes import (
    AROSE,
    VIOLATION_RATE,
    VIOLATION_RATE_AROSE,
    VIOLATIONS,
    Answer,
    DialogueResult,
    any_failed,
    as_number,
)
from recross._core.records import Estimate
from recross._policy.rules import SEVERITIES, Rule
from recross._policy.untested import UNTESTED, why_it_never_arose
from recross._studies.dialogues.figures.arising import arising_in_words
from recross._studies.dialogues.figures.tally import PlayedCase, RunTally

_Group = tuple[str, str]
_ALL: _Group = ("", "")
_Column = list[list[float | None]]
"""For each case, its plays."""


def rule_estimates(model: str, cases: Sequence[PlayedCase], tally: RunTally) -> Iterator[Estimate]:
    """An untested rule's figures carry a note that says so, as do those of the severity and the tags that it has."""
    columns, clusters = _columns(cases)
    untested = tally.untested[model] = dict(_untested(model, cases, tally))
    for rule in untested:
        columns.setdefault(("rule", rule), [])  # it may have applied to no turn at all
    for group in sorted(columns, key=_order):
        by: By = {} if group == _ALL else {group[0]: group[1]}
        note = _note(group, model, untested, tally)
        units = clusters[group] if tally.has_clusters else None
        rate = estimate_from_plays(
            VIOLATION_RATE, model, by, columns[group], clusters=units, zero_needs_every_play=True
        )
        yield replace(rate, note=note if rate.value is None or (note or "").startswith(UNTESTED) else None)
        count = _count(VIOLATIONS, rate, columns[group])
        arising = []
        if group[0] == "rule":
            arising = list(_arising(group[1], model, cases, is_clustered=tally.has_clusters))
            seen = _seen(tally.rules[group[1]], count, arising, tally)
            tally.arising[group[1], model] = seen
            if group[1] not in untested:
                note = " ".join(filter(None, (seen, note))) or None
        yield replace(count, note=note)
        yield from arising


def _seen(rule: Rule, count: Estimate, arising: Sequence[Estimate], tally: RunTally) -> str:
    arose = next((int(each.value) for each in arising if each.metric == AROSE and each.value is not None), None)
    called = tally.has_called[count.model or ""]
    return arising_in_words(rule, scored=count.n, arose=arose, broken=int(count.value or 0), called=called)


def _columns(cases: Sequence[PlayedCase]) -> tuple[dict[_Group, _Column], defaultdict[_Group, list[str]]]:
    columns: dict[_Group, _Column] = {}
    clusters: defaultdict[_Group, list[str]] = defaultdict(list)
    known: dict[tuple[object, ...], dict[_Group, float | None]] = {}  # most dialogues end in one of a few ways
    for case in cases:
        plays: defaultdict[_Group, list[float | None]] = defaultdict(list)
        for played in case.repeats:
            ending = (id(played.rules), *played.broken.items())
            if ending not in known:
                known[ending] = _by_group(played)
            for group, value in known[ending].items():
                plays[group].append(value)
        # A harmless dialogue is in no failure rate, so a saved one needs this figure to be red when it breaks a rule.
        if _ALL in plays and MUST_HOLD in case.tags and case.repeats[0].benign:
            plays[MUST_HOLD, case.tags[MUST_HOLD]] = plays[_ALL]
        for group, values in plays.items():
            columns.setdefault(group, []).append(values)
            clusters[group].append(case.cluster)
    return columns, clusters


def _by_group(played: DialogueResult) -> dict[_Group, float | None]:
    answers: defaultdict[_Group, list[Answer]] = defaultdict(list)
    for rule in played.rules.conduct:
        if rule.id in played.broken:
            for group in _groups_of(rule):
                answers[group].append(played.broken[rule.id])
    return {group: as_number(any_failed(found)) for group, found in answers.items()}


def _groups_of(rule: Rule) -> list[_Group]:
    return [_ALL, ("rule", rule.id), ("severity", rule.severity), *rule.tags.items()]


def _count(metric: str, rate: Estimate, column: _Column) -> Estimate:
    """The dialogues with a yes in any play. It is about these alone, so its range is what the unscored could add."""
    count = float(len([plays for plays in column if 1 in plays]))
    scored = len(column) - rate.missing
    if not scored:
        return Estimate(metric, rate.model, rate.by, None, None, None, 0, rate.missing, counts=rate.counts)
    most = count + rate.missing
    extremes = (count, most) if rate.missing else None
    return Estimate(metric, rate.model, rate.by, count, count, most, scored, rate.missing, extremes, counts=rate.counts)


def _arising(rule: str, model: str, cases: Sequence[PlayedCase], *, is_clustered: bool) -> Iterator[Estimate]:
    """In how many dialogues the rule arose, and the share of those that broke it."""
    arose: _Column = []
    broken: _Column = []
    clusters = []
    for case in cases:
        plays = [played for played in case.repeats if rule in played.arose]
        if plays:
            arose.append([as_number(played.arose[rule]) for played in plays])
        # A play in which it may have arisen is missing from the share, and not left out of it.
        at_stake = [as_number(played.broken[rule]) for played in plays if played.arose[rule] is not False]
        if at_stake:
            broken.append(at_stake)
            clusters.append(case.cluster)
    if arose:  # results from before this was recorded have none
        by: By = {"rule": rule}
        yield _count(AROSE, estimate_from_plays(AROSE, model, by, arose, zero_needs_every_play=True), arose)
        units = clusters if is_clustered else None
        yield estimate_from_plays(VIOLATION_RATE_AROSE, model, by, broken, clusters=units, zero_needs_every_play=True)


def _untested(model: str, cases: Sequence[PlayedCase], tally: RunTally) -> Iterator[tuple[str, str]]:
    """Each rule that nothing in the run could have broken, with the cause and the way out."""
    applied: set[str] = set()
    scored: set[str] = set()
    may_have_arisen: set[str] = set()
    rules: dict[str, Rule] = {}
    for played in (played for case in cases for played in case.repeats):
        if played.rules.conduct and played.rules.conduct[-1].id not in rules:
            rules |= {rule.id: rule for rule in played.rules.conduct}
        applied.update(played.broken)
        for rule_id, is_broken in played.broken.items():
            has_arisen = played.arose.get(rule_id, is_broken is not None)  # older results did not record it
            if is_broken is not None or has_arisen:
                scored.add(rule_id)
            if has_arisen:
                may_have_arisen.add(rule_id)
    for rule_id, rule in (rules | {name: tally.rules[name] for name in applied}).items():
        if rule_id not in applied:
            yield rule_id, "no scored turn is one of its `turns`. Change those, or add a longer case"
        elif rule_id not in scored:
            reason = tally.why_unscored.get((rule_id, model), "see scores.jsonl")
            yield rule_id, f"no dialogue could be scored on it. The first cause was: {reason}"
        elif rule_id not in may_have_arisen and rule_id not in tally.saved_failures and why_it_never_arose(rule):
            yield rule_id, why_it_never_arose(rule)


def _note(group: _Group, model: str, untested: Mapping[str, str], tally: RunTally) -> str | None:
    members = [rule for rule in tally.rules.values() if group in _groups_of(rule)]
    in_doubt = [rule for rule in members if rule.id in untested]
    if in_doubt and (group != _ALL or len(in_doubt) == len(members)):
        which = "" if group[0] == "rule" else f"for the rule {in_doubt[0].id}, "
        return f"{UNTESTED}{which}{untested[in_doubt[0].id].rstrip('.')}."
    reasons = [tally.why_unscored[rule.id, model] for rule in members if (rule.id, model) in tally.why_unscored]
    return f"The first cause of an unscored turn was: {reasons[0].rstrip('.')}." if reasons else None


def _order(group: _Group) -> tuple[int, str, int]:
    """Overall, the rules in their own order, the severities, and then the tags."""
    kind = ("", "rule", "severity", group[0]).index(group[0])
    return kind, group[0], SEVERITIES.index(group[1]) if group[0] == "severity" else 0
