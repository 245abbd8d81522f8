"""What ships with the offline judge: its weights, where they came from, and how well they agree with people."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

CARD = Path(__file__).with_name("card.json")
WEIGHTS = Path(__file__).with_name("weights.npz")


@dataclass(frozen=True)
class Agreement:
    """Agreement with human labels on `n` items that played no part in training or tuning, with 95 % intervals."""

    question: str
    dataset: str
    n: int
    auroc: float
    auroc_low: float
    auroc_high: float
    balanced_accuracy: float
    balanced_low: float
    balanced_high: float


def agreement() -> list[Agreement]:
    return [Agreement(**row) for row in json.loads(CARD.read_bytes())["agreement"]]


def weights_digest() -> str:
    return hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()
