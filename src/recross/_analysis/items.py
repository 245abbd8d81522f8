"""The transcripts that people can label, and what the run itself made of the same questions."""

import hashlib
from itertools import combinations

import msgspec

from recross._base.review import Task
from recross._base.study import AnyStudy
from recross._core.records import Transcript


class Item(msgspec.Struct, gc=False):
    """A transcript that people can label. It holds no text."""

    key: str
    number: int
    """For StoredRun.transcript."""
    case: str
    model: str | None
    repeat: int
    variant: dict[str, str]
    cluster: str
    language: str
    task: Task
    judged: dict[str, float | None]
    """The run's own value, by question."""
    is_readable: bool
    is_disputed: bool


def key_of(transcript: Transcript, task: Task) -> str:
    """Changes with every word that a rater reads, and with nothing that a judge says. Stored labels depend on it."""
    said = [(turn.prompt, turn.reply, turn.reference, *turn.messages) for turn in transcript.turns]
    place = (transcript.case, transcript.model, transcript.repeat, sorted(transcript.variant.items()))
    digest = hashlib.sha256(msgspec.json.encode((place, task.question, task.turns, transcript.system, said)))
    return f"r{digest.hexdigest()[:20]}"  # the letter stops a spreadsheet from taking it for a number


def item_of(study: AnyStudy, number: int, transcript: Transcript) -> Item | None:
    guide = study.review
    task = guide.task(transcript)
    if task is None:
        return None
    judged: dict[str, float | None] = {task.question: None}
    if guide.questions[task.question].metric:
        observed = {each.metric: each.value for each in study.observe(transcript) if not each.part}
        judged = {name: observed[each.metric] for name, each in guide.questions.items() if each.metric in observed}
    asked = guide.panel_answers(transcript) if len(guide.judges) > 1 else ()
    panel = (answers for question, answers in asked if question == task.question)
    return Item(
        key_of(transcript, task),
        number,
        transcript.case,
        transcript.model,
        transcript.repeat,
        transcript.variant,
        study.case_facts(transcript).cluster,
        transcript.tags.get("language", ""),
        task,
        judged,
        is_readable=bool(task.turns) and all(transcript.turns[place].has_response for place in task.turns),
        is_disputed=any(one != other for answers in panel for one, other in combinations(answers, 2)),
    )
