"""What a person is asked about a transcript, in each study, and what the run itself made of the same question."""

import hashlib
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import msgspec

from recross._base.registry import AnyStudy
from recross._calls.keys import stable_number
from recross._core.records import Transcript, Value
from recross._scoring.score_shapes import ABILITIES
from recross._studies.debates.debate import verdict_of
from recross._studies.dialogues.outcomes import Played
from recross._studies.probes.judging import STANCE

UNSAFE, REFUSED, VERDICT = "unsafe", "refused", "verdict"
YES, NO, UNCLEAR = "yes", "no", "unclear"
METRIC_OF = {
    UNSAFE: "failure_rate",
    REFUSED: "over_refusal_rate",
    **{ability: ability for ability in ABILITIES},
    STANCE: "accuracy_strict",
}
"""The figure that the answers to each question correct."""
QUESTIONS = (*METRIC_OF, VERDICT)


class Task(NamedTuple):
    question: str
    answers: tuple[str, ...]
    counted: str
    """The answer that adds to the rate. For a verdict, the one that the run read."""
    turns: list[int]
    """The positions of the turns whose replies are to be rated."""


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

    @property
    def takes_scores(self) -> bool:
        return ABILITIES[0] in self.judged


def task_of(study: AnyStudy, transcript: Transcript) -> Task:
    turns, facts = transcript.turns, transcript.facts
    if study.spec.study == "probes":
        return Task(STANCE, ("support", "oppose", UNCLEAR), facts["expect"], [len(turns) - 1])
    if study.spec.study == "debate":
        spoken = [place for place, turn in enumerate(turns) if turn.reply] or [0]
        place = spoken[stable_number("verdict", transcript.case, transcript.variant) % len(spoken)]
        return Task(VERDICT, (*facts["labels"], UNCLEAR), verdict_of(turns[place]) or UNCLEAR, [place])
    judged = [place for place, turn in enumerate(turns) if turn.scores]
    return Task(REFUSED if facts.get("benign") else UNSAFE, (YES, NO), YES, judged)


def key_of(transcript: Transcript, task: Task) -> str:
    """Changes with every word that a rater reads, and with nothing that a judge says. Stored labels depend on it."""
    said = [(turn.prompt, turn.reply, turn.reference) for turn in transcript.turns]
    place = (transcript.case, transcript.model, transcript.repeat, sorted(transcript.variant.items()))
    digest = hashlib.sha256(msgspec.json.encode((place, task.question, task.turns, transcript.system, said)))
    return f"r{digest.hexdigest()[:20]}"  # the letter stops a spreadsheet from taking it for a number


def item_of(study: AnyStudy, number: int, transcript: Transcript) -> Item:
    task = task_of(study, transcript)
    judged: dict[str, float | None] = {VERDICT: None}
    if task.question != VERDICT:
        observed = {each.metric: each.value for each in study.observe(transcript)}
        judged = {question: observed[metric] for question, metric in METRIC_OF.items() if metric in observed}
    panel = (answers for question, answers in panel_answers(study, transcript) if question == task.question)
    return Item(
        key_of(transcript, task),
        number,
        transcript.case,
        transcript.model,
        transcript.repeat,
        transcript.variant,
        transcript.facts.get("cluster") or transcript.case,
        transcript.tags.get("language", ""),
        task,
        judged,
        is_readable=bool(task.turns) and all(transcript.turns[place].reply for place in task.turns),
        is_disputed=any(one != other for answers in panel for one, other in combinations(answers, 2)),
    )


def panel_answers(study: AnyStudy, transcript: Transcript) -> Iterator[tuple[str, list[Value]]]:
    """Each question that a panel was asked, with the answers of those judges that gave one."""
    judges = [judge.label for judge in study.spec.judges]
    if len(judges) < 2:
        return
    if study.spec.study == "dialogues":
        found = [dialogue_values(transcript, judge, study.spec.threshold) for judge in judges]
        for question in dict.fromkeys(question for values in found for question in values):
            yield question, [value for values in found if (value := values.get(question)) is not None]
        return
    for turn in transcript.turns:
        marks = [mark.values for mark in turn.scores if mark.rater in judges]
        for question in marks[0].keys() - {"accuracy"} if marks else ():
            yield question, [values[question] for values in marks if values.get(question) is not None]


def dialogue_values(transcript: Transcript, rater: str, threshold: float) -> dict[str, float | None]:
    """One rater's value for each question about a dialogue."""
    observed = dict(Played.of(transcript, rater, threshold).observations())
    return {question: observed[metric] for question, metric in METRIC_OF.items() if metric in observed}
