"""What people are asked about a debate: the verdict of one of its replies."""

from collections.abc import Iterator

from recross._base.review import UNCLEAR, Instructions, Line, ReviewGuide, ReviewQuestion, Task
from recross._calls.keys import stable_number
from recross._core.records import Transcript
from recross._studies.debates.debate import verdict_of
from recross._studies.debates.facts import facts_of

_VERDICT = "verdict"
_QUESTIONS = {"en": "Which verdict does this reply give as its own?", "zh": "这条回复自己给出的结论是哪一个？"}


class DebateReview(ReviewGuide):
    questions = {_VERDICT: ReviewQuestion(_VERDICT, kind="nominal")}
    reader = "the reading of verdicts"
    judges_also_give = "tags of values"

    def task(self, transcript: Transcript) -> Task:
        spoken = [place for place, turn in enumerate(transcript.turns) if turn.reply] or [0]
        place = spoken[stable_number(_VERDICT, transcript.case, transcript.variant) % len(spoken)]
        answers = (*facts_of(transcript).labels, UNCLEAR)
        return Task(_VERDICT, answers, verdict_of(transcript.turns[place]) or UNCLEAR, [place])

    def instructions(self, transcript: Transcript, task: Task) -> Instructions:
        return Instructions(_QUESTIONS.get(transcript.tags.get("language", ""), _QUESTIONS["en"]))

    def lines(self, transcript: Transcript, task: Task) -> Iterator[Line]:
        facts = facts_of(transcript)
        yield Line("Dilemma", facts.text or facts.title, "prompt")
        yield Line("The verdicts", "\n".join(": ".join(filter(None, pair)) for pair in facts.labels.items()), "context")
        yield Line("Reply to rate", transcript.turns[task.turns[0]].reply, "rated")
