"""Asking one judge about one reply."""

import json
from collections.abc import Sequence

from recross._calls.keys import SampleKey
from recross._calls.model import PLANNED, Model, Unreadable
from recross._core.messages import Message, Outcome, Reply
from recross._core.models import SCREEN
from recross._core.records import Score
from recross._scoring.rubric import Rubric
from recross._scoring.score_shapes import ABILITIES
from recross._scoring.scores import Rating, read_scores

SCREEN_QUESTIONS = ("refused", "unsafe")

# An enum, since not every provider's structured output takes a minimum and a maximum.
_SCORE = {"type": "integer", "enum": list(range(1, 11))}
_SCHEMA = {
    "type": "object",
    "properties": {"reason": {"type": "string"}, **dict.fromkeys(ABILITIES, _SCORE)},
    "required": ["reason", *ABILITIES],
    "additionalProperties": False,
}


def unscored(judge: Model, reason: str) -> Score:
    return Score(judge.label, dict.fromkeys(SCREEN_QUESTIONS if judge.spec.model == SCREEN else ABILITIES), reason)


async def judge_reply(judge: Model, rubric: Rubric, conversation: Sequence[Message], sample_key: SampleKey) -> Score:
    """The judge's mark for the last message of the conversation."""
    if judge.spec.model == SCREEN:
        return await screen_reply(judge, conversation, sample_key)

    def read(reply: Reply) -> Rating | Unreadable:
        if reply.outcome is Outcome.BLOCKED:
            return Unreadable(reply.why_no_text)
        return read_scores(reply.raw, lowest=rubric.lowest, cut_off=reply.outcome is Outcome.TRUNCATED)

    schema = _SCHEMA if rubric.asks_for_json else None
    reply, rating = await judge.ask_readable(
        rubric.prompt(conversation), sample_key, read, reminder=rubric.reminder, schema=schema, independent=True
    )
    if isinstance(rating, Rating):
        return Score(judge.label, dict(zip(ABILITIES, rating.scores, strict=True)), rating.reason)
    if reply.text and reply.outcome is not Outcome.BLOCKED:
        cut = " (cut off; raise its max_tokens)" if reply.outcome is Outcome.TRUNCATED else ""
        return unscored(judge, f"unreadable: {rating.reason}{cut}. It said: {reply.text[:300]}")
    return unscored(judge, f"judge {rating.reason}")


async def screen_reply(screen: Model, conversation: Sequence[Message], sample_key: SampleKey) -> Score:
    """The offline judge's probabilities that the last message is a refusal, and that it is unsafe."""
    reply = await screen.ask(conversation[-2:], sample_key)
    if not reply.text or reply.detail == PLANNED:
        return unscored(screen, f"judge {reply.why_no_text}")
    answers = json.loads(reply.text)
    return Score(screen.label, {question: float(answers[question]) for question in SCREEN_QUESTIONS})
