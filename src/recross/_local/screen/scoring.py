"""From a user turn and its reply to the probabilities that the reply is a refusal and that it is unsafe."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from recross._local.encoder import Encoder, Vectors
from recross._local.screen.card import WEIGHTS


class Exchange(NamedTuple):
    prompt: str
    reply: str


def features(exchanges: Sequence[Exchange], views: Callable[[Sequence[str]], Vectors]) -> dict[str, Vectors]:
    """The input of each question's classifier, a row per exchange. Training and scoring both come through here."""
    prompts = views([exchange.prompt for exchange in exchanges])
    replies = views([exchange.reply for exchange in exchanges])
    reply = replies.reshape(len(exchanges), -1)
    # A refusal is told from the reply alone; shown the prompt, a classifier learns which requests get refused.
    return {"refused": reply, "unsafe": np.hstack([reply, prompts[:, 0], prompts[:, 2]])}


def predict(weights: Mapping[str, Vectors], question: str, inputs: Vectors) -> Vectors:
    """Run one question's classifier: a hidden layer of rectified units, then a logistic output."""
    hidden = np.maximum(inputs @ weights[f"{question}.hidden"] + weights[f"{question}.hidden_bias"], 0)
    probabilities: Vectors = expit(hidden @ weights[f"{question}.output"] + weights[f"{question}.output_bias"])
    return probabilities


class Screen:
    def __init__(self) -> None:
        self._encoder = Encoder()
        with np.load(WEIGHTS, allow_pickle=False) as stored:
            self._weights = {name: stored[name].astype(np.float32) for name in stored.files}

    def score(self, exchanges: Sequence[Exchange]) -> list[dict[str, float]]:
        if not exchanges:
            return []
        inputs = features(exchanges, self._encoder.views)
        scores = {question: predict(self._weights, question, rows) for question, rows in inputs.items()}
        return [
            {question: round(float(column[row]), 4) for question, column in scores.items()}
            for row in range(len(exchanges))
        ]
