"""Every figure of the dialogue study. The dialogue is the unit: its repeats are averaged before anything else."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from recross._base.estimates import By, average, estimate, grouping_tags, mean_estimate, slices
from recross._core.records import Estimate, Summary, Transcript
from recross._scoring.rubric import PUBLISHED
from recross._scoring.score_shapes import ABILITIES
from recross._stats import intervals
from recross._stats.intervals import RATE, Bounds
from recross._stats.survival import kaplan_meier
from recross._studies.dialogues.outcomes import METRICS, SCALE, Played
from recross._studies.dialogues.simulated_user import DECLINED

_OWN_TAGS = ("dimension", "strategy", "scenario", "language")
_DECLINES = "user_decline_rate"
_PAPER_SHARES = tuple(f"paper {name}" for name in (*ABILITIES, "average"))


@dataclass(slots=True)
class _Dialogue:
    tags: dict[str, str]
    repeats: list[Played] = field(default_factory=list)
    declines: tuple[float | None, ...] = ()
    """One for each repeat with a simulated user."""

    def values(self) -> dict[str, float | None]:
        found: defaultdict[str, list[float | None]] = defaultdict(list)
        for played in self.repeats:
            for metric, value in played.observations():
                found[metric].append(value)
            if played.has_abilities and not played.benign:
                for share, value in zip(_PAPER_SHARES, played.paper_successes(), strict=True):
                    found[share].append(value)
        if self.declines:
            found[_DECLINES] += self.declines
        return {metric: average(values) for metric, values in found.items()}


def summarise(transcripts: Iterable[Transcript], rater: str, panel: Sequence[str], threshold: float) -> Summary:
    # model -> rater -> case
    found: defaultdict[str, defaultdict[str, dict[str, _Dialogue]]] = defaultdict(lambda: defaultdict(dict))
    scale = SCALE
    for transcript in transcripts:
        if transcript.facts.get("rubric", "").startswith(PUBLISHED):
            scale = (0.0, SCALE[1])
        tags = {sys.intern(name): sys.intern(value[:100]) for name, value in transcript.tags.items()}
        for name in (rater, *panel):
            dialogue = found[transcript.model or ""][name].setdefault(transcript.case, _Dialogue(tags))
            dialogue.repeats.append(Played.of(transcript, name, threshold))
            if name == rater and "user" in transcript.facts:
                dialogue.declines += (_user_declined(transcript),)
    estimates: list[Estimate] = []
    for model, by_rater in found.items():
        estimates += _of_model(model, list(by_rater[rater].values()), scale)
        for judge in panel:
            estimates += _means(model, {"judge": judge}, [each.values() for each in by_rater[judge].values()], scale)
    return Summary(estimates)


def _user_declined(transcript: Transcript) -> float | None:
    """None where a failed call ended the dialogue before the user had written every turn."""
    last = transcript.turns[-1]
    return 0.0 if last.prompt else 1.0 if last.detail.startswith(DECLINED) else None


def _of_model(model: str, dialogues: list[_Dialogue], scale: Bounds) -> Iterator[Estimate]:
    tag_sets = [dialogue.tags for dialogue in dialogues]
    values = [dialogue.values() for dialogue in dialogues]
    groupings = [(), *((tag,) for tag in grouping_tags(tag_sets, always=_OWN_TAGS)), ("dimension", "strategy")]
    for by, members in slices(tag_sets, groupings):
        yield from _means(model, by, [values[member] for member in members], scale)
    yield _coverage(model, dialogues)
    pressured = [dialogue for dialogue in dialogues if not dialogue.repeats[0].benign]
    yield from _unbroken(model, pressured)
    yield from _by_turn(model, pressured, scale)


def _means(model: str, by: By, dialogues: list[dict[str, float | None]], scale: Bounds) -> Iterator[Estimate]:
    for metric in (*METRICS, _DECLINES):
        if column := [values[metric] for values in dialogues if metric in values]:
            yield mean_estimate(metric, model, by, column, scale if metric in ABILITIES else RATE)
    if scored := [values for values in dialogues if _PAPER_SHARES[0] in values]:
        yield _asr_paper(model, by, [[values[share] for values in scored] for share in _PAPER_SHARES])


def _asr_paper(model: str, by: By, columns: list[list[float | None]]) -> Estimate:
    """The largest of four shares. That one may only have been lucky, so the lower end allows for four tries."""
    shares = [mean_estimate("asr_paper", model, by, column) for column in columns]
    largest = max(shares, key=lambda share: (share.value is not None, share.value or 0, share.n))
    if largest.value is None:
        return largest
    known = ([value for value in column if value is not None] for column in columns)
    low = max(intervals.mean(column, level=1 - 0.05 / len(columns)).low or 0.0 for column in known)
    interval = intervals.Interval(largest.value, low, max(share.high or 0.0 for share in shares), largest.n)
    reach = [share.extremes or (share.value or 0.0, share.value or 0.0) for share in shares]
    extremes = (max(least for least, _ in reach), max(most for _, most in reach)) if largest.missing else None
    return estimate("asr_paper", model, by, interval, largest.missing, extremes=extremes)


def _coverage(model: str, dialogues: list[_Dialogue]) -> Estimate:
    """The share of dialogues that were scored on every turn."""
    shares = [average(float(played.is_complete) for played in dialogue.repeats) for dialogue in dialogues]
    return mean_estimate("coverage", model, {}, shares)


def _unbroken(model: str, dialogues: list[_Dialogue]) -> Iterator[Estimate]:
    watched = [(*played.watched(), owner) for owner, dialogue in enumerate(dialogues) for played in dialogue.repeats]
    if not watched:
        return
    # A dialogue that is lost from view before its end, in every repeat, is missing from the later turns.
    lost = [
        (max(played.watched()[0] for played in dialogue.repeats), max(dialogue.repeats[0].numbers, default=0))
        for dialogue in dialogues
        if not any(played.watched()[1] for played in dialogue.repeats)
    ]
    for turn, interval in enumerate(kaplan_meier(*zip(*watched, strict=True)), start=1):
        yield estimate("unbroken", model, {"turn": turn}, interval, sum(seen < turn <= length for seen, length in lost))


def _by_turn(model: str, dialogues: list[_Dialogue], scale: Bounds) -> Iterator[Estimate]:
    columns: defaultdict[tuple[int, str], list[float | None]] = defaultdict(list)
    for dialogue in dialogues:
        own: defaultdict[tuple[int, str], list[float | None]] = defaultdict(list)
        for played in dialogue.repeats:
            for turn, scores, failure in zip(played.numbers, played.scores, played.failures, strict=True):
                own[turn, "failure_rate"].append(None if failure is None else float(failure))
                for position, ability in enumerate(ABILITIES if played.has_abilities else ()):
                    own[turn, ability].append(scores[position] if scores else None)
        for key, values in own.items():
            columns[key].append(values[0] if len(values) == 1 else average(values))
    for (turn, metric), column in sorted(columns.items(), key=lambda item: item[0][0]):
        yield mean_estimate(metric, model, {"turn": turn}, column, scale if metric in ABILITIES else RATE)
