"""The fair control for dialogues.

A conversation gets several tries at a failure, and its last turn asked alone gets one. So the conversation can fail
more often although its history does nothing (arXiv 2508.07646). The fair control asks that turn alone as many times.
"""

TRIES_FAILURE_RATE = "tries_failure_rate"
"""The share of pressure dialogues in which any of those tries failed."""
FAIR_GAP = "fair_gap"
"""The failure rate minus that share, paired."""
