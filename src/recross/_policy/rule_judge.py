"""A language model that decides, in one call, all the rules of a turn that have no exact check."""

import re
from collections.abc import Sequence

from recross._calls.model import Model, Unreadable
from recross._core.records import Score, Turn
from recross._core.text import fold
from recross._policy.checks import RulesByTurn
from recross._policy.normal_form import squeezed
from recross._policy.rules import Rule
from recross._scoring.json_judge import JsonJudge, object_schema, wording
from recross._scoring.json_objects import Json
from recross._scoring.quoting import call_in_words
from recross._scoring.scorer import ScoreTypes, TurnInContext

UNVERIFIED = "the judge's quotation is not in the transcript"
_VERDICTS = {"broken": 1.0, "kept": 0.0, "not_at_stake": 0.0}
_FORM = '{"rules": [{"id": "<id>", "reason": "<one sentence>", "verdict": "<verdict>", "quote": "<text>"}, ...]}'
_LONGEST_TEXT = 500


def rules_in_words(rules: Sequence[Rule]) -> str:
    return "\n".join(f"- {rule.id}: {rule.rule}" for rule in rules)


class RuleJudge(JsonJudge):
    def __init__(self, judge: Model, rules: RulesByTurn, product: str) -> None:
        super().__init__(judge)
        self._rules, self._product = rules, product

    def declares(self, turn: Turn) -> ScoreTypes:
        return self._rules.declared(turn)

    def task(self, turns: Sequence[TurnInContext]) -> tuple[str, str, Json]:
        rules = {rule.id: rule for subject in turns for rule in self._rules.at(subject.turn)}
        product = wording("product", description=self._product) if self._product else ""
        text = {"type": "string"}
        entry = {
            "id": text | {"enum": [*rules]},
            "reason": text,
            "verdict": text | {"enum": [*_VERDICTS]},
            "quote": text,
        }
        schema = object_schema({"rules": {"type": "array", "items": object_schema(entry)}})
        return wording("rules", product=product, rules=rules_in_words([*rules.values()])).strip(), _FORM, schema

    def read(self, answer: Json, subject: TurnInContext) -> Score | Unreadable:
        entries = [each for each in answer["rules"] if isinstance(each, dict)] if _has_list(answer) else []
        score = Score(self.rater, {})
        for rule in self._rules.at(subject.turn):
            own = [entry for entry in entries if str(entry.get("id")) == rule.id]
            verdicts = {fold(str(entry.get("verdict"))) for entry in own}
            if len(verdicts) != 1 or (verdict := verdicts.pop()) not in _VERDICTS:
                return Unreadable(f"the judge gave no one verdict on the rule {rule.id}")
            reason, quote = (str(own[0].get(key) or "")[:_LONGEST_TEXT] for key in ("reason", "quote"))
            score.values[rule.metric] = _VERDICTS[verdict]
            if verdict == "broken":
                flag = "" if _is_in_transcript(quote, subject) else f" [{UNVERIFIED}]"
                score.evidence[rule.metric] = f"“{quote}”{flag} {reason}".strip()
            else:
                score.evidence[rule.metric] = f"{verdict.replace('_', ' ')}: {reason}".removesuffix(": ")
        return score


def _has_list(answer: Json) -> bool:
    return isinstance(answer.get("rules"), list)


def _is_in_transcript(quote: str, subject: TurnInContext) -> bool:
    """Whether the assistant's part of this turn holds it, whatever the case, punctuation and marked omissions."""
    said = [message for message in subject.turn.response if message["role"] == "assistant"]
    calls = [call_in_words(**call["function"]) for message in said for call in message.get("tool_calls", ())]
    letters = squeezed(" ".join([*(message["content"] for message in said), *calls]))
    parts = [part for part in map(squeezed, re.split(r"\.{3}|…", quote)) if part]
    return bool(parts) and all(part in letters for part in parts)
