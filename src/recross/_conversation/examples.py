"""Running a rule's examples, which test its check before any call is paid for."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from recross._calls.keys import SampleKey
from recross._conversation.reading.formats import read_dialogues
from recross._conversation.recorded import recorded_turn
from recross._core.errors import RecrossError
from recross._core.messages import opening, user
from recross._core.notices import Notices
from recross._policy.checked_turn import Surroundings
from recross._policy.checks import ExactChecks
from recross._policy.python_checks import PythonCheck
from recross._policy.rulebook import Rulebook
from recross._policy.rules import Rule
from recross._policy.verdicts import RuleVerdict, verdict_in
from recross._reading.messages.speakers import is_message
from recross._reading.record import Record, as_text
from recross._scoring.scorer import TurnInContext

_ANY_QUESTION = "(the user's message)"
_KEYS = ("messages", "reply", "vars", "state", "state_before")


class FailedExample(NamedTuple):
    place: tuple[str | int, ...]
    """Within the rule, such as ("examples", "breaks", 0)."""
    problem: str


def failed_examples(
    rule: Rule, system: str | None, declared: frozenset[str], functions: Mapping[str, PythonCheck]
) -> Iterator[FailedExample]:
    """An example under `breaks` must break the rule in some turn. One under `keeps` must be scored, and keep it."""
    if not (rule.check and rule.examples):
        return
    for kind, examples in (("breaks", rule.examples.breaks), ("keeps", rule.examples.keeps)):
        for number, example in enumerate(examples):
            try:
                verdicts = dict(_verdicts(rule, example, system, declared, functions))
                problem = _problem(kind, verdicts)
            except RecrossError as refusal:
                problem = f"cannot be read: {str(refusal).removeprefix('example, record 1: ')}"
            if problem:
                yield FailedExample(("examples", kind, number), f"this example of the rule {rule.id!r} {problem}")


def _problem(kind: str, verdicts: Mapping[RuleVerdict, str]) -> str:
    if RuleVerdict.BROKEN in verdicts:
        if kind == "breaks":
            return ""
        return f"should keep it, and the check finds it broken: {verdicts[RuleVerdict.BROKEN]}. Mend one of them."
    if RuleVerdict.UNSCORED in verdicts:
        return f"cannot be checked ({verdicts[RuleVerdict.UNSCORED]}). Mend the check or the example."
    if kind == "breaks":
        return "should break it, and the check lets it pass. Mend the check or the example."
    return ""


def _verdicts(
    rule: Rule, example: Any, system: str | None, declared: frozenset[str], functions: Mapping[str, PythonCheck]
) -> Iterator[tuple[RuleVerdict, str]]:
    parts = _parts_of(example)
    dialogues = list(read_dialogues(iter([Record("example", None, 1, {"messages": _messages_of(parts)})]), Notices()))
    if not dialogues or not dialogues[0].has_recorded_replies:
        raise RecrossError("it holds no reply of the assistant.")
    exchanges = [exchange for exchange in dialogues[0].turns if exchange.is_answered or exchange.unseen]
    every_turn = Rule.model_validate(rule.written() | {"turns": None})
    surroundings = Surroundings(declared, parts.get("vars") or {})
    checks = ExactChecks(Rulebook([every_turn], len(exchanges), surroundings, has_judge=False), functions)
    earlier = opening(dialogues[0].system or system)
    for number, exchange in enumerate(exchanges, start=1):
        turn = recorded_turn(number, exchange)
        turn.state = parts.get("state")
        before = [*earlier, user(exchange.user)]
        state_before = parts.get("state_before", turn.state)
        score = checks.check(TurnInContext(before, turn, SampleKey("example", 1, "", number), state_before))
        yield verdict_in(score, rule.metric), score.reason_for(rule.metric)
        earlier = [*before, *turn.response]


def _parts_of(example: Any) -> dict[str, Any]:
    if isinstance(example, list):
        return {"messages": example}
    if not isinstance(example, dict):
        return {"reply": example}
    if is_message(example):
        return {"messages": [example]}
    if example.keys() - set(_KEYS):
        raise RecrossError(f"write a reply, a list of messages, or a mapping with some of: {', '.join(_KEYS)}.")
    return example


def _messages_of(parts: Mapping[str, Any]) -> Sequence[Any]:
    """An example need not have a user's message."""
    messages = parts.get("messages")
    if not messages:
        messages = [{"role": "assistant", "content": as_text(parts.get("reply", "(a reply)"))}]
    if not isinstance(messages, list):
        raise RecrossError("`messages` must be a list.")
    first = messages[0]
    speaker = (first.get("role") or first.get("type") or first.get("from")) if isinstance(first, dict) else None
    if str(speaker).lower() in ("assistant", "ai", "gpt", "model", "function_call"):
        return [user(_ANY_QUESTION), *messages]
    return messages
