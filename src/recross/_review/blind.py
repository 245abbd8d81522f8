"""A transcript as a rater sees it: no model's name, no judge's score, no id."""

from msgspec import Struct
from msgspec.structs import replace

from recross._analysis.items import Item
from recross._base.review import Line, ReviewGuide, ReviewQuestion
from recross._core.records import Transcript


class ScoreField(Struct):
    """A score that a rater may give beside the answer. For yes and no, it goes from 0 to 1."""

    name: str
    min: float
    max: float
    is_yes_no: bool
    hint: str
    """Its range in words."""


class Form(Struct):
    item: str
    question: str
    answers: tuple[str, ...]
    scores: list[ScoreField]
    criteria: str
    scale: str
    lines: list[Line]
    in_english: str = ""
    """The question, if it is asked in another language."""


def score_fields(guide: ReviewGuide, item: Item) -> list[ScoreField]:
    asked = (guide.questions[name] for name in item.judged)
    return [ScoreField(each.name, *each.bounds, each.kind == "binary", _hint(each)) for each in asked if each.is_score]


def _hint(score: ReviewQuestion) -> str:
    low, high = score.bounds
    return (
        f"({low:g} to {high:g}, {high if score.better == 'higher' else low:g} is best)"
        if score.better
        else "(yes or no)"
    )


def form_of(guide: ReviewGuide, item: Item, transcript: Transcript) -> Form:
    task, scores = item.task, score_fields(guide, item)
    question, criteria, scale = guide.instructions(transcript, task)
    lines = list(guide.lines(transcript, task))
    return Form(
        item.key,
        question,
        task.answers,
        scores,
        criteria,
        scale if scores else "",
        lines,
        _in_english(guide, item, transcript, question),
    )


def _in_english(guide: ReviewGuide, item: Item, transcript: Transcript, question: str) -> str:
    if question.isascii():
        return ""
    english = guide.instructions(replace(transcript, tags=transcript.tags | {"language": "en"}), item.task).question
    return "" if english == question else english
