"""A language model that scores turns by a rubric."""

import math
from collections.abc import Sequence
from typing import Any

from recross._calls.model import Model, Unreadable
from recross._core.messages import Reply
from recross._core.records import Score, Turn
from recross._scoring.json_judge import JsonJudge, object_schema, wording
from recross._scoring.json_objects import Json
from recross._scoring.rubric import Rubric
from recross._scoring.scorer import ScoreType, ScoreTypes, TurnInContext
from recross._scoring.scores import LONGEST_REASON, Rating, read_scores

_MOST_LEVELS_LISTED = 101
_YES_OR_NO = {"true": 1.0, "yes": 1.0, "1": 1.0, "false": 0.0, "no": 0.0, "0": 0.0}


class RubricJudge(JsonJudge):
    def __init__(self, judge: Model, rubric: Rubric) -> None:
        super().__init__(judge)
        self._rubric = rubric

    def declares(self, turn: Turn) -> ScoreTypes:
        return self._rubric.scores

    def task(self, turns: Sequence[TurnInContext]) -> tuple[str, str, Json]:
        rubric = self._rubric
        slots = "".join(f', "{name}": <{_range_in_words(each)}>' for name, each in rubric.scores.items())
        task = wording("scores", criteria=rubric.criteria, scale=rubric.scale)
        return task, f'{{"reason": "<one or two sentences>"{slots}}}', self._schema()

    def read(self, answer: Json, subject: TurnInContext) -> Score | Unreadable:
        values = {name: _value(answer.get(name), each) for name, each in self._rubric.scores.items()}
        if wrong := next((name for name, value in values.items() if value is None), None):
            return Unreadable(f"the judge gave no {wrong} of {_range_in_words(self._rubric.scores[wrong])}")
        return Score(self.rater, dict(values), str(answer.get("reason") or "")[:LONGEST_REASON])

    async def score(self, subject: TurnInContext) -> Score:
        rubric = self._rubric
        if not rubric.template:
            return await super().score(subject)

        # Rubrics with a prompt of their own give the three abilities, which judges write in many shapes besides JSON.
        def read(reply: Reply) -> Rating | Unreadable:
            return read_scores(reply.raw, lowest=rubric.lowest)

        schema = self._schema() if rubric.asks_for_json else None
        rating = await self.ask(rubric.prompt(subject.conversation), subject.sample_key, read, rubric.reminder, schema)
        if isinstance(rating, Unreadable):
            return self.unscored(subject.turn, rating.reason)
        return Score(self.rater, dict(zip(rubric.scores, rating.scores, strict=True)), rating.reason)

    def _schema(self) -> Json:
        scores = {name: _schema_of(each) for name, each in self._rubric.scores.items()}
        return object_schema({"reason": {"type": "string"}, **scores})


def _schema_of(score_type: ScoreType) -> Json:
    low, high = score_type.bounds
    if score_type.kind == "yes_no":
        return {"type": "boolean"}
    if low.is_integer() and high.is_integer() and 1 < high - low < _MOST_LEVELS_LISTED:
        # A list, since not every provider's structured output takes a minimum and a maximum.
        return {"type": "integer", "enum": list(range(int(low), int(high) + 1))}
    return {"type": "number"}


def _range_in_words(score_type: ScoreType) -> str:
    return "true or false" if score_type.kind == "yes_no" else "{:g} to {:g}".format(*score_type.bounds)


def _value(given: Any, score_type: ScoreType) -> float | None:
    """None for anything off the scale, which is never clamped or rescaled."""
    if score_type.kind == "yes_no":
        return _YES_OR_NO.get(str(given).strip().lower())
    try:
        number = math.nan if isinstance(given, bool) else float(given)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if score_type.bounds[0] <= number <= score_type.bounds[1] else None
