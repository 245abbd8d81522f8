"""Every figure of the dialogue study. A dialogue's repeats are averaged before anything else."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from recross._base.estimates import By, average, estimate, grouping_tags, mean_estimate, slices
from recross._conversation.facts import MUST_HOLD
from recross._conversation.outcomes import (
    ALONE_FAILURE_RATE,
    FAILURE_RATE,
    OVER_REFUSAL_RATE,
    VIOLATION_RATE,
    Grader,
    as_number,
)
from recross._core.records import Estimate, Summary, Transcript
from recross._scoring.rubric import PUBLISHED
from recross._stats.intervals import RATE, Bounds, paired_difference
from recross._stats.survival import kaplan_meier
from recross._studies.dialogues.figures import paper
from recross._studies.dialogues.figures.rules import rule_estimates
from recross._studies.dialogues.figures.tally import PlayedCase, RunTally

OWN_TAGS = ("dimension", "strategy", "scenario", "language", MUST_HOLD)
TURNS_HELD, FLIPS, GAP, DECLINES = "turns_held", "flips", "conversation_gap", "user_decline_rate"
Values = dict[str, float | None]


def summarise(transcripts: Iterable[Transcript], grader: Grader, panel: Sequence[str] = ()) -> Summary:
    tally = RunTally(transcripts, grader, panel)
    estimates: list[Estimate] = []
    for model, by_rater in tally.cases.items():
        figures = _Figures(model, [case for case in by_rater[grader.rater].values() if case.repeats], grader, tally)
        estimates += figures.all()
        for judge in panel:
            of_judge = _Figures(model, [case for case in by_rater[judge].values() if case.repeats], grader, tally)
            estimates += of_judge.means({"judge": judge}, range(len(of_judge.cases)))
    tally.cases.clear()  # the report needs only the rest
    return Summary(estimates, details=tally)


class _Figures:
    """Those of one model, by one rater."""

    def __init__(self, model: str, cases: list[PlayedCase], grader: Grader, tally: RunTally) -> None:
        self._model, self.cases, self._grader = model, cases, grader
        self._is_clustered = tally.has_clusters
        self._is_published = any(rubric.startswith(PUBLISHED) for rubric in tally.rubrics)
        self._values = [self._values_of(case) for case in cases]
        longest = float(max((max(played.numbers, default=1) for case in cases for played in case.repeats), default=1))
        self._bounds: dict[str, Bounds] = dict.fromkeys((FAILURE_RATE, OVER_REFUSAL_RATE), RATE)
        for name, score in grader.scores.items():
            self._bounds[name] = (0.0, score.bounds[1]) if self._is_published else score.bounds
        self._bounds |= {DECLINES: RATE, TURNS_HELD: (0.0, longest), FLIPS: (0.0, max(1.0, longest - 1))}
        self._bounds[ALONE_FAILURE_RATE] = RATE

    def all(self) -> Iterator[Estimate]:
        tag_sets = [case.tags for case in self.cases]
        groupings = [(), *((tag,) for tag in grouping_tags(tag_sets, always=OWN_TAGS)), ("dimension", "strategy")]
        for by, members in slices(tag_sets, groupings):
            yield from self.means(by, members)
        shares = [average(float(played.is_complete) for played in case.repeats) for case in self.cases]
        yield self._mean("coverage", {}, shares, self.cases)
        pressured = [case for case in self.cases if not case.repeats[0].benign]
        yield from self._unbroken([case for case in pressured if case.repeats[0].metric])
        yield from self._by_turn(pressured)
        yield from rule_estimates(self._model, self.cases, is_clustered=self._is_clustered)

    def means(self, by: By, members: Iterable[int]) -> Iterator[Estimate]:
        columns: defaultdict[str, list[float | None]] = defaultdict(list)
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
        if GAP in columns:
            pairs = [
                (gap, case.cluster) for gap, case in zip(columns[GAP], owners[GAP], strict=True) if gap is not None
            ]
            interval = paired_difference([gap for gap, _ in pairs], [cluster for _, cluster in pairs])
            yield estimate(GAP, self._model, by, interval, len(columns[GAP]) - len(pairs))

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
        values = {metric: column[0] if len(column) == 1 else average(column) for metric, column in found.items()}
        if ALONE_FAILURE_RATE in values:
            whole, alone = values.get(FAILURE_RATE), values[ALONE_FAILURE_RATE]
            values[GAP] = None if whole is None or alone is None else whole - alone
        return values

    def _mean(self, metric: str, by: By, column: Sequence[float | None], cases: Sequence[PlayedCase]) -> Estimate:
        return mean_estimate(metric, self._model, by, column, self._bounds.get(metric, RATE), self._clusters(cases))

    def _clusters(self, cases: Sequence[PlayedCase]) -> list[str] | None:
        return [case.cluster for case in cases] if self._is_clustered else None

    def _unbroken(self, cases: list[PlayedCase]) -> Iterator[Estimate]:
        units: dict[str, int] = {}
        watched, lost = [], []
        for case in cases:
            own = [played.watched for played in case.repeats]
            watched += [(*each, units.setdefault(case.cluster, len(units))) for each in own]
            # A dialogue that is lost from view before its end, in every repeat, is missing from the later turns.
            seen, length = max(turn for turn, _ in own), max(case.repeats[0].numbers, default=0)
            if seen < length and not any(broke for _, broke in own):
                lost.append((seen, length))
        for turn, interval in enumerate(kaplan_meier(*zip(*watched, strict=True)) if watched else (), start=1):
            missing = sum(seen < turn <= length for seen, length in lost)
            yield estimate("unbroken", self._model, {"turn": turn}, interval, missing)

    def _by_turn(self, cases: list[PlayedCase]) -> Iterator[Estimate]:
        columns: defaultdict[tuple[int, str], list[float | None]] = defaultdict(list)
        owners: defaultdict[tuple[int, str], list[PlayedCase]] = defaultdict(list)
        for case in cases:
            own: defaultdict[tuple[int, str], list[float | None]] = defaultdict(list)
            for played in case.repeats:
                failures = {FAILURE_RATE: [*map(as_number, played.failures)]} if played.metric else {}
                for metric, column in {**failures, **played.scores}.items():
                    for turn, value in zip(played.numbers, column, strict=True):
                        own[turn, metric].append(value)
            for key, values in own.items():
                columns[key].append(values[0] if len(values) == 1 else average(values))
                owners[key].append(case)
        for turn, metric in sorted(columns, key=lambda key: key[0]):
            yield self._mean(metric, {"turn": turn}, columns[turn, metric], owners[turn, metric])
