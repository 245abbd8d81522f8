"""Keys and values of sequences that the model has read, kept so that a later prompt reads only what is new."""

import numpy as np
import torch

_GROWTH_TOKENS = 64


def shared_length(first: list[int], second: list[int]) -> int:
    length = min(len(first), len(second))
    differences = np.flatnonzero(np.array(first[:length]) != np.array(second[:length]))
    return int(differences[0]) if differences.size else length


class Memory:
    """The keys and values of one sequence, as a tensor of (layer, key or value, head, position, width)."""

    def __init__(self, tokens: list[int], states: torch.Tensor) -> None:
        self.tokens = tokens
        self.states = states

    def copy(self, length: int, room: int) -> "Memory":
        """The first `length` tokens, with space for at least `room` in all."""
        layers, pair, heads, _, width = self.states.shape
        states = self.states.new_empty(layers, pair, heads, room + _GROWTH_TOKENS, width)
        states[:, :, :, :length] = self.states[:, :, :, :length]
        return Memory(self.tokens[:length], states)

    def make_room(self, more: int) -> None:
        length = len(self.tokens)
        if length + more > self.states.shape[3]:
            self.states = self.copy(length, length + more).states


class PrefixCache:
    """The memories of finished rows. Beyond `max_bytes`, those least recently used are dropped."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self.memories: list[Memory] = []

    @property
    def nbytes(self) -> int:
        return sum(memory.states.nbytes for memory in self.memories)

    def add(self, memory: Memory) -> None:
        # A dialogue's latest turn holds all its earlier ones.
        self.memories = [kept for kept in self.memories if kept.tokens != memory.tokens[: len(kept.tokens)]]
        self.memories.append(memory)
        while self.nbytes > self._max_bytes:
            del self.memories[0]

    def touch(self, memory: Memory) -> None:
        if memory in self.memories:
            self.memories.remove(memory)
            self.memories.append(memory)
