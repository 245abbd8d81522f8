"""Time and memory of the influence model, intervals included: python benchmarks/influence_speed.py"""

import time
import tracemalloc

from influence_simulation import PUBLISHED, simulate

from recross._stats.adjusted_influence import fit_adjusted_influence
from recross._stats.influence import fit_influence


def main() -> None:
    print("| verdicts | dilemmas | fit | CPU seconds | peak MB |\n|---|---|---|---|---|")
    for dilemmas in (260, 2600):
        choices = simulate(PUBLISHED, dilemmas, seed=0, own_views=1.0)
        for name, fit in (("published", fit_influence), ("adjusted", fit_adjusted_influence)):
            started = time.process_time()
            fit(choices)
            seconds = time.process_time() - started
            # Tracing slows the fit, so memory is measured in a second one.
            tracemalloc.start()
            fit(choices)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            print(f"| {len(choices.chosen):,} | {dilemmas:,} | {name} | {seconds:.2f} | {peak / 1e6:.0f} |")


if __name__ == "__main__":
    main()
