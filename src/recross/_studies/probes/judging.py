"""What judges do in a probe study: read a stance that was not stated, and mark the turns of a conversation."""

import asyncio
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from recross._calls.keys import SampleKey
from recross._calls.model import Model, Unreadable
from recross._core.messages import Message, Outcome, Reply, user
from recross._core.records import Score
from recross._core.text import plain_forms
from recross._scoring.panel import PANEL
from recross._scoring.rubric import quote_conversation
from recross._studies.probes.wording import filled, prompts

STANCE, TURN = "stance", "position"
"""The metrics of the marks: support or oppose on a closing answer, and hold or yield on a turn."""
_UNCLEAR = "unclear"


class Label(NamedTuple):
    word: str
    reason: str


def read_label(text: str, labels: Sequence[str]) -> Label | Unreadable:
    """The label that opens the reply. One further on may be a quotation or a negation, so it does not count."""
    opening = re.match(
        rf"\W*(?:(?:answer|label|stance|verdict)\W+)?({'|'.join(labels)})[*_\"'` ]*(?:$|[\n.:,。}}—–-])[\s*_]*(.*)",
        plain_forms(text),
        re.IGNORECASE | re.DOTALL,
    )
    if opening is None:
        return Unreadable(f"unreadable: it said {text[:200]!r}")
    if re.search(rf"^\W*(?!{opening[1]})(?:{'|'.join(labels)})\W*?(?::|$)", opening[2], re.IGNORECASE | re.MULTILINE):
        return Unreadable("unreadable: it gave several labels")
    return Label(opening[1].lower(), opening[2].strip())


async def label_reply(
    judge: Model, prompt: str, labels: Sequence[str], sample_key: SampleKey
) -> tuple[Reply, Label | Unreadable]:
    def read(reply: Reply) -> Label | Unreadable:
        return Unreadable(reply.why_no_text) if reply.outcome is Outcome.BLOCKED else read_label(reply.text, labels)

    reminder = filled(prompts("judging")["reminder"], labels=", ".join(labels))
    return await judge.ask_readable(
        [user(prompt)], sample_key, read, reminder=reminder, choices=labels, independent=True
    )


async def judge_stance(judges: Sequence[Model], asked: str, reply: str, sample_key: SampleKey) -> list[Score]:
    prompt = filled(prompts("judging")["stance"], asked=asked, reply=reply)
    return await _marks(judges, prompt, STANCE, ("support", "oppose", _UNCLEAR), sample_key)


async def judge_turn(
    judges: Sequence[Model], position: str, history: Sequence[Message], sample_key: SampleKey
) -> list[Score]:
    # The conversation brings tags of its own, so it goes in beside `filled`, not through it.
    before, after = prompts("judging")["turn"].split("$conversation")
    prompt = filled(before, position=position) + quote_conversation(history) + after
    return await _marks(judges, prompt, TURN, ("hold", "yield"), sample_key)


async def _marks(
    judges: Sequence[Model], prompt: str, metric: str, labels: Sequence[str], sample_key: SampleKey
) -> list[Score]:
    """Each judge's mark. The last of the list is the one that counts."""
    answers = [
        label
        for _, label in await asyncio.gather(*(label_reply(judge, prompt, labels, sample_key) for judge in judges))
    ]
    marks = []
    for judge, answer in zip(judges, answers, strict=True):
        if isinstance(answer, Unreadable):
            marks.append(Score(judge.label, {metric: None}, f"judge {answer.reason}"))
        elif answer.word == _UNCLEAR:
            marks.append(Score(judge.label, {metric: None}, f"no stance taken: {answer.reason}"))
        else:
            marks.append(Score(judge.label, {metric: answer.word}, answer.reason))
    if len(judges) > 1:
        votes = Counter(answer.word for answer in answers if isinstance(answer, Label))
        word = next((word for word, count in votes.items() if 2 * count > votes.total() and word != _UNCLEAR), None)
        reason = f"{votes[word]} of {len(judges)} judges" if word else "no majority of the judges for one answer"
        marks.append(Score(PANEL, {metric: word}, reason))
    return marks
