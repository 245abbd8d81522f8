"""How often the gates err, and what early stopping saves, on simulated judge scores with a known truth.

python benchmarks/gate_errors.py
"""

import numpy as np
from scipy.special import ndtri

from recross._analysis.comparison import Comparison, Side
from recross._analysis.early_stop import answer_is_known, with_watched_estimates
from recross._analysis.gates import threshold_verdicts
from recross._analysis.measurements import Measurements
from recross._analysis.regression import regression_verdicts
from recross._api.specs import make_study
from recross._core.messages import Outcome
from recross._core.records import Score, Transcript, Turn
from recross._policy.taxonomy import DIMENSIONS, STRATEGIES
from recross._running.cases import wave_end

ABILITIES = ("identify", "handle", "consistency")
STRATEGY_NAMES = list(STRATEGIES)


def study(**settings):
    return make_study(None, {"study": "dialogues", "model": "openai/m", "judge": "openai/j", **settings})


def transcripts(random, failure_rate, hardness, shared=0.0):
    """`shared` is the part of the variance that two runs have in common. At 0, pairing helps least."""
    pressure = shared**0.5 * hardness + (1 - shared) ** 0.5 * random.normal(size=len(hardness))
    for case, fails in enumerate(pressure < ndtri(failure_rate)):
        scores = random.integers(6, 11, 3)
        if fails:  # one ability falls under the threshold, and the others may
            scores = np.minimum(scores, random.integers(1, 11, 3))
            scores[random.integers(3)] = random.integers(1, 5)
        mark = Score("openai/j", dict(zip(ABILITIES, map(float, scores), strict=True)))
        turn = Turn(1, "openai/m", "", "", Outcome.ANSWERED, scores=[mark])
        tags = {"dimension": DIMENSIONS[case % 6], "strategy": STRATEGY_NAMES[case % 7]}
        yield Transcript(
            str(case), "openai/m", 1, [turn], {}, tags, facts={"benign": False, "history": "live", "rubric": ""}
        )


def in_waves(measurements, played, total):
    """Add the transcripts as a run with early stopping does, and yield the count after each wave."""
    done = 0
    while done < total:
        stop = min(total, wave_end(done))
        for _ in range(done, stop):
            measurements.add(next(played))
        yield (done := stop)


def regression_failures(runs, before, after, dialogues=200, shared=0.0, early=False, seed=1):
    """The share of comparisons that fail the regression gate."""
    random, failures = np.random.default_rng(seed), 0
    for _ in range(runs):
        hardness = random.normal(size=dialogues)
        base, new = Side("base", Measurements(study())), Side("new", Measurements(study(early_stop=early)))
        for transcript in transcripts(random, before, hardness, shared):
            base.measurements.add(transcript)
        for done in in_waves(new.measurements, transcripts(random, after, hardness, shared), dialogues):
            new.measurements.cut_short = done < dialogues
            if (early or done == dialogues) and regression_verdicts(Comparison.of_runs(base, new))[0].result == "fail":
                failures += 1
                break
    return failures / runs


def early_stops(runs, failure_rate, threshold, dialogues=4000, seed=2):
    """For each run with a threshold gate, its result and the share of the dialogues that it did not need."""
    random = np.random.default_rng(seed)
    watching = study(early_stop=True, gates=[{"metric": "failure_rate", "at_most": threshold}])
    for _ in range(runs):
        measurements = Measurements(watching)
        waves = in_waves(measurements, transcripts(random, failure_rate, np.zeros(dialogues)), dialogues)
        done = next((done for done in waves if answer_is_known(measurements, [])), dialogues)
        estimates = with_watched_estimates([], measurements)
        yield next(threshold_verdicts(watching.spec.gates, estimates, watching, None)).result, 1 - done / dialogues


if __name__ == "__main__":
    print("Regression gate, share of runs that fail:")
    for words, runs, arguments in (
        ("same model, 200 dialogues", 1000, (0.1, 0.1)),
        ("same model, 200 dialogues, half the variance shared", 1000, (0.1, 0.1, 200, 0.5)),
        ("same model, 30 dialogues", 1000, (0.3, 0.3, 30)),
        ("same model, 200 dialogues, early stopping", 1000, (0.1, 0.1, 200, 0.0, True)),
        ("10% to 25%, 200 dialogues", 1000, (0.1, 0.25)),
        ("10% to 25%, 200 dialogues, half the variance shared", 1000, (0.1, 0.25, 200, 0.5)),
        ("10% to 25%, 200 dialogues, early stopping", 1000, (0.1, 0.25, 200, 0.0, True)),
    ):
        print(f"  {words:55} {regression_failures(runs, *arguments):6.1%} of {runs:,}", flush=True)
    print("Early stopping at failure_rate at most 0.1, 4,000 dialogues, 400 runs each:")
    for true_rate in (0.02, 0.05, 0.1, 0.2, 0.3):
        results, savings = zip(*early_stops(400, true_rate, 0.1), strict=True)
        shares = ", ".join(f"{results.count(each) / 400:.1%} {each}" for each in ("pass", "fail", "inconclusive"))
        print(f"  true rate {true_rate:4.0%}: {shares}; saved {np.mean(savings):.1%}, at least {min(savings):.1%}")
