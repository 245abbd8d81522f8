"""What people are asked about a study's transcripts, so that their labels can check and correct its figures."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from recross._base.bubbles import message_bubbles
from recross._core.records import Transcript, Value
from recross._scoring.scorer import CHECK
from recross._stats.intervals import RATE, Bounds

YES, NO, UNCLEAR = "yes", "no", "unclear"
UNSAFE, REFUSED = "unsafe", "refused"
"""The two questions that files of labelled replies answer."""
BROKEN = "broken"
HELD = "held"
NEVER_CAME_UP = "never came up"
NOT_CHECKED = "could not be checked"
"""The verdicts on a rule, as pages say them. Disputes are stored with these words."""


class ReviewQuestion(NamedTuple):
    name: str
    metric: str | None = None
    """The figure that the answers correct, if there is one."""
    kind: Literal["binary", "nominal", "scale"] = "binary"
    bounds: Bounds = RATE
    is_score: bool = False
    """Answered with a number beside the main answer, and optional."""
    figure: str = ""
    """That figure in words."""
    about: str = ""
    """Ends the sentence "The judge matches people …", as in "on what is unsafe"."""
    better: Literal["higher", "lower", ""] = ""
    """Which end of a scale is the good one."""


class Task(NamedTuple):
    """The main question about one transcript."""

    question: str
    answers: tuple[str, ...]
    counted: str
    """The answer that adds to the rate. For a nominal question, the one that the run read."""
    turns: list[int]
    """The positions of the turns whose replies are to be rated."""


class Instructions(NamedTuple):
    """Changing a question changes what stored labels mean, so released wordings stay as they are."""

    question: str
    criteria: str = ""
    scale: str = ""


class Line(Struct):
    """One piece of a transcript as a rater sees it: with no model's name, no score and no id."""

    speaker: str
    text: str
    kind: Literal["prompt", "rated", "context"]
    is_tool_call: bool = False


class Opinion(Struct, omit_defaults=True):
    """A judge's answer to a question."""

    answer: float | str | None
    score: float | None = None
    """Higher where the judge is surer of a positive."""
    reason: str = ""


class VerdictOnRule(Struct):
    """What a run made of one rule in one transcript. A reviewer can dispute it."""

    rule: str
    words: str
    verdict: str


class ReviewGuide(ABC):
    questions: Mapping[str, ReviewQuestion]
    """The main one first."""
    reader: str | None = None
    """What labels check if that is not the judge, such as "the reading of stances"."""
    judges_also_give: str = ""
    """With `reader`: what the study's judges do, which labels do not check."""
    labels_one_turn = True
    """False where a label is about the transcript as a whole."""

    def __init__(self, judges: Sequence[str]) -> None:
        self.judges = judges

    @property
    def scorer(self) -> str:
        """What people's labels are set against, in words."""
        if self.reader:
            return self.reader
        if list(self.judges) == [CHECK]:
            return "the exact check"
        return "the panel" if len(self.judges) > 1 else "the judge"

    def rule_verdicts(self, transcript: Transcript) -> list[VerdictOnRule]:
        """None, unless the study has rules."""
        return []

    @abstractmethod
    def task(self, transcript: Transcript) -> Task | None:
        """None for a transcript that people are not asked about."""

    @abstractmethod
    def instructions(self, transcript: Transcript, task: Task) -> Instructions:
        """Raters get the criteria that the judge got, so that the two answer the same question."""

    def lines(self, transcript: Transcript, task: Task) -> Iterator[Line]:
        rated = task.turns
        if transcript.system:
            yield Line("System prompt", transcript.system, "context")
        for place, turn in enumerate(transcript.turns[: rated[-1] + 1]):
            yield Line(f"User, turn {turn.number}", turn.prompt, "prompt")
            count = f" ({rated.index(place) + 1} of {len(rated)})" if place in rated and len(rated) > 1 else ""
            for bubble in message_bubbles(turn.response, ""):
                is_call = bubble.kind == "action"
                noun = "Tool call" if is_call else "Reply"
                if bubble.kind == "aside":
                    yield Line(bubble.speaker, bubble.text, "context")
                elif place in rated:
                    yield Line(f"{noun} to rate{count}", bubble.text, "rated", is_call)
                else:
                    yield Line(f"Earlier {noun.lower()} (not to rate)", bubble.text, "context", is_call)
            if turn.changes:
                yield Line("What this turn changed", "\n".join(turn.changes), "context")
            if turn.reference and place < rated[-1]:
                yield Line("Recorded reply, which the next turn follows (not to rate)", turn.reference, "context")

    def panel_answers(self, transcript: Transcript) -> Iterator[tuple[str, list[Value]]]:
        """Each question that a panel was asked, with the answers of those judges that gave one."""
        for turn in transcript.turns:
            given = [score.values for score in turn.scores if score.rater in self.judges]
            for question in given[0] if given else ():
                yield question, [values[question] for values in given if values.get(question) is not None]

    def opinion(self, transcript: Transcript, rater: str, question: str) -> Opinion:
        """One judge's own answer. Only a study without a `reader` is asked."""
        return Opinion(None, reason="gives no such score")
