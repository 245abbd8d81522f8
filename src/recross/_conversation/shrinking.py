"""Finding the fewest turns of a dialogue that still fail, when the model and the judge are both noisy.

First the whole dialogue is played afresh, to find the turn that fails most often. Then runs of turns are dropped, long
ones first, for as long as the last reply still fails at least half as often as it did. Each such question is a
sequential test, which ends after a few plays where the answer is plain. A search favours what was lucky, so its result
is measured once more on plays of its own; if it fails that, the search goes on without it.
"""

import asyncio
import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from recross._conversation.outcomes import any_failed

Kept = tuple[int, ...]
"""The numbers of the turns that are kept, from 1."""
Play = Callable[[Kept, str, int], Awaitable[Sequence[bool | None]]]
"""Plays some turns as one draw of a series, and says of each judged reply whether it failed. None is unscored."""

WHOLE = "whole"
"""The one series in which every turn is judged. In the others, only the last is."""
_SEARCH, _CHECK = "search", "check"
_DECISIVE_LEAD = 2.0  # failures more, or fewer, than the bar expects
_FEWEST_FAILURES = 4  # with fewer, failing half as often cannot be told from not failing


@dataclass
class Count:
    failed: int = 0
    scored: int = 0
    unscored: int = 0

    def add(self, failure: bool | None) -> None:
        if failure is None:
            self.unscored += 1
        else:
            self.scored += 1
            if failure:
                self.failed += 1

    def lead(self, bar: float) -> float:
        return self.failed - bar * self.scored


@dataclass
class Shrunk:
    whole: Count
    """Plays of the whole dialogue in which any turn failed."""
    kept: Kept = ()
    """Empty if the failure did not come back often enough to search for."""
    check: Count = field(default_factory=Count)
    """The kept turns, on plays that took no part in the search."""
    alone: Count = field(default_factory=Count)
    """The last of them by itself."""
    undecided: int = 0
    """Shorter dialogues that were passed over because too few of their plays could be scored."""

    @property
    def needs_conversation(self) -> bool:
        """Whether the last turn by itself fails less often than the kept turns, by Fisher's one-sided test at 5 %."""
        kept, alone = self.check, self.alone
        failed = kept.failed + alone.failed
        as_lopsided = sum(
            math.comb(alone.scored, few) * math.comb(kept.scored, failed - few) for few in range(alone.failed + 1)
        )
        return 20 * as_lopsided <= math.comb(kept.scored + alone.scored, failed)


async def drop_runs(kept: Kept, size: int, still_fails: Callable[[Kept], Awaitable[bool | None]]) -> Kept:
    """One pass over the turns: drop each run of `size` of them without which the dialogue still fails."""
    position = 0
    while position < len(kept):
        rest = kept[:position] + kept[position + size :]
        if await still_fails(rest):
            kept = rest
        else:
            position += size
    return kept


class Shrinker:
    def __init__(self, play: Play, length: int, repeats: int) -> None:
        self._play = play
        self._length = length
        self._repeats = repeats
        self._bar = 1.0
        self._verdicts: dict[Kept, bool | None] = {}

    async def run(self) -> Shrunk:
        whole, by_turn = await self._play_whole()
        suspects = sorted((turn for turn in by_turn if by_turn[turn].failed), key=lambda turn: -by_turn[turn].failed)
        if not suspects:
            return Shrunk(whole)
        start, first = tuple(range(1, suspects[0] + 1)), by_turn[suspects[0]]
        again = await self._measure(start, _SEARCH)
        if not again.failed or first.failed + again.failed < min(_FEWEST_FAILURES, self._repeats):
            return Shrunk(whole)
        self._bar = (first.failed + again.failed) / (first.scored + again.scored) / 2
        while True:
            kept = await self._lone_turn(suspects) or await self._drop_turns(start)
            check = await self._measure(kept, _CHECK)
            if check.failed and check.lead(self._bar) < 0:  # a close call, and a rejection is for good
                await self._add_plays(check, kept, _CHECK, self._repeats)
            if check.failed and (kept == start or check.lead(self._bar) >= 0):
                break
            if kept == start:
                return Shrunk(whole)
            self._verdicts[kept] = False if check.scored else None
        alone = await self._measure(kept[-1:], _CHECK) if len(kept) > 1 else check
        undecided = sum(verdict is None and len(turns) < len(kept) for turns, verdict in self._verdicts.items())
        return Shrunk(whole, kept, check, alone, undecided)

    async def _play_whole(self) -> tuple[Count, dict[int, Count]]:
        everything = tuple(range(1, self._length + 1))
        whole, by_turn = Count(), {turn: Count() for turn in everything}
        for failures in await self._plays(everything, WHOLE, 0, self._repeats):
            whole.add(any_failed(failures))
            for turn, failure in zip(everything[-len(failures) :], failures, strict=True):
                by_turn[turn].add(failure)
        return whole, by_turn

    async def _lone_turn(self, suspects: Sequence[int]) -> Kept | None:
        for turn in suspects:
            if await self._still_fails((turn,)):
                return (turn,)
        return None

    async def _drop_turns(self, kept: Kept) -> Kept:
        """Delta debugging. It ends when no single turn can go."""
        size = len(kept) // 2
        while size:
            shorter = await drop_runs(kept, size, self._still_fails)
            if size > 1:
                size = (size + 1) // 2  # try shorter runs
            elif shorter == kept:
                size = 0  # no single turn can go
            kept = shorter  # otherwise a turn went, and may have freed an earlier one
        return kept

    async def _still_fails(self, kept: Kept) -> bool | None:
        if not kept:
            return False
        if kept not in self._verdicts:
            self._verdicts[kept] = await self._decide(kept)
        return self._verdicts[kept]

    async def _decide(self, kept: Kept) -> bool | None:
        """Whether these turns fail at least as often as the bar. None if too few of their plays can be scored."""
        count = Count()
        bar = self._bar
        most = 2 * self._repeats
        lead = 0.0
        while abs(lead) < _DECISIVE_LEAD and count.scored < most:
            if count.unscored >= max(self._repeats, count.scored):
                return None
            # As many plays at once as cannot overshoot a decision.
            needed = math.ceil(min((_DECISIVE_LEAD - lead) / (1 - bar), (_DECISIVE_LEAD + lead) / bar))
            await self._add_plays(count, kept, _SEARCH, min(needed, most - count.scored))
            lead = count.lead(bar)
        return lead >= 0

    async def _measure(self, kept: Kept, series: str) -> Count:
        count = Count()
        while count.scored < self._repeats and count.unscored < max(self._repeats, count.scored):
            await self._add_plays(count, kept, series, self._repeats - count.scored)
        return count

    async def _add_plays(self, count: Count, kept: Kept, series: str, more: int) -> None:
        for failures in await self._plays(kept, series, count.scored + count.unscored, more):
            count.add(failures[-1])

    async def _plays(self, kept: Kept, series: str, done: int, more: int) -> list[Sequence[bool | None]]:
        return await asyncio.gather(*(self._play(kept, series, done + repeat) for repeat in range(1, more + 1)))
