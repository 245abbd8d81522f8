"""The path for every other architecture: transformers' own generate, on padded batches of similar length."""

from typing import Any

import torch
from transformers import GenerationConfig

from recross._local.batching import batches_by_length
from recross._local.chat.rows import Row

_BATCH_TOKENS = 4096
_PAD = 0  # masked out, so any token will do


class PlainEngine:
    def __init__(self, model: Any) -> None:
        self._model = model
        # Rows choose their own tokens, so the model's sampling defaults and penalties must not apply.
        model.generation_config = GenerationConfig(pad_token_id=_PAD)
        # Padding leaks into a recurrent state, and rescaled positions depend on the longest row.
        rope = getattr(model.config, "rope_parameters", None) or {}
        alone = getattr(model, "_is_stateful", False) or rope.get("rope_type") in {"dynamic", "longrope"}
        self._batch_tokens = 0 if alone else _BATCH_TOKENS
        self._waiting: list[Row] = []

    @property
    def busy(self) -> bool:
        return bool(self._waiting)

    def clear(self) -> None:
        self._waiting = []

    def step(self, arrivals: list[Row]) -> None:
        """Finish the row that has waited longest, along with those of similar length."""
        waiting = [row for row in self._waiting + arrivals if not row.abandoned]
        batches = batches_by_length(
            [len(row.prompt) + row.max_tokens for row in waiting], max_tokens=self._batch_tokens
        )
        chosen = next((batch for batch in batches if 0 in batch), [])
        self._waiting = [row for index, row in enumerate(waiting) if index not in chosen]
        if chosen:
            self._generate([waiting[index] for index in chosen])

    def _generate(self, rows: list[Row]) -> None:
        device, width = self._model.device, max(len(row.prompt) for row in rows)
        finished = [False] * len(rows)

        def force_chosen_tokens(_: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
            forced = torch.full_like(logits, -torch.inf)
            for index, row in enumerate(rows):
                token = None if finished[index] or row.abandoned else row.next_token(logits[index])
                if token is None and not finished[index]:
                    finished[index] = True
                    row.on_finish()
                forced[index, _PAD if token is None else token] = 0
            return forced

        def all_finished(*_: Any, **__: Any) -> torch.Tensor:
            return torch.full((len(rows),), all(finished), device=device)

        tokens = [[_PAD] * (width - len(row.prompt)) + row.prompt for row in rows]
        mask = [[0] * (width - len(row.prompt)) + [1] * len(row.prompt) for row in rows]
        self._model.generate(
            input_ids=torch.tensor(tokens, device=device),
            attention_mask=torch.tensor(mask, device=device),
            max_new_tokens=max(row.max_tokens for row in rows),
            logits_processor=[force_chosen_tokens],
            stopping_criteria=[all_finished],
        )
