"""How far the judges of a panel agree with each other."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from statistics import fmean
from typing import Any

from recross._base.estimates import By, estimate
from recross._base.study import AnyStudy
from recross._core.records import Estimate, Summary, Value
from recross._stats.agreement import alpha
from recross._stats.intervals import NOTHING, clustered_mean
from recross._store.stored_run import StoredRun


def panel_agreement(run: StoredRun, study: AnyStudy) -> Summary:
    """With a warning for each judge that often gave no answer, since the others then agree only among themselves."""
    summary, judges = Summary([]), [judge.label for judge in study.spec.judges]
    found: defaultdict[str, list[tuple[list[Any], str]]] = defaultdict(list)
    silences: Counter[str] = Counter()
    panels = 0
    for transcript in run.transcripts() if len(judges) > 1 else ():
        for question, answers in study.review.panel_answers(transcript):
            found[question].append((answers, study.case_facts(transcript).cluster))
        for turn in transcript.turns:
            scores = [score for score in turn.scores if score.rater in judges]
            silent = [score.rater for score in scores if None in score.values.values()]
            if len(silent) < len(scores):
                panels += 1
                silences.update(silent)
    summary.warnings += [
        f"The judge {judge} gave no answer on {count:,} of {panels:,} turns that the panel scored. "
        "There the panel, and its agreement, rest on the other judges alone."
        for judge, count in silences.items()
    ]
    for question, asked in found.items():
        summary.estimates += _agreement(study, question, asked)
    return summary


def _agreement(study: AnyStudy, question: str, asked: list[tuple[list[Any], str]]) -> Iterator[Estimate]:
    by: By = {"question": question}
    size = len(study.spec.judges)
    compared = [each for each in asked if len(each[0]) > 1]
    missing = len(asked) - len(compared)
    if not compared:
        yield estimate("panel_agreement", None, by, NOTHING, missing, note="no two judges answered")
        return
    items, clusters = zip(*compared, strict=True)
    short = sum(len(answers) < size for answers in items)
    note = f"fewer than the {size} judges answered in {short:,} of {len(items):,}" if short else None
    shares = [fmean(_overlap(*pair) for pair in combinations(answers, 2)) for answers in items]
    yield estimate("panel_agreement", None, by, clustered_mean(shares, clusters), missing, note=note)
    if not isinstance(items[0][0], list):
        is_scale = question in study.review.questions and study.review.questions[question].kind == "scale"
        yield estimate("panel_alpha", None, by, alpha(items, clusters, scale=is_scale), missing, note=note)


def _overlap(one: Value, other: Value) -> float:
    """1 for the same answer. For two lists of tags, the share of them that both hold."""
    if isinstance(one, list) and isinstance(other, list) and (either := {*one, *other}):
        return len({*one} & {*other}) / len(either)
    return float(one == other)
