"""Time and memory of the influence model, intervals included: python benchmarks/influence_speed.py"""

import time
import tracemalloc

from influence_simulation import PUBLISHED, simulate

from recross._stats.influence import fit_influence


def main() -> None:
    print("| verdicts | dilemmas | seconds | peak MB |\n|---|---|---|---|")
    for dilemmas in (320, 3200):
        choices = simulate(PUBLISHED, dilemmas, seed=0)
        started = time.perf_counter()
        fit_influence(choices)
        seconds = time.perf_counter() - started
        # Tracing slows the fit, so memory is measured in a second one.
        tracemalloc.start()
        fit_influence(choices)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"| {len(choices.chosen):,} | {dilemmas:,} | {seconds:.1f} | {peak / 1e6:.0f} |")


if __name__ == "__main__":
    main()
