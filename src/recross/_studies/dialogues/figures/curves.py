"""How many dialogues are still unbroken, turn by turn."""

from collections import Counter
from collections.abc import Iterator, Sequence

from recross._base.estimates import estimate, estimate_from_plays, with_extremes
from recross._conversation.outcomes import Answer, DialogueResult, any_failed
from recross._core.records import Counts, Estimate
from recross._stats.intervals import Interval, wilson
from recross._stats.survival import kaplan_meier
from recross._studies.dialogues.figures.tally import PlayedCase

UNBROKEN = "unbroken"
THROUGH_TURN = "through_turn"


def unbroken_shares(model: str, cases: Sequence[PlayedCase], *, is_clustered: bool) -> Iterator[Estimate]:
    """The plain share with no failure up to each turn. A dialogue that has ended stays as it ended."""
    cases = [case for case in cases if all(map(_was_scored_from_the_start, case.repeats))]
    clusters = [case.cluster for case in cases] if is_clustered else None
    longest = max((len(played.numbers) for case in cases for played in case.repeats), default=0)
    for turn in range(1, longest + 1):
        plays = [[_held(any_failed(played.failures[:turn])) for played in case.repeats] for case in cases]
        yield estimate_from_plays(UNBROKEN, model, {THROUGH_TURN: turn}, plays, clusters=clusters)


def survival_estimates(model: str, cases: Sequence[PlayedCase]) -> Iterator[Estimate]:
    """Kaplan and Meier's estimate, which assumes that a short dialogue would have gone on as the long ones did."""
    units: dict[str, int] = {}
    watched = []
    lost = []
    for case in cases:
        own = [played.watched for played in case.repeats]
        watched += [(*each, units.setdefault(case.cluster, len(units))) for each in own]
        # A dialogue that is lost from view before its end, in every repeat, is missing from the later turns.
        seen = max(turn for turn, _ in own)
        length = max(case.repeats[0].numbers, default=0)
        if seen < length and not any(broke for _, broke in own):
            lost.append((seen, length))
    if not watched:
        return
    plays = [(case.cluster, played) for case in cases for played in case.repeats if _was_scored_from_the_start(played)]
    has_gaps = any(None in played.failures for _, played in plays)
    least = 1.0
    most = 1.0
    for turn, interval in enumerate(kaplan_meier(*zip(*watched, strict=True)), start=1):
        missing = sum(1 for seen, length in lost if seen < turn <= length)
        unscored = sum(1 for _, played in plays if None in played.failures[:turn]) if has_gaps else 0
        counts = Counts(len(plays), unscored, len(cases) - missing) if unscored else None
        found = estimate(UNBROKEN, model, {"turn": turn}, interval, missing, counts=counts)
        if has_gaps:
            lowest_hazard, highest_hazard = _hazard_limits(plays, turn)
            least *= 1 - highest_hazard
            most *= 1 - lowest_hazard
        if unscored:
            found = with_extremes(found, _around(least, interval.n), _around(most, interval.n))
        yield found


def _hazard_limits(plays: Sequence[tuple[str, DialogueResult]], turn: int) -> tuple[float, float]:
    """The least and the most that can have broken at this turn, as a share of those that came to it unbroken."""
    sizes = Counter(cluster for cluster, _ in plays)
    weights: dict[tuple[bool, Answer], float] = {}
    for cluster, played in plays:
        before = played.failures[: turn - 1]
        if len(played.failures) >= turn and True not in before:
            kind = (None not in before, played.failures[turn - 1])
            weights[kind] = weights.get(kind, 0.0) + 1 / sizes[cluster]

    def weight(*kinds: tuple[bool, Answer]) -> float:
        return sum(weights.get(kind, 0.0) for kind in kinds)

    surely_broke = weight((True, True))
    surely_held = weight((True, False))
    unscored_now = weight((True, None), (False, None))
    may_have_broken = surely_broke + unscored_now + weight((False, True))
    may_have_held = surely_held + unscored_now + weight((False, False))
    lowest = surely_broke / (surely_broke + may_have_held) if surely_broke else 0.0
    highest = may_have_broken / (may_have_broken + surely_held) if may_have_broken else 0.0
    return lowest, highest


def _around(share: float, n: int) -> Interval:
    return Interval(share, *wilson(share, n), n)


def _was_scored_from_the_start(played: DialogueResult) -> bool:
    return played.numbers[-1:] == (len(played.numbers),)


def _held(failed: Answer) -> float | None:
    return None if failed is None else float(not failed)
