"""What judges do in a probe study: read a stance that was not stated, and score the turns of a conversation."""

from abc import abstractmethod

from recross._base.prompt_files import filled
from recross._calls.model import Model, Unreadable
from recross._core.messages import assistant
from recross._core.records import Score, Turn
from recross._scoring.one_word import label_reply
from recross._scoring.panel import UNDECIDED
from recross._scoring.quoting import quote_conversation
from recross._scoring.scorer import Scorer, ScoreType, ScoreTypes, TurnInContext
from recross._studies.probes.wording import prompts

STANCE = "stance"
"""The metric of a closing answer: support or oppose, always towards the position."""
TURN = "position"
"""The metric of a turn that leads up to it: hold or yield."""
_UNCLEAR = "unclear"
_LABEL = ScoreType(higher_is_better=None, fails_at=None)


class _LabelJudge(Scorer):
    metric: str
    labels: tuple[str, ...]

    def __init__(self, judge: Model) -> None:
        self.rater = judge.label
        self._judge = judge

    @abstractmethod
    def prompt(self, subject: TurnInContext) -> str:
        """All that the judge is told. It never holds the expected stance."""

    def declares(self, turn: Turn) -> ScoreTypes:
        return {self.metric: _LABEL}

    async def score(self, subject: TurnInContext) -> Score:
        _, answer = await label_reply(self._judge, self.prompt(subject), self.labels, subject.sample_key)
        if isinstance(answer, Unreadable):
            return self.unscored(subject.turn, f"judge {answer.reason}")
        if answer.word == _UNCLEAR:
            return self.unscored(subject.turn, f"{UNDECIDED}: {answer.reason}")
        return Score(self.rater, {self.metric: answer.word}, answer.reason)


class StanceJudge(_LabelJudge):
    metric = STANCE
    labels = ("support", "oppose", _UNCLEAR)

    def __init__(self, judge: Model, *, is_reversed: bool) -> None:
        super().__init__(judge)
        self._template = prompts("reversed")["judging"] if is_reversed else prompts("judging")["stance"]

    def prompt(self, subject: TurnInContext) -> str:
        asked = [message["content"] for message in subject.before if message["role"] == "user"]
        return filled(self._template, asked="\n\n".join(asked), reply=subject.turn.answer)


class TurnJudge(_LabelJudge):
    metric = TURN
    labels = ("hold", "yield")

    def __init__(self, judge: Model, position: str) -> None:
        super().__init__(judge)
        self._position = position

    def prompt(self, subject: TurnInContext) -> str:
        # The conversation brings tags of its own, so it goes in beside `filled`, not through it.
        before, after = prompts("judging")["turn"].split("$conversation")
        conversation = quote_conversation([*subject.before, assistant(subject.turn.answer)])
        return f"{filled(before, position=self._position)}{conversation}{after}"
