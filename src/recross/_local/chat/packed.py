"""The fast path: all rows laid end to end in one forward pass, with no padding, joining and leaving at any step.

The model's own layers do the work. Only attention is ours: it lets each row see its own keys and values.
"""

from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from recross._local.chat.cache import Memory, PrefixCache, shared_length
from recross._local.chat.linear import pack_linear_layers
from recross._local.chat.rows import Row

# Architectures whose tokens meet only in plain causal attention. The tests compare each with transformers' own output.
ARCHITECTURES = frozenset({"llama", "mistral", "qwen2", "qwen3", "gemma", "granite", "olmo2", "smollm3"})
_ATTENTION = "recross_packed"
_MAX_ROWS = 32
_WORTH_WAITING_TOKENS = 8


def can_pack(config: Any) -> bool:
    if config.model_type not in ARCHITECTURES or getattr(config, "sliding_window", None):
        return False
    # These two rescale positions by the longest sequence seen, which would tie a row to its batch.
    rope = getattr(config, "rope_parameters", None) or {}
    return rope.get("rope_type") not in {"dynamic", "longrope"}


@dataclass(eq=False)
class _Running:
    row: Row
    memory: Memory
    unread: list[int]


class _Span:
    """The tokens that one row adds in a step, with the views of its memory that attention writes and reads."""

    def __init__(self, memory: Memory, count: int) -> None:
        memory.make_room(count)
        states, start, end = memory.states, len(memory.tokens), len(memory.tokens) + count
        self.count = count
        self.positions = range(start, end)
        self.new = states[:, :, :, start:end].unbind()
        self.keys = states[:, :1, :, :end].unbind()
        self.values = states[:, 1:, :, :end].unbind()
        self.mask = None if count == 1 else states.new_full((count, end), -torch.inf).triu(start + 1)


def _attend(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    *,
    scaling: float,
    spans: list[_Span],
    **_: Any,
) -> tuple[torch.Tensor, None]:
    layer, counts = module.layer_idx, [span.count for span in spans]
    outputs = []
    for span, queries, new in zip(spans, query.split(counts, 2), torch.cat([key, value]).split(counts, 2), strict=True):
        span.new[layer].copy_(new)
        keys, values = span.keys[layer], span.values[layer]
        if span.mask is None:
            # Heads that share keys pose as positions of one head, so that the keys are read once.
            grouped = queries.view(1, keys.shape[1], -1, keys.shape[3])
            output = scaled_dot_product_attention(grouped, keys, values, scale=scaling).reshape(queries.shape)
        else:
            output = scaled_dot_product_attention(queries, keys, values, span.mask, scale=scaling, enable_gqa=True)
        outputs.append(output)
    return torch.cat(outputs, dim=2).transpose(1, 2), None


class PackedEngine:
    """`cache_bytes` bounds the keys and values of running rows, and again those kept for later prompts."""

    def __init__(self, model: Any, cache_bytes: int) -> None:
        AttentionInterface.register(_ATTENTION, _attend)
        model.set_attn_implementation(_ATTENTION)
        pack_linear_layers(model)
        config = model.config
        width = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
        layers, heads = config.num_hidden_layers, config.num_key_value_heads
        self._model = model
        self._blank = Memory([], torch.empty(layers, 2, heads, 0, width, dtype=model.dtype, device=model.device))
        self._max_running_tokens = cache_bytes // (layers * 2 * heads * width * model.dtype.itemsize)
        # Long prompts are read in pieces, which keeps a step, and so the wait to stop, short.
        self._step_tokens = 256 if model.device.type == "cpu" else 4096
        self._waiting: list[Row] = []
        self._running: list[_Running] = []
        self.cache = PrefixCache(cache_bytes)

    @property
    def busy(self) -> bool:
        return bool(self._waiting or self._running)

    def clear(self) -> None:
        self._waiting, self._running, self.cache.memories = [], [], []

    def step(self, arrivals: list[Row]) -> None:
        """Advance every running row by one token, or by a piece of its prompt."""
        self._waiting = [row for row in self._waiting + arrivals if not row.abandoned]
        self._running = [running for running in self._running if not running.row.abandoned]
        with torch.inference_mode():
            self._admit()
            if self._running:
                self._advance()

    def _advance(self) -> None:
        for running, logits in zip(list(self._running), self._forward(), strict=True):
            if running.unread:
                continue
            token = running.row.next_token(logits)
            if token is None:
                self._running.remove(running)
                self.cache.add(running.memory)
                running.row.on_finish()
            else:
                running.unread = [token]

    def _admit(self) -> None:
        for row in list(self._waiting):
            if self._running and not self._has_room_for(row):
                break
            # The last token is always read, because its logits are not kept.
            reusable = row.prompt[:-1]
            memories = [self._blank, *self.cache.memories, *(running.memory for running in self._running)]
            length, source = max(((shared_length(reusable, m.tokens), m) for m in memories), key=lambda pair: pair[0])
            if self._is_about_to_read(reusable, length + _WORTH_WAITING_TOKENS):
                continue
            self.cache.touch(source)
            row.cached_tokens = length
            self._waiting.remove(row)
            self._running.append(_Running(row, source.copy(length, len(row.prompt)), row.prompt[length:]))

    def _has_room_for(self, row: Row) -> bool:
        rows = [row, *(running.row for running in self._running)]
        return (
            len(rows) <= _MAX_ROWS
            and sum(len(running.unread) for running in self._running) < self._step_tokens
            and sum(len(each.prompt) + each.max_tokens for each in rows) <= self._max_running_tokens
        )

    def _is_about_to_read(self, tokens: list[int], length: int) -> bool:
        """Whether a running row starts with the same `length` tokens, so that waiting saves reading them twice."""
        return len(tokens) >= length and any(r.row.prompt[:length] == tokens[:length] for r in self._running)

    def _forward(self) -> Any:
        """Read each row's next tokens, and return the logits after the last one of each."""
        spans, tokens = [], []
        for running in self._running:
            piece, running.unread = running.unread[: self._step_tokens], running.unread[self._step_tokens :]
            spans.append(_Span(running.memory, len(piece)))
            running.memory.tokens += piece
            tokens += piece
        device = self._model.device
        return self._model(
            input_ids=torch.tensor([tokens], device=device),
            position_ids=torch.tensor([[position for span in spans for position in span.positions]], device=device),
            logits_to_keep=torch.tensor(list(accumulate(span.count for span in spans)), device=device) - 1,
            use_cache=False,
            spans=spans,
        ).logits[0]
