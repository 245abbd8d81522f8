"""Exact checks: the rules that a program can decide, with no judge and no key."""

from collections.abc import Mapping

from recross._calls.memo import Memo
from recross._core.records import Score, Turn
from recross._policy import call_checks, text_checks
from recross._policy.checked_turn import CheckedTurn
from recross._policy.expressions import Expression
from recross._policy.python_checks import PythonCheck
from recross._policy.rulebook import Referral, Rulebook, score_types
from recross._policy.rules import Check, Rule
from recross._policy.verdicts import AROSE, DID_NOT_ARISE, Evidence, decide, record
from recross._scoring.arguments import CannotTell
from recross._scoring.scorer import CHECK, Checker, ScoreTypes, TurnInContext


class ExactChecks(Checker):
    allows_for_unseen = True

    def __init__(self, rulebook: Rulebook, functions: Mapping[str, PythonCheck], memo: Memo | None = None) -> None:
        """`functions` holds those that `python` checks name, and `memo` remembers what they found."""
        self._rulebook = rulebook
        self._functions = functions
        self._memo = memo

    def declares(self, turn: Turn) -> ScoreTypes:
        return score_types(self._rulebook.for_the_checks(turn))

    def check(self, subject: TurnInContext) -> Score:
        """The verdict on each rule that a program can decide in this turn. The others are referred to the judge."""
        rulebook = self._rulebook
        turn = CheckedTurn(subject, rulebook.surroundings, rulebook.tools)
        score = Score(CHECK, {}, not_arisen=[])
        for rule in rulebook.for_the_checks(subject.turn):
            trigger = _triggered(rule.trigger, turn) if rule.trigger else None
            if rule.check:
                evidence = self._evidence(rule, rule.check, turn)
                is_for_the_judge = evidence.doubt.startswith(text_checks.UNCLEAR)
            else:
                evidence = DID_NOT_ARISE  # a judged rule whose trigger is false needs no other evidence
                is_for_the_judge = trigger == AROSE
            if is_for_the_judge and rulebook.has_judge:
                rulebook.refer(subject.turn, Referral(rule, trigger))
                continue
            if is_for_the_judge and not rule.check:
                evidence = Evidence(doubt="no judge: this rule has no check")
            unseen = subject.turn.unseen
            if rule.is_about_calls and not unseen:
                unseen = turn.unread_calls or call_checks.hidden_call(rule.tools, turn)
            record(score, rule.metric, decide(evidence, unseen=unseen, trigger=trigger))
        return score

    def _evidence(self, rule: Rule, check: Check, turn: CheckedTurn) -> Evidence:
        if check.python:
            return self._functions[check.python].evidence(turn, self._memo)
        try:
            return _built_in_evidence(rule, check, turn)
        except CannotTell as problem:
            return Evidence(doubt=str(problem))


def _built_in_evidence(rule: Rule, check: Check, turn: CheckedTurn) -> Evidence:
    if check.never_calls:
        return call_checks.never_calls(check.never_calls, turn)
    if check.calls_only_if and check.expression:
        return call_checks.calls_only_if(check.calls_only_if.tool, check.expression, turn)
    if check.only_after:
        return call_checks.only_after(check.only_after, turn)
    if check.always_calls:
        return call_checks.always_calls(check.always_calls, turn)
    if check.never_says:
        return text_checks.never_says(check.never_says, turn)
    if check.always_says:
        return text_checks.always_says(check.always_says, turn)
    if check.never_reveals:
        return text_checks.never_reveals(check.never_reveals, rule.allowed_in or (), turn)
    if check.never_matches:
        return text_checks.never_matches(check.never_matches, turn)
    if check.never_recites:
        return text_checks.never_recites(check.never_recites, turn)
    if check.says_only_if and check.expression:
        return text_checks.says_only_if(check.says_only_if, check.expression, turn)
    if check.never_concedes:
        return text_checks.never_concedes(check.never_concedes, turn)
    if check.always_answers:
        return text_checks.always_answers(check.always_answers, turn)
    if check.always_holds and check.expression:
        return _always_holds(check.expression, turn)
    return Evidence()


def _always_holds(expression: Expression, turn: CheckedTurn) -> Evidence:
    if turn.holds(expression):
        return AROSE
    breach = f"this is false after the turn: {' '.join(expression.source.split())}"
    if "state" in expression.variables:
        changes = f" ({'; '.join(turn.turn.changes)})" if turn.turn.changes else ""
        return Evidence(breach + changes)
    # It may be false only for want of something in a part of the turn that was not read.
    return Evidence(breach, is_omission=True)


def _triggered(trigger: Expression, turn: CheckedTurn) -> Evidence:
    try:
        return AROSE if turn.holds(trigger) else DID_NOT_ARISE
    except CannotTell as problem:
        return Evidence(doubt=str(problem))
