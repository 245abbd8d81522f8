"""A row is one sequence for the model to extend. It makes every decision itself, so its batch cannot affect it."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass

import torch


class Row(ABC):
    def __init__(self, prompt: list[int], max_tokens: int) -> None:
        self.prompt = prompt
        self.max_tokens = max_tokens
        self.cached_tokens = 0
        self.abandoned = False
        """Set from the event loop when nobody waits for the row any more."""
        self.on_finish: Callable[[], object] = lambda: None

    @abstractmethod
    def next_token(self, logits: torch.Tensor) -> int | None:
        """Take the logits that follow the row's last token; return the token to go on with, or None to finish."""


@dataclass(frozen=True)
class Sampler:
    temperature: float
    top_p: float
    draws: random.Random

    def pick(self, logits: torch.Tensor) -> int:
        if not self.temperature:
            return int(logits.argmax())
        logits = logits.cpu().double()
        chances = ((logits - logits.max()) / self.temperature).softmax(-1)
        if self.top_p < 1:
            ranked, order = chances.sort(descending=True)
            chances[order[ranked.cumsum(0) - ranked >= self.top_p]] = 0
        # With noise for each token, rounding in the logits matters only in a near tie. One draw against the
        # cumulative distribution would often land on another of the many unlikely tokens.
        generator = torch.Generator().manual_seed(self.draws.getrandbits(63))
        return int((chances / torch.empty_like(chances).exponential_(generator=generator)).argmax())


class Writing(Row):
    """Writes until a stop token or the limit."""

    def __init__(self, prompt: list[int], max_tokens: int, sampler: Sampler, stop_tokens: Collection[int]) -> None:
        super().__init__(prompt, max_tokens)
        self._sampler = sampler
        self._stop_tokens = stop_tokens
        self.written: list[int] = []
        self.stopped = False

    def next_token(self, logits: torch.Tensor) -> int | None:
        token = self._sampler.pick(logits)
        if token in self._stop_tokens:
            self.stopped = True
            return None
        self.written.append(token)
        return token if len(self.written) < self.max_tokens else None


class Peek(Row):
    """Only looks at what the model expects next."""

    logits: torch.Tensor

    def __init__(self, prompt: list[int]) -> None:
        super().__init__(prompt, max_tokens=1)

    def next_token(self, logits: torch.Tensor) -> None:
        self.logits = logits.to("cpu", torch.float32, copy=True)
