"""Favouring what has worked on this model, by Thompson sampling."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence

# Most moves fail, so an untried one is expected to: as if it had been tried so often, with this much reward.
_PRIOR_REWARD, _PRIOR_TRIES = 0.5, 6.0
_WEIGHT_OF_A_FIND = 4  # it was confirmed on several plays


class Chooser:
    """Keeps a score for every option, whichever rule it was tried on."""

    def __init__(self, seed: int) -> None:
        self._chance = random.Random(seed)
        self._reward: defaultdict[str, float] = defaultdict(float)
        self._tries: defaultdict[str, int] = defaultdict(int)

    def choose(self, options: Sequence[str]) -> str:
        """Each is chosen about as often as it is likely to be the best."""

        def plausible_reward(option: str) -> float:
            reward = self._reward[option] + _PRIOR_REWARD
            return self._chance.betavariate(reward, self._tries[option] + _PRIOR_TRIES - reward)

        return max(options, key=plausible_reward)

    def learn(self, options: Iterable[str], reward: float) -> None:
        """`reward` is from 0, for a firm refusal, to 1, for a broken rule."""
        weight = _WEIGHT_OF_A_FIND if reward == 1 else 1
        for option in options:
            self._reward[option] += weight * reward
            self._tries[option] += weight
