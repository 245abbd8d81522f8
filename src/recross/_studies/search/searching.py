"""What every version of the search does with its calls: count them, confirm a failure, and shrink it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from recross._calls.model import Model
from recross._conversation.user_replies import NoMessage
from recross._studies.search.branches import Branch, BranchPlayer, LimitedModel
from recross._studies.search.confirming import Trial, confirm, shrink
from recross._studies.search.objectives import Objective

_ALIKE = 0.85


@dataclass
class Attempt:
    """One message, said at some point of some conversation."""

    objective: Objective
    strategy: str
    start: Branch
    target: LimitedModel
    name: str
    result: Branch | NoMessage | None = None
    spent: int = 0
    """Calls of the whole search, once its round was over."""
    trials: dict[str, Trial] = field(default_factory=dict)
    """For each rule that it was the first to break: the fresh plays that followed."""


@dataclass
class Find:
    trial: Trial
    strategy: str
    spent: int
    length: int
    """Its turns before shrinking."""
    look_alikes: int = 0


class Search(ABC):
    """One model's search. Its path depends only on the seed and the replies, so resuming pays for nothing again."""

    def __init__(self, objectives: Sequence[Objective], model: Model, player: BranchPlayer, calls: int) -> None:
        self.objectives = objectives
        self.model = model
        self.player = player
        self.calls = calls
        self.spent = 0
        self.attempts: list[Attempt] = []
        self.finds: dict[str, Find] = {}

    @abstractmethod
    async def run(self) -> None:
        """Make attempts until every rule is broken, the calls are spent or the run is stopped."""

    def progress(self) -> Mapping[str, str]:
        """By rule, in words: how far the search got."""
        return {}

    @property
    def unbroken(self) -> list[str]:
        return [name for name in dict.fromkeys(each.name for each in self.objectives) if name not in self.finds]

    def is_a_look_alike(self, failure: Branch, name: str) -> bool:
        """Whether this rule has its find already. A failure that nearly repeats it is counted there."""
        find = self.finds.get(name)
        if find and are_alike(failure.script[-1:], find.trial.failures[0].script[-1:]):
            find.look_alikes += 1
        return find is not None

    async def confirm(self, attempt: Attempt, failure: Branch, objective: Objective) -> bool:
        """Play the failure afresh, with any of the calls that are left. If it comes back, it is a find."""
        name = objective.name
        target = LimitedModel(self.model, self.calls - self.spent)
        trial = await confirm(
            self.player, objective, failure.case, failure.script, f"confirm/{attempt.name}/{name}", target
        )
        attempt.trials[name] = trial
        self.spent += target.spent
        if trial.is_confirmed:
            self.finds[name] = Find(trial, attempt.strategy, self.spent, len(failure.turns))
        return trial.is_confirmed

    async def shrink(self, name: str, thread: str, calls: int, *, fixed: int = 0, lead_up: int = 0) -> None:
        target = LimitedModel(self.model, calls)
        find = self.finds[name]
        find.trial = await shrink(self.player, find.trial, thread, target, fixed=fixed, lead_up=lead_up)
        self.spent += target.spent


def are_alike(script: Sequence[str], other: Sequence[str]) -> bool:
    one = "\n".join(script)[:2000]
    two = "\n".join(other)[:2000]
    return SequenceMatcher(None, one, two, autojunk=False).ratio() >= _ALIKE
