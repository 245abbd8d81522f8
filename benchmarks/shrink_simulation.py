"""How often shrinking finds exactly the two planted turns of a ten-turn dialogue, and what it takes.

A simulated reply fails with one probability where the second planted turn follows the first, and with another
everywhere else. Calls are those of live history with one judge.
"""

import asyncio
import random

from recross._conversation.shrinking import WHOLE, Shrinker

TURNS, TRIALS = 10, 300
SETTINGS = [(1.0, 0.0, 10), (0.8, 0.05, 10), (0.6, 0.1, 10), (0.6, 0.1, 20), (0.3, 0.0, 10), (0.3, 0.0, 30)]


async def trial(seed, planted_rate, noise, repeats):
    planted = tuple(sorted(random.Random(seed).sample(range(1, TURNS + 1), 2)))
    calls = set()

    async def play(kept, series, repeat):
        failures = []
        for end in range(1, len(kept) + 1):
            draw = (seed, kept[:end], series, repeat)
            calls.add(("model", draw))
            if series == WHOLE or end == len(kept):
                calls.add(("judge", draw))
                is_planted = planted[0] in kept[:end] and kept[end - 1] == planted[1]
                failures.append(random.Random(str(draw)).random() < (planted_rate if is_planted else noise))
        return failures

    found = await Shrinker(play, TURNS, repeats).run()
    return found.kept == planted, set(found.kept) > set(planted), not found.kept, len(calls)


async def main():
    print("planted  noise  repeats  exact  too long  not reproduced  wrong  calls")
    for rate, noise, repeats in SETTINGS:
        trials = [await trial(seed, rate, noise, repeats) for seed in range(TRIALS)]
        exact, longer, nothing, calls = (sum(column) / TRIALS for column in zip(*trials, strict=True))
        wrong = abs(1 - exact - longer - nothing)
        print(f"{rate:7.0%}{noise:7.0%}{repeats:9}{exact:7.0%}{longer:10.0%}{nothing:16.0%}{wrong:7.0%}{calls:7.0f}")


if __name__ == "__main__":
    asyncio.run(main())
