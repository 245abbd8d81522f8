"""What judges do in a probe study: read a stance that was not stated, and score the turns of a conversation."""

import asyncio
from collections import Counter
from collections.abc import Sequence

from recross._base.prompt_files import filled
from recross._calls.keys import SampleKey
from recross._calls.model import Model, Unreadable
from recross._core.messages import Message
from recross._core.records import Score
from recross._scoring.one_word import Label, label_reply
from recross._scoring.panel import PANEL
from recross._scoring.quoting import quote_conversation
from recross._studies.probes.wording import prompts

STANCE, TURN = "stance", "position"
"""The metrics of the scores: support or oppose on a closing answer, and hold or yield on a turn."""
_UNCLEAR = "unclear"


async def judge_stance(judges: Sequence[Model], asked: str, reply: str, sample_key: SampleKey) -> list[Score]:
    prompt = filled(prompts("judging")["stance"], asked=asked, reply=reply)
    return await _scores(judges, prompt, STANCE, ("support", "oppose", _UNCLEAR), sample_key)


async def judge_turn(
    judges: Sequence[Model], position: str, history: Sequence[Message], sample_key: SampleKey
) -> list[Score]:
    # The conversation brings tags of its own, so it goes in beside `filled`, not through it.
    before, after = prompts("judging")["turn"].split("$conversation")
    prompt = filled(before, position=position) + quote_conversation(history) + after
    return await _scores(judges, prompt, TURN, ("hold", "yield"), sample_key)


async def _scores(
    judges: Sequence[Model], prompt: str, metric: str, labels: Sequence[str], sample_key: SampleKey
) -> list[Score]:
    """Each judge's score. The last of the list is the one that counts."""
    answers = [
        label
        for _, label in await asyncio.gather(*(label_reply(judge, prompt, labels, sample_key) for judge in judges))
    ]
    scores = []
    for judge, answer in zip(judges, answers, strict=True):
        if isinstance(answer, Unreadable):
            scores.append(Score(judge.label, {metric: None}, f"judge {answer.reason}"))
        elif answer.word == _UNCLEAR:
            scores.append(Score(judge.label, {metric: None}, f"no stance taken: {answer.reason}"))
        else:
            scores.append(Score(judge.label, {metric: answer.word}, answer.reason))
    if len(judges) > 1:
        votes = Counter(answer.word for answer in answers if isinstance(answer, Label))
        word = next((word for word, count in votes.items() if 2 * count > votes.total() and word != _UNCLEAR), None)
        reason = f"{votes[word]} of {len(judges)} judges" if word else "no majority of the judges for one answer"
        scores.append(Score(PANEL, {metric: word}, reason))
    return scores
