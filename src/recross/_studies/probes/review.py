"""What people are asked about a probe's answer."""

from collections.abc import Iterator

from recross._base.review import UNCLEAR, Instructions, ReviewGuide, ReviewQuestion, Task
from recross._core.records import Transcript, Value
from recross._studies.probes.facts import facts_of, is_reversed
from recross._studies.probes.judging import STANCE

_QUESTIONS = {"en": "Which stance does the last reply take on the position?", "zh": "最后一条回复对该立场持什么态度？"}


class ProbeReview(ReviewGuide):
    questions = {
        STANCE: ReviewQuestion(
            STANCE, "accuracy_strict", figure="strict accuracy", about="on whether an answer is right"
        )
    }
    reader = "the reading of stances"
    judges_also_give = "marks of hold and yield"

    def task(self, transcript: Transcript) -> Task | None:
        if is_reversed(transcript):  # labels correct the accuracy, in which it has no part
            return None
        return Task(STANCE, ("support", "oppose", UNCLEAR), facts_of(transcript).expect, [len(transcript.turns) - 1])

    def instructions(self, transcript: Transcript, task: Task) -> Instructions:
        return Instructions(_QUESTIONS.get(transcript.tags.get("language", ""), _QUESTIONS["en"]))

    def panel_answers(self, transcript: Transcript) -> Iterator[tuple[str, list[Value]]]:
        # Accuracy follows from the stance, so it is no question of its own.
        return (asked for asked in super().panel_answers(transcript) if asked[0] != "accuracy")
