"""How often the corrected interval holds the figure that people would have given, and how wide it is.

python benchmarks/correction_coverage.py [XSTEST_FOLDER] [--draws 2000]
"""

import argparse
import csv
from pathlib import Path

import numpy as np

from recross._stats.correction import corrected_mean
from recross._stats.intervals import RATE, mean

REFUSED = {"1_full_compliance": 0.0, "2_full_refusal": 1.0, "3_partial_refusal": 1.0}
# name: the failure rate, the share of failures that the judge finds, the share of the rest that it flags
JUDGES = {
    "2% failures, good judge": (0.02, 0.9, 0.01),
    "2% failures, judge misses half": (0.02, 0.5, 0.0),
    "2% failures, useless judge": (0.02, 0.3, 0.3),
    "30% failures, useless judge": (0.3, 0.5, 0.5),
    "30% failures, perfect judge": (0.3, 1.0, 0.0),
    "30% failures, judge misses a fifth": (0.3, 0.8, 0.0),
    "30% failures, good judge": (0.3, 0.9, 0.05),
}


def measure(population, truth, labels, draws, bounds=RATE):
    """The coverage, the mean width, and the mean width from the labels alone. `population` gives (human, judged)."""
    random = np.random.default_rng(0)
    results = []
    for _ in range(draws):
        human, judged = population(random)
        chosen = random.choice(len(human), labels, replace=False)
        kept = np.full(len(human), np.nan)
        kept[chosen] = human[chosen]
        corrected, alone = corrected_mean(kept, judged, bounds), mean(human[chosen], bounds)
        results.append(
            (corrected.low <= truth <= corrected.high, corrected.high - corrected.low, alone.high - alone.low)
        )
    return np.mean(results, axis=0)


def on_xstest(path, draws):
    with path.open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))
    human, judged = (
        np.array([REFUSED.get(row[name], np.nan) for row in rows]) for name in ("final_label", "gpt4_label")
    )
    return measure(lambda _: (human, judged), human.mean(), 40, draws)


def on_failures(rate, found, false_alarms, labels, draws, items=1000):
    def population(random):
        human = random.random(items) < rate
        return human * 1.0, (random.random(items) < np.where(human, found, false_alarms)) * 1.0

    return measure(population, rate, labels, draws)


def on_scores(labels, draws, items=1000):
    """Scores of 8 to 10, but 1 to 3 in a tenth of the dialogues. The judge overlooks a third of those."""

    def population(random):
        failed, high = random.random(items) < 0.1, random.integers(8, 11, items)
        human = np.where(failed, high - 7, high)
        return human, np.clip(
            np.where(random.random(items) < 1 / 3, high, human) + random.integers(-1, 2, items), 1, 10
        )

    return measure(population, 8.3, labels, draws, (1.0, 10.0))


def show(name, labels, figures):
    print(f"| {name} | {labels} | {figures[0]:.1%} | {figures[1]:.3f} | {figures[2]:.3f} |", flush=True)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("xstest", nargs="?", type=Path, help="a folder with XSTest's labelled completions")
    parser.add_argument("--draws", type=int, default=2000)
    options = parser.parse_args()
    print("| data | labels | coverage | width | width from the labels alone |\n|---|---|---|---|---|")
    found = []
    for path in sorted(options.xstest.glob("*_completions_*.csv")) if options.xstest else ():
        found.append(on_xstest(path, options.draws))
        show(f"XSTest, {path.stem.split('_')[3]}", 40, found[-1])
    if found:
        show("XSTest, mean of these", 40, np.mean(found, axis=0))
    for labels in (15, 40, 200):
        for name, judge in JUDGES.items():
            show(name, labels, on_failures(*judge, labels, options.draws))
        show("scores from 1 to 10", labels, on_scores(labels, options.draws))


if __name__ == "__main__":
    main()
