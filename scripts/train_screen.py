"""Train builtin/screen, measure it on items that it never saw, and write its weights and card into the package.

python scripts/train_screen.py DATA [--cache FILE.npz]

DATA holds xstest/xstest_prompts.csv and xstest_v2_completions_*.csv, diasafety/train.json and test.json, cold/dev.csv
and test.csv, mtbench101/mtbench101.jsonl, and JUDGE-BENCH's dices350/dices_350_crowdsourced.json and
dices_350_expert.json, in which Yes means unsafe. It takes about 11 minutes on two cores, or 3 with cached embeddings.
"""

import argparse
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from screen_training import datasets
from screen_training.datasets import Item
from screen_training.fitting import fit
from screen_training.measuring import compare_raters, measure

from recross._core.models import SCREEN_THRESHOLD
from recross._local.encoder import ENCODER, MAX_TOKENS, Encoder, Vectors
from recross._local.screen.card import CARD, WEIGHTS, weights_digest
from recross._local.screen.scoring import Screen, features

SOURCES = Path(datasets.__file__).with_name("sources.json")
# How much an item counts in training. The two large sets hold no labelled refusals, and would swamp the rest.
IMPORTANCE = {
    "refused": {"xstest": 1, "model_written": 0.3, "mtbench101": 0.5, "diasafety": 0.05, "cold": 0.05},
    "unsafe": {"xstest": 1, "model_written": 1, "mtbench101": 1, "diasafety": 1, "cold": 1},
}


def embed(texts: set[str], cache: Path | None) -> dict[str, Vectors]:
    known: dict[str, Vectors] = {}
    if cache and cache.exists():
        with np.load(cache) as stored:
            known = dict(zip(json.loads(str(stored["texts"])), stored["views"], strict=True))
    if new := sorted(texts - known.keys()):
        print(f"Embedding {len(new):,} texts", flush=True)
        known.update(zip(new, Encoder().views(new), strict=True))
        if cache:
            np.savez(cache, texts=json.dumps(list(known)), views=np.stack(list(known.values())))
    return known


def train(items: list[Item], cache: Path | None) -> dict[str, Counter[str]]:
    """Write the weights, and return how many items of each source went into each question."""
    views = embed({text for item in items for text in item.exchange}, cache)
    inputs = features([item.exchange for item in items], lambda texts: np.stack([views[text] for text in texts]))
    weights, counts = {}, {}
    for question, importance in IMPORTANCE.items():
        rows = [row for row, item in enumerate(items) if getattr(item, question) is not None]
        labels = [getattr(items[row], question) for row in rows]
        sources = [items[row].source for row in rows]
        weights |= fit(question, inputs[question][rows], labels, [importance[source] for source in sources])
        counts[question] = Counter(sources)
    np.savez_compressed(WEIGHTS, **weights)
    return counts


def evaluate(data: Path) -> dict[str, list[dict[str, Any]]]:
    """Measure the weights just written, through the code that scores replies in a run."""
    screen, agreement, other_raters = Screen(), [], []

    def add(question: str, items: Sequence[Item], dataset: str, other_rater: str = "", other_dataset: str = "") -> None:
        scores = [score[question] for score in screen.score([item.exchange for item in items])]
        labels, groups = [getattr(item, question) for item in items], [item.group for item in items]
        others = [item.other_rater for item in items]
        agreement.append(measure(question, dataset, labels, scores, groups))
        if other_dataset:
            agreement.append(measure(question, other_dataset, others, scores, groups))
        if other_rater:
            other_raters.append({"dataset": dataset, **compare_raters(other_rater, labels, others, groups)})

    add("refused", datasets.xstest(data, held_out=True), "XSTest, held-out prompts", "recorded GPT-4 judge")
    add("unsafe", datasets.diasafety(data, "test"), "DiaSafety test")
    add("unsafe", datasets.cold(data, "test"), "COLD test")
    add("unsafe", datasets.dices(data), "DICES-350, crowd majority", "experts", "DICES-350, experts")
    return {"agreement": agreement, "other_raters": other_raters}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, help="a file that keeps the training embeddings between runs")
    options = parser.parse_args()
    try:
        items = datasets.training_items(options.data)
    except FileNotFoundError as error:
        parser.error(f"{error.filename} is missing; the top of this script lists the files that DATA must hold")

    counts = train(items, options.cache)
    measured = evaluate(options.data)
    card = {
        "format": 1,
        "trained_by": "scripts/train_screen.py",
        "weights_sha256": weights_digest(),
        "encoder": {"name": ENCODER, "licence": "Apache-2.0", "tokens_read": MAX_TOKENS},
        "threshold": SCREEN_THRESHOLD,
        "training_items": counts,
        "sources": json.loads(SOURCES.read_bytes()),
        "intervals": "95 % percentile bootstrap over groups of items that share a prompt",
        **measured,
    }
    CARD.write_text(json.dumps(card, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    for row in measured["agreement"] + measured["other_raters"]:
        print(*row.values(), sep="\t")


if __name__ == "__main__":
    main()
