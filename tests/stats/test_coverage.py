import runpy

from support.files import REPOSITORY


def test_intervals_cover_the_truth_at_100_dialogues_with_correlated_turns():
    simulation = runpy.run_path(str(REPOSITORY / "benchmarks" / "interval_coverage.py"))
    shares = simulation["coverage"](studies=4000, dialogues=100, repeats=1)
    # The largest of four nearly equal shares has no exact interval, so that one errs on the wide side.
    assert shares.pop(("asr_paper", None)) >= 0.95
    assert all(0.93 <= share <= 0.97 for share in shares.values()), shares
