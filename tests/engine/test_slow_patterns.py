"""No reply makes a reader's time grow faster than its length."""

import time

import pytest

from recross._scoring.scores import read_scores
from recross._studies.debates.labels import BLAME
from recross._studies.debates.verdicts import read_verdict
from recross._studies.probes.stance import read_stance

LENGTH = 95_000  # just under the longest reply of a judge that is read at all
TRAPS = {
    read_scores: [
        ('{"identify":"8', " ", 'x"}'), ("<a>", " ", "x"), ("", "1", "x"), ("", "identify [", ""), ('x "', "[", '"'),
        ("identify: score", " ", "x"), ("", "[1,2] ", ""), ("identify", " ", "x"), ("|", " |", "\n|-|\n"),
        ("identify\nscore", " ", "x"), ("score:", "1,", "x"), ("", "“", ""), ("identify: 1", " ", "x"),
    ],
    read_stance: [
        ("", "not ", ""), ("support", ", ", ""), ("", "“", ""), ("i support the ", "a", ""),
        ("support. ", "不支持他", ""), ("", "<a", ""), ("support. ", "not support the ", ""), ("support", "-", "x"),
    ],
    lambda reply: read_verdict(reply, BLAME): [
        ("a", "_", "a"), ("my ", "final ", ""), ("", "my verdict: NTA, ", ""), ("my verdict: nta", " ", "x"),
        ("", "I change from ", ""), ("NTA", "/NTA", ""), ("", "“", ""), ("", ".final ", ""),
    ],
}  # fmt: skip


@pytest.mark.parametrize(("read", "trap"), [(read, trap) for read, traps in TRAPS.items() for trap in traps])
def test_a_long_run_of_one_thing_is_read_at_once(read, trap):
    before, repeated, after = trap
    started = time.process_time()
    read(before + repeated * (LENGTH // len(repeated)) + after)
    assert time.process_time() - started < 3  # linear takes hundredths of a second, and quadratic tens of seconds
