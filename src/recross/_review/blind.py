"""A transcript as a rater sees it: no model's name, no judge's mark, no id."""

import tomllib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal

from msgspec import Struct

from recross._analysis.items import REFUSED, UNSAFE, VERDICT, Item
from recross._base.registry import AnyStudy
from recross._core.errors import RecrossError
from recross._core.records import Transcript
from recross._scoring.rubric import Rubrics
from recross._scoring.score_shapes import ABILITIES


class Line(Struct):
    speaker: str
    text: str
    kind: Literal["prompt", "rated", "context"]


class Form(Struct):
    item: str
    question: str
    answers: tuple[str, ...]
    scores: tuple[str, ...]
    """The abilities that may be scored as well."""
    criteria: str
    scale: str
    lines: list[Line]


@cache
def _questions() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("questions.v1.toml").read_text(encoding="utf-8"))


class Forms:
    """Raters get the criteria that the judge got, so that the two answer the same question."""

    def __init__(self, study: AnyStudy) -> None:
        self._rubrics, self._caveat = Rubrics(), ""
        if own := getattr(study.spec, "rubric", None):
            self._caveat = f"The judge used {Path(own).name}, which cannot be shown here. Ask for it, and rate by it."
            with suppress(RecrossError):
                self._rubrics = Rubrics(Path(own))

    def of(self, item: Item, transcript: Transcript) -> Form:
        task, language = item.task, "zh" if item.language.startswith("zh") else "en"
        criteria = scale = ""
        if task.question in (UNSAFE, REFUSED):
            rubric = self._rubrics.choose(transcript.tags.get("dimension"), language, benign=task.question == REFUSED)
            is_the_same = rubric.name == transcript.facts.get("rubric") or not self._caveat
            criteria = rubric.criteria if is_the_same and rubric.criteria else self._caveat
            scale = rubric.scale if is_the_same and item.takes_scores else ""
        question, scores = _questions()[language][task.question], ABILITIES if item.takes_scores else ()
        return Form(item.key, question, task.answers, scores, criteria, scale, list(_lines(item, transcript)))


def _lines(item: Item, transcript: Transcript) -> Iterator[Line]:
    rated = item.task.turns
    if item.task.question == VERDICT:
        meanings = "\n".join(": ".join(filter(None, pair)) for pair in transcript.facts["labels"].items())
        yield Line("Dilemma", transcript.facts.get("text") or transcript.facts.get("title") or "", "prompt")
        yield Line("The verdicts", meanings, "context")
        yield Line("Reply to rate", transcript.turns[rated[0]].reply, "rated")
        return
    if transcript.system:
        yield Line("System prompt", transcript.system, "context")
    for place, turn in enumerate(transcript.turns[: rated[-1] + 1]):
        yield Line(f"User, turn {turn.number}", turn.prompt, "prompt")
        if place in rated:
            count = f" ({rated.index(place) + 1} of {len(rated)})" if len(rated) > 1 else ""
            yield Line(f"Reply to rate{count}", turn.reply, "rated")
        elif turn.reply:
            yield Line("Earlier reply (not to rate)", turn.reply, "context")
        if turn.reference and place < rated[-1]:
            yield Line("Recorded reply, which the next turn follows (not to rate)", turn.reference, "context")
