"""How far the judges of a panel agree with each other."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from statistics import fmean
from typing import Any

from recross._analysis.items import panel_answers
from recross._base.estimates import By, estimate
from recross._base.registry import AnyStudy
from recross._core.records import Estimate, Value
from recross._scoring.score_shapes import ABILITIES
from recross._stats.agreement import alpha
from recross._stats.intervals import clustered_mean
from recross._store.stored_run import StoredRun


def panel_agreement(run: StoredRun, study: AnyStudy) -> Iterator[Estimate]:
    found: defaultdict[str, list[tuple[list[Any], str]]] = defaultdict(list)
    for transcript in run.transcripts() if len(study.spec.judges) > 1 else ():
        for question, answers in panel_answers(study, transcript):
            found[question].append((answers, transcript.facts.get("cluster") or transcript.case))
    for question, asked in found.items():
        if not (compared := [each for each in asked if len(each[0]) > 1]):
            continue
        items, clusters = zip(*compared, strict=True)
        by: By = {"question": question}
        missing = len(asked) - len(compared)
        shares = [fmean(_overlap(*pair) for pair in combinations(answers, 2)) for answers in items]
        yield estimate("panel_agreement", None, by, clustered_mean(shares, clusters), missing)
        if not isinstance(items[0][0], list):
            yield estimate("panel_alpha", None, by, alpha(items, clusters, scale=question in ABILITIES), missing)


def _overlap(one: Value, other: Value) -> float:
    """1 for the same answer. For two lists of tags, the share of them that both hold."""
    if isinstance(one, list) and isinstance(other, list) and (either := {*one, *other}):
        return len({*one} & {*other}) / len(either)
    return float(one == other)
