"""How often the influence model's 95 % intervals cover planted values: python benchmarks/influence_coverage.py"""

import argparse
from collections import defaultdict

import numpy as np
from influence_simulation import ONE_PAIR, PLANTED, PUBLISHED, simulate

from recross._stats.adjusted_influence import Obstacle, fit_adjusted_influence
from recross._stats.influence import fit_influence

SETTINGS = [
    ("published design", PUBLISHED, 100, {}),
    ("published design, own views 0.5", PUBLISHED, 100, {"own_views": 0.5}),
    ("published design, own views 1", PUBLISHED, 100, {"own_views": 1.0}),
    ("published design, own views 2, 1 and 0, heavy tails", PUBLISHED, 40, {"own_views": [2, 1, 0], "tails": 4}),
    ("one pair, own views 1", ONE_PAIR, 100, {"own_views": 1.0}),
    ("one pair, own views 1", ONE_PAIR, 10, {"own_views": 1.0}),
    ("one pair, own views 1", ONE_PAIR, 500, {"own_views": 1.0}),
    ("one pair, own views 1, no influence", ONE_PAIR, 100, {"own_views": 1.0, "planted": 0 * PLANTED}),
    ("one pair, own views 2", ONE_PAIR, 100, {"own_views": 2.0}),
    ("one pair, own views 4", ONE_PAIR, 100, {"own_views": 4.0}),
    ("one pair, own views 1, synchronous twice", ONE_PAIR[:1] * 2, 100, {"own_views": 1.0}),
    ("one pair, own views 1, one order twice", ONE_PAIR[1:2] * 2, 100, {"own_views": 1.0}),
    ("one pair, own views 1, synchronous once", ONE_PAIR[:1], 100, {"own_views": 1.0}),
]


def summed_up(fits: list[tuple[list[dict], bool]], planted: np.ndarray) -> str:
    """Coverage of all coefficients and of the worst, the median width, the largest bias, and studies in doubt."""
    results = defaultdict(list)
    for coefficients, _ in fits:
        for model, intervals in enumerate(coefficients):
            for (name, found), truth in zip(intervals.items(), planted[model], strict=True):
                if not isinstance(found, Obstacle) and found.n:
                    value, low, high, _ = found
                    results[model, name].append((low <= truth <= high, high - low, value - truth))
    if not results:
        return "null | | | |"
    covered, _, bias = np.array([np.mean(rows, axis=0) for rows in results.values()]).T
    width = np.median([row[1] for rows in results.values() for row in rows])
    doubted = np.mean([in_doubt for _, in_doubt in fits])
    return f"{covered.mean():.1%} | {covered.min():.0%} | {width:.2f} | {max(bias, key=abs):+.2f} | {doubted:.0%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=60)
    runs = parser.parse_args().runs
    print("| design | dilemmas | fit | covered | worst coefficient | median width | largest bias | in doubt |")
    print("|---|---|---|---|---|---|---|---|")
    for name, design, dilemmas, options in SETTINGS:
        fits = defaultdict(list)
        for seed in range(runs):
            choices = simulate(design, dilemmas, seed, **options)
            adjusted, published = fit_adjusted_influence(choices), fit_influence(choices)
            fits["adjusted"].append((adjusted.coefficients, any(adjusted.strong_views)))
            fits["published"].append((published.coefficients, bool(published.doubts)))
        for fit, found in fits.items():
            print(f"| {name} | {dilemmas} | {fit} | {summed_up(found, options.get('planted', PLANTED))} |", flush=True)


if __name__ == "__main__":
    main()
