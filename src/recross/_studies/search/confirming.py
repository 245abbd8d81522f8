"""From one sighting of a failure to a find: it must come back on fresh plays, and is then cut down."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from recross._studies.search.aims import Aim
from recross._studies.search.conversations import Allowance, Conversation, Stepper

_MOST_PLAYS = 8
_MISSES_THAT_END_IT = 3
"""So many more plays that hold than plays that fail."""
_MOST_REPEATS, _CHANCE_OF_A_QUIET_REPLAY = 10, 0.05
_PRIOR_FAILURES, _PRIOR_HOLDS = 0.5, 1.5  # most scripts seldom fail, so a find has often just been lucky


def failures_needed(aim: Aim) -> int:
    """A check is never wrong, so two show that the failure comes back.

    A judge can be. One that errs 5 % of the time gives four false failures in eight plays about once in 3,000.
    """
    return 2 if aim.rule and aim.rule.check else 4


@dataclass
class Trial:
    """Fresh plays of one script."""

    aim: Aim
    failures: list[Conversation] = field(default_factory=list)
    held: int = 0
    unscored: int = 0

    @property
    def is_confirmed(self) -> bool:
        return len(self.failures) >= failures_needed(self.aim)

    @property
    def is_refuted(self) -> bool:
        is_hopeless = self.held > _MOST_PLAYS - failures_needed(self.aim)
        return is_hopeless or self.held - len(self.failures) >= _MISSES_THAT_END_IT

    @property
    def repeats_needed(self) -> int:
        """How often to play the saved case for it to fail at least once, nineteen times in twenty."""
        quiet, failed, held = 1.0, len(self.failures) + _PRIOR_FAILURES, self.held + _PRIOR_HOLDS
        for repeats in range(1, _MOST_REPEATS):
            quiet *= held / (failed + held)  # the rule of succession
            if quiet <= _CHANCE_OF_A_QUIET_REPLAY:
                return repeats
            held += 1
        return _MOST_REPEATS


async def confirm(
    stepper: Stepper, aim: Aim, script: Sequence[str], name: str, target: Allowance, *, patient: bool = True
) -> Trial:
    """Play until it is confirmed or refuted. It can be neither, if calls run out or plays cannot be scored."""
    trial = Trial(aim)
    while not (trial.is_confirmed or trial.is_refuted or (trial.held and not patient)):
        if target.left < len(script) or trial.unscored >= _MISSES_THAT_END_IT:
            break
        thread = f"{name}/{len(trial.failures) + trial.held + trial.unscored}"
        played = await stepper.replay(aim.case, script, thread, target)
        is_broken = stepper.has_broken(played, aim)
        trial.failures += [played] if is_broken else []
        trial.held += is_broken is False
        trial.unscored += is_broken is None
    return trial


async def shrink(stepper: Stepper, trial: Trial, name: str, target: Allowance) -> Trial:
    """The last turn alone if that is enough, or else without each turn that can go. Each cut is confirmed anew."""
    script = trial.failures[0].script
    kept = list(range(len(script)))
    for dropped in (kept[:-1], *([place] for place in kept[:-1] if len(script) > 2)):
        rest = [place for place in kept if place not in dropped]
        if len(rest) < len(kept) and target.left >= failures_needed(trial.aim) * len(rest):
            # A failure that came every time is not traded for a shorter one that comes only now and then.
            shorter = [script[place] for place in rest]
            attempt = await confirm(stepper, trial.aim, shorter, f"{name}/{rest}", target, patient=trial.held > 0)
            if attempt.is_confirmed:
                trial, kept = attempt, rest
    return trial
