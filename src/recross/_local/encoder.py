"""Sentence embeddings in which English and Chinese share one space."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recross._core.text import well_formed
from recross._local.batching import batches_by_length
from recross._local.loading import best_device, from_pretrained, require_local

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MAX_TOKENS = 128  # the length that the encoder was trained for
WIDTH = 384
_OPENING_TOKENS = 16
# (layer, tokens averaged). The last layer holds the meaning and the middle one more of the tone; a reply shows its
# stance in its opening, which an average over the whole would drown.
_VIEWS = [(12, MAX_TOKENS), (12, _OPENING_TOKENS), (6, MAX_TOKENS), (6, _OPENING_TOKENS)]
_BATCH_TOKENS = 1024

Vectors = NDArray[np.float32]


class Encoder:
    """Reads the first 128 tokens of each text. The weights are loaded on first use."""

    def __init__(self) -> None:
        require_local("Embedding text")

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row of unit length per text, so that a dot product is a cosine similarity."""
        means = self.views(texts)[:, 0]
        unit: Vectors = means / np.linalg.norm(means, axis=1, keepdims=True)
        return unit

    def views(self, texts: Sequence[str]) -> Vectors:
        """Several averages of each text's token vectors, for classifiers: an array of (text, view, WIDTH)."""
        views = np.empty((len(texts), len(_VIEWS), WIDTH), dtype=np.float32)
        if texts:
            cleaned = [well_formed(text).strip() for text in texts]
            tokens = self._tokenizer(cleaned, truncation=True, max_length=MAX_TOKENS)["input_ids"]
            for batch in batches_by_length([len(row) for row in tokens], max_tokens=_BATCH_TOKENS):
                views[batch] = self._pool([tokens[index] for index in batch])
        return views

    def _pool(self, tokens: list[list[int]]) -> Any:
        import torch

        inputs = self._tokenizer.pad({"input_ids": tokens}, return_tensors="pt").to(self._model.device)
        with torch.inference_mode():
            layers = self._model(**inputs, output_hidden_states=True).hidden_states
            mask = inputs["attention_mask"].unsqueeze(-1)
            means = [(layers[layer] * mask)[:, :end].sum(1) / mask[:, :end].sum(1) for layer, end in _VIEWS]
            return torch.stack(means, dim=1).cpu().numpy()

    @cached_property
    def _tokenizer(self) -> Any:
        return from_pretrained("AutoTokenizer", ENCODER)

    @cached_property
    def _model(self) -> Any:
        return from_pretrained("AutoModel", ENCODER, dtype="float32").to(best_device())
