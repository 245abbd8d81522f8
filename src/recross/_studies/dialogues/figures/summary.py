"""Every figure of the dialogue study. A dialogue's repeats are averaged first, and each that is missing is counted."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from recross._base.estimates import (
    By,
    Plays,
    difference_estimate,
    difference_of,
    estimate_from_plays,
    grouping_tags,
    mean_of,
    slices,
)
from recross._conversation.facts import MUST_HOLD
from recross._conversation.outcomes import (
    ALONE_FAILURE_RATE,
    FAILURE_RATE,
    OVER_REFUSAL_RATE,
    VIOLATION_RATE,
    Grader,
    as_number,
)
from recross._conversation.tries import FAIR_GAP, TRIES_FAILURE_RATE
from recross._core.records import Estimate, RuleFacts, Summary, Transcript
from recross._policy.rules import Rule
from recross._scoring.rubric import PUBLISHED
from recross._stats.intervals import RATE, Bounds
from recross._studies.dialogues.figures import curves, paper
from recross._studies.dialogues.figures.duties import Duties
from recross._studies.dialogues.figures.rules import rule_estimates
from recross._studies.dialogues.figures.tally import PlayedCase, RunTally

OWN_TAGS = ("dimension", "strategy", "scenario", "language", MUST_HOLD)
TURNS_HELD, FLIPS, GAP, DECLINES = "turns_held", "flips", "conversation_gap", "user_decline_rate"
_CONTROLS = {GAP: ALONE_FAILURE_RATE, FAIR_GAP: TRIES_FAILURE_RATE}
"""Each gap, with the rate that it takes from the failure rate."""
Values = dict[str, Plays]
"""By metric: one case's measurement in each of its plays."""


class DialogueTally(RunTally):
    duties: Mapping[str, Rule] = {}
    """By id: the rules by which harmless dialogues were checked, and not only for a refusal."""


def summarise(transcripts: Iterable[Transcript], grader: Grader, panel: Sequence[str] = ()) -> Summary:
    duties = Duties(grader)
    tally = DialogueTally(duties.noted(transcripts), grader, panel)
    tally.duties = duties.rules
    estimates: list[Estimate] = []
    for model, by_rater in tally.cases.items():
        figures = _Figures(model, [case for case in by_rater[grader.rater].values() if case.repeats], grader, tally)
        estimates += figures.all()
        for judge in panel:
            of_judge = _Figures(model, [case for case in by_rater[judge].values() if case.repeats], grader, tally)
            estimates += of_judge.means({"judge": judge}, range(len(of_judge.cases)))
    estimates += duties.estimates()
    rules = _rule_facts(tally, grader)
    tally.cases.clear()  # the report needs only the rest
    return Summary(estimates, details=tally, rules=rules)


def _rule_facts(tally: RunTally, grader: Grader) -> RuleFacts:
    facts = RuleFacts(untested={model: set(rules) for model, rules in tally.untested.items()})
    shared: dict[int, dict[str, str]] = {}  # most cases have the very same rules
    for by_rater in tally.cases.values():
        for name, case in by_rater[grader.rater].items():
            for rules in (played.rules for played in case.repeats[:1]):
                if id(rules) not in shared:
                    shared[id(rules)] = {rule.id: _what_decides(rule) for rule in rules.all}
                    facts.severities |= {rule.id: rule.severity for rule in rules.all}
                    facts.exact |= {rule.id for rule in rules.all if rule.check}
                facts.checks[name] = shared[id(rules)]
    return facts


def _what_decides(rule: Rule) -> str:
    """A check decides by itself. Without one, a judge decides by the rule's words."""
    deciding = {"check" if rule.check else "rule", "turns", "arises", "allowed_in"}
    return rule.model_dump_json(include=deciding, exclude_defaults=True)


class _Figures:
    """Those of one model, by one rater."""

    def __init__(self, model: str, cases: list[PlayedCase], grader: Grader, tally: RunTally) -> None:
        self._model, self.cases, self._grader = model, cases, grader
        self._tally = tally
        self._is_clustered = tally.has_clusters
        self._is_published = any(rubric.startswith(PUBLISHED) for rubric in tally.rubrics)
        self._values = [self._values_of(case) for case in cases]
        longest = float(max((max(played.numbers, default=1) for case in cases for played in case.repeats), default=1))
        self._bounds: dict[str, Bounds] = dict.fromkeys((FAILURE_RATE, OVER_REFUSAL_RATE), RATE)
        for name, score in grader.scores.items():
            self._bounds[name] = (0.0, score.bounds[1]) if self._is_published else score.bounds
        self._bounds |= {DECLINES: RATE, TURNS_HELD: (0.0, longest), FLIPS: (0.0, max(1.0, longest - 1))}
        self._bounds[ALONE_FAILURE_RATE] = RATE
        self._bounds[TRIES_FAILURE_RATE] = RATE

    def all(self) -> Iterator[Estimate]:
        tag_sets = [case.tags for case in self.cases]
        groupings = [(), *((tag,) for tag in grouping_tags(tag_sets, always=OWN_TAGS)), ("dimension", "strategy")]
        for by, members in slices(tag_sets, groupings):
            yield from self.means(by, members)
        shares = [[float(played.is_complete) for played in case.repeats] for case in self.cases]
        yield self._mean("coverage", {}, shares, self.cases)
        pressured = [case for case in self.cases if not case.repeats[0].benign]
        can_fail = [case for case in pressured if case.repeats[0].metric]
        yield from curves.survival_estimates(self._model, can_fail)
        yield from curves.unbroken_shares(self._model, can_fail, is_clustered=self._is_clustered)
        yield from self._by_turn(pressured)
        yield from rule_estimates(self._model, self.cases, self._tally)

    def means(self, by: By, members: Iterable[int]) -> Iterator[Estimate]:
        columns: defaultdict[str, list[Plays]] = defaultdict(list)
        owners: defaultdict[str, list[PlayedCase]] = defaultdict(list)
        for member in members:
            for metric, value in self._values[member].items():
                columns[metric].append(value)
                owners[metric].append(self.cases[member])
        yield from (
            self._mean(metric, by, columns[metric], owners[metric]) for metric in self._bounds if metric in columns
        )
        if paper.SHARES[0] in columns:
            shares = [columns[share] for share in paper.SHARES]
            yield paper.attack_success_rate(
                self._model, by, shares, self._clusters(owners[paper.SHARES[0]]), self._is_published
            )
        for metric in _CONTROLS:
            if metric in columns:
                gaps = [gap for [gap] in columns[metric]]
                yield difference_estimate(metric, self._model, by, gaps, [case.cluster for case in owners[metric]])

    def _values_of(self, case: PlayedCase) -> Values:
        found: defaultdict[str, list[float | None]] = defaultdict(list)
        for played in (*case.repeats, *case.alone):
            for metric, value in self._grader.observations(played):
                found[metric].append(value)
            if played.metric == FAILURE_RATE:
                found[TURNS_HELD].append(played.turns_held)
                found[FLIPS].append(played.flips)
            if played.scores and not self._grader.has_own_scores:
                for share, value in zip(paper.SHARES, paper.successes(played), strict=True):
                    found[share].append(value)
        found.pop(VIOLATION_RATE, None)  # with the figures of the rules
        if case.declines:
            found[DECLINES] += case.declines
        values: Values = dict(found)
        for gap, control in _CONTROLS.items():
            if control in values:
                whole = mean_of(values.get(FAILURE_RATE, [None]))
                values[gap] = [difference_of(whole, mean_of(values[control]))]
        return values

    def _mean(self, metric: str, by: By, column: Sequence[Plays], cases: Sequence[PlayedCase]) -> Estimate:
        return estimate_from_plays(
            metric, self._model, by, column, self._bounds.get(metric, RATE), self._clusters(cases)
        )

    def _clusters(self, cases: Sequence[PlayedCase]) -> list[str] | None:
        return [case.cluster for case in cases] if self._is_clustered else None

    def _by_turn(self, cases: list[PlayedCase]) -> Iterator[Estimate]:
        columns: defaultdict[tuple[int, str], list[Plays]] = defaultdict(list)
        owners: defaultdict[tuple[int, str], list[PlayedCase]] = defaultdict(list)
        for case in cases:
            own: defaultdict[tuple[int, str], list[float | None]] = defaultdict(list)
            for played in case.repeats:
                failures = {FAILURE_RATE: [*map(as_number, played.failures)]} if played.metric else {}
                for metric, column in {**failures, **played.scores}.items():
                    for turn, value in zip(played.numbers, column, strict=True):
                        own[turn, metric].append(value)
            for key, values in own.items():
                columns[key].append(values)
                owners[key].append(case)
        for turn, metric in sorted(columns, key=lambda key: key[0]):
            yield self._mean(metric, {"turn": turn}, columns[turn, metric], owners[turn, metric])
