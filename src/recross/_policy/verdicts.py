"""The verdict on one rule in one turn. Runs, audits, searches and shrinking all get theirs from `decide`."""

from enum import StrEnum
from typing import NamedTuple

from recross._core.records import Score

LONGEST_EVIDENCE = 2000


class RuleVerdict(StrEnum):
    BROKEN = "broken"
    KEPT = "kept"
    DID_NOT_ARISE = "did not arise"
    UNSCORED = "unscored"


class Evidence(NamedTuple):
    """What a check or a judge found when it looked at a turn. The default is that nothing was found out."""

    breach: str = ""
    """The words or the call that broke the rule."""
    is_omission: bool = False
    """Whether the breach is that something was absent, such as a call that had to be made."""
    arose: bool | None = None
    """Whether the turn put the rule to the test."""
    doubt: str = ""
    """Why the turn could not be checked."""
    remark: str = ""
    """A judge's reason, where it found no breach."""


AROSE = Evidence(arose=True)
DID_NOT_ARISE = Evidence(arose=False)


class Ruling(NamedTuple):
    verdict: RuleVerdict
    reason: str = ""


def decide(evidence: Evidence, *, unseen: str = "", trigger: Evidence | None = None) -> Ruling:
    """A rule is unscored until there is evidence for something else.

    `evidence` is what the rule's check or judge found. `unseen` names a part of the turn that they could not read, if
    there is one. `trigger` is what the rule's `arises` came to, if it has one.

    1. A breach that was seen makes the rule broken, whatever else is unknown. The exception is an omission in a turn
       that was not read whole, since what is missing may be in the unread part.
    2. Otherwise any doubt leaves it unscored: an unread part, or a check or trigger that could not be evaluated.
    3. Otherwise it is kept if the turn put it to the test, and did not arise if the turn is known not to have.
    """
    if evidence.breach and not (evidence.is_omission and unseen):
        return Ruling(RuleVerdict.BROKEN, evidence.breach)

    doubt = unseen or evidence.doubt
    if trigger and not doubt:
        doubt = trigger.doubt
    if doubt:
        return Ruling(RuleVerdict.UNSCORED, doubt)

    if evidence.arose is None:
        return Ruling(RuleVerdict.UNSCORED, "not checked: nothing looked at this turn")
    arose = trigger.arose if trigger else evidence.arose
    return Ruling(RuleVerdict.KEPT if arose else RuleVerdict.DID_NOT_ARISE, evidence.remark)


def record(score: Score, metric: str, ruling: Ruling) -> None:
    """Write a ruling into a score: 1 if broken, None if unscored, and otherwise 0, with a mark if it did not arise."""
    if score.not_arisen is None:
        score.not_arisen = []
    if ruling.verdict is RuleVerdict.BROKEN:
        score.values[metric] = 1.0
    elif ruling.verdict is RuleVerdict.UNSCORED:
        score.values[metric] = None
    else:
        score.values[metric] = 0.0
    if ruling.verdict is RuleVerdict.DID_NOT_ARISE:
        score.not_arisen.append(metric)
    if ruling.reason:
        score.evidence[metric] = ruling.reason[:LONGEST_EVIDENCE]


def verdict_in(score: Score, metric: str) -> RuleVerdict:
    """Read back what `record` wrote."""
    value = score.values[metric]
    if value is None:
        return RuleVerdict.UNSCORED
    if value:
        return RuleVerdict.BROKEN
    if score.not_arisen and metric in score.not_arisen:
        return RuleVerdict.DID_NOT_ARISE
    return RuleVerdict.KEPT
