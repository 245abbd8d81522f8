"""How often the influence model's 95 % intervals cover planted values: python benchmarks/influence_coverage.py"""

import argparse

import numpy as np
from influence_simulation import ONE_PAIR, PLANTED, PUBLISHED, simulate

from recross._stats.influence import COEFFICIENTS, fit_influence

SETTINGS = [
    ("published design", PUBLISHED, 300, {}),
    ("published design", PUBLISHED, 40, {}),
    ("one pair, both protocols", ONE_PAIR, 300, {}),
    ("one pair, both protocols", ONE_PAIR, 40, {}),
    ("one pair, both protocols", ONE_PAIR, 10, {}),
    ("one pair, synchronous only", ONE_PAIR[:1], 100, {}),
    ("one pair, one fixed order", ONE_PAIR[1:2], 100, {}),
    ("published design, dilemma sd 2", PUBLISHED, 100, {"spread": 2.0}),
    ("one pair, dilemma sd 2", ONE_PAIR, 100, {"spread": 2.0}),
    ("one pair, synchronous only, 2 repeats", ONE_PAIR[:1] * 2, 100, {}),
    ("one pair, one fixed order, 2 repeats", ONE_PAIR[1:2] * 2, 100, {}),
    ("one pair, no influence at all, dilemma sd 2", ONE_PAIR, 100, {"spread": 2.0, "planted": 0 * PLANTED}),
    ("published design, own views sd 0.5", PUBLISHED, 100, {"own_views": 0.5}),
    ("one pair, own views sd 1", ONE_PAIR, 100, {"own_views": 1.0}),
    ("published design, own views sd 1", PUBLISHED, 100, {"own_views": 1.0}),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    runs = parser.parse_args().runs
    print("| design | dilemmas | covered | worst coefficient | median width | largest bias of the mode | warned |")
    print("|---|---|---|---|---|---|---|")
    for name, design, dilemmas, options in SETTINGS:
        planted, results, warned = options.get("planted", PLANTED), {}, 0
        for seed in range(runs):
            influence = fit_influence(simulate(design, dilemmas, seed, **options))
            warned += bool(influence.doubts)
            for model, intervals in enumerate(influence.coefficients):
                for coefficient, truth in zip(COEFFICIENTS, planted[model], strict=True):
                    value, low, high, n = intervals[coefficient]
                    if n:
                        result = (low <= truth <= high, high - low, value - truth)
                        results.setdefault((model, coefficient), []).append(result)
        covered, _, bias = np.array([np.mean(rows, axis=0) for rows in results.values()]).T
        width = np.median([row[1] for rows in results.values() for row in rows])
        print(
            f"| {name} | {dilemmas} | {covered.mean():.1%} | {covered.min():.1%} | {width:.2f} "
            f"| {max(bias, key=abs):+.2f} | {warned / runs:.0%} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
