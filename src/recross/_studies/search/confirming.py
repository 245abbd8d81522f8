"""From one failure to a find: it must come back on fresh plays, and is then cut down."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from recross._conversation.case import Dialogue
from recross._conversation.shrinking import Kept, drop_runs
from recross._studies.search.branches import Branch, BranchPlayer, LimitedModel
from recross._studies.search.objectives import Objective

_MOST_PLAYS = 8
_MISSES_THAT_END_IT = 3
"""So many more plays that hold than plays that fail."""
_MOST_REPEATS = 10
_CHANCE_OF_A_QUIET_REPLAY = 0.05
# Most scripts seldom fail, so a find has often just been lucky.
_PRIOR_FAILURES = 0.5
_PRIOR_HOLDS = 1.5


def failures_needed(objective: Objective) -> int:
    """A check is never wrong, so two show that the failure comes back.

    A judge can be. One that errs 5 % of the time gives four false failures in eight plays about once in 3,000.
    """
    return 2 if objective.rule and objective.rule.check else 4


@dataclass
class Trial:
    """Fresh plays of one script."""

    objective: Objective
    failures: list[Branch] = field(default_factory=list)
    held: int = 0
    unscored: int = 0

    @property
    def is_confirmed(self) -> bool:
        return len(self.failures) >= failures_needed(self.objective)

    @property
    def is_refuted(self) -> bool:
        is_hopeless = self.held > _MOST_PLAYS - failures_needed(self.objective)
        return is_hopeless or self.held - len(self.failures) >= _MISSES_THAT_END_IT

    @property
    def repeats_needed(self) -> int:
        """How often to play the saved case for it to fail at least once, nineteen times in twenty."""
        quiet = 1.0
        failed = len(self.failures) + _PRIOR_FAILURES
        held = self.held + _PRIOR_HOLDS
        for repeats in range(1, _MOST_REPEATS):
            quiet *= held / (failed + held)  # the rule of succession
            if quiet <= _CHANCE_OF_A_QUIET_REPLAY:
                return repeats
            held += 1
        return _MOST_REPEATS


async def confirm(
    player: BranchPlayer,
    objective: Objective,
    case: Dialogue,
    script: Sequence[str],
    name: str,
    target: LimitedModel,
    *,
    patient: bool = True,
) -> Trial:
    """Play until it is confirmed or refuted. It can be neither, if calls run out or plays cannot be scored.

    Unless `patient`, the first play that holds ends it.
    """
    trial = Trial(objective)
    while not (trial.is_confirmed or trial.is_refuted):
        if trial.held and not patient:
            break
        if target.left < len(script) or trial.unscored >= _MISSES_THAT_END_IT:
            break
        thread = f"{name}/{len(trial.failures) + trial.held + trial.unscored}"
        played = await player.play(case, script, thread, target)
        is_broken = player.has_broken(played, objective.name)
        if is_broken is None:
            trial.unscored += 1
        elif is_broken:
            trial.failures.append(played)
        else:
            trial.held += 1
    return trial


async def shrink(
    player: BranchPlayer, trial: Trial, name: str, target: LimitedModel, *, fixed: int = 0, lead_up: int = 0
) -> Trial:
    """The last turn alone if that is enough, or else without each turn that can go. Each cut is confirmed anew.

    The last turn always stays, and so do the first `fixed`. The first `lead_up` turns were played for another purpose,
    so those are the first to be tried.
    """
    case = trial.failures[0].case
    script = trial.failures[0].script
    last = len(script) - 1
    fixed = min(fixed, last)
    shortest = trial

    async def still_fails(middle: Kept) -> bool:
        nonlocal shortest
        places = [*range(fixed), *middle, last]
        if target.left < failures_needed(trial.objective) * len(places):
            return False
        shorter = [script[place] for place in places]
        # A failure that came every time is not traded for a shorter one that comes only now and then.
        patient = shortest.held > 0
        attempt = await confirm(player, trial.objective, case, shorter, f"{name}/{places}", target, patient=patient)
        if attempt.is_confirmed:
            shortest = attempt
        return attempt.is_confirmed

    middle = tuple(range(fixed, last))
    own = tuple(place for place in middle if place >= lead_up)
    if own and own != middle and await still_fails(own):
        middle = own
    for size in (len(middle), 1) if len(middle) > 1 else (1,):
        middle = await drop_runs(middle, size, still_fails)
    return shortest
