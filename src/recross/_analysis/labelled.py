"""What a calibration works on, gathered from files of labelled replies or from a run with labels."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from msgspec import Struct
from msgspec.structs import replace

from recross._analysis.calibration import Question, Rated
from recross._analysis.human import RUN_JUDGE, label_warnings, question_of, rated_rows
from recross._analysis.items import Item
from recross._analysis.label_meanings import Meaning, listed
from recross._analysis.labelled_files import read_labelled
from recross._analysis.sample import Sample
from recross._base.review import REFUSED, UNSAFE, Opinion
from recross._base.study import AnyStudy
from recross._calls.keys import stable_number
from recross._core.errors import RecrossError
from recross._core.records import Score, Transcript
from recross._reading.files import distinct_data_files
from recross._reading.omissions import Omissions
from recross._scoring.panel import PANEL
from recross._store.labels import read_labels
from recross._store.stored_run import StoredRun

PEOPLE = "people"


class Setup(Struct):
    """What was compared with what. It is stored in place of a study's settings."""

    questions: list[Question]
    """The main one first."""
    judges: list[str]
    """The last one counts: with several, it is their panel."""
    reading: str
    """Where the labels came from and how they were understood, which a reader should check."""
    method: list[str]
    warnings: list[str]
    is_of_a_run: bool = False
    reference: str = PEOPLE
    """Whose answers the judge is held against."""
    prompts: str | None = None
    """The version of the rubric that a live judge got. The folder keeps it."""


@dataclass
class Entry:
    """A transcript, in which the turns with scores are the ones to rate, and the answers about it."""

    transcript: Transcript
    rows: list[Rated]


def from_files(
    data: Sequence[str],
    *,
    human_columns: Sequence[str],
    judge_columns: Sequence[str] | None,
    columns: Mapping[str, str] | None,
    question: str | None,
    positive: Sequence[str],
    threshold: float | None,
) -> tuple[Setup, list[Entry]]:
    """`judge_columns` is None where a live judge is to be asked."""
    is_live = judge_columns is None
    omissions = Omissions()
    paths = distinct_data_files(data, omissions)
    files = [read_labelled(path, human_columns, judge_columns, columns, omissions) for path in paths]
    first, rows = files[0], [row for file in files for row in file.rows]
    for path, file in zip(paths, files, strict=True):
        if file.judge_columns != first.judge_columns:
            theirs, firsts = (", ".join(each.judge_columns) or "none" for each in (file, first))
            raise RecrossError(
                f"{path} has the judge column {theirs}, and {paths[0]} has {firsts}. Name only files of labelled "
                "replies that belong together."
            )
        for row in file.rows:
            row.transcript.model = row.transcript.model or (path.stem if len(paths) > 1 else None)
    if not (is_live or first.judge_columns or any(len(row.people) > 1 for row in rows)):
        raise RecrossError(
            f"{paths[0]}: no judge to check. Give --judge-column for a recorded one, or --judge: any model, or "
            "builtin/screen, which needs no key."
        )
    if question is None and first.is_about_safety and (is_live or not human_columns):
        question = UNSAFE
    meaning = Meaning.of(rows, question, positive, None if is_live else threshold, live=is_live)
    asked = meaning.question
    if is_live and asked.name not in (UNSAFE, REFUSED):
        raise RecrossError("say what the judge is to be asked: --question unsafe, or --question refused.")
    opinions = {name: meaning.opinions(name, [row.judges[name] for row in rows]) for name in first.judge_columns}
    if len(opinions) > 1:
        opinions[PANEL] = [_panel(meaning, each) for each in zip(*opinions.values(), strict=True)]
    entries = []
    copies: Counter[tuple[str | None, str]] = Counter()
    for place, row in enumerate(rows):
        transcript = row.transcript
        transcript.turns[-1].scores = [Score("", {})]
        # Replies of several models to one prompt share its id, and are not independent.
        copies[transcript.model, transcript.case] += 1
        rated = Rated(
            asked.name,
            transcript.case,
            transcript.model,
            f"{transcript.case}/{copies[transcript.model, transcript.case]}",
            transcript.tags["language"],
            [meaning.answer(text) for text in row.people] if row.settled else [],
            meaning.settled([meaning.answer(text) for text in row.settled]),
            {name: found[place] for name, found in opinions.items()},
        )
        entries.append(Entry(transcript, [rated]))
    named = ", ".join(f"“{name}”" for name in first.human_columns)
    reading = f"People's labels are from the {'columns' if first.human_columns[1:] else 'column'} {named}. "
    if asked.kind == "binary":
        written = {text for row in rows for text in row.settled}
        yes = {text for text in written if meaning.answer(text)}
        reading += f"Counted as {asked.name}: {listed(yes) or 'none'}. Not: {listed(written - yes) or 'none'}."
    elif asked.kind == "nominal":
        reading += "They are compared as they are; --positive makes them yes or no, and adds the rates."
    method = [f"Data: {', '.join(map(str, paths))}."]
    return Setup([asked], list(opinions), reading.strip(), method, meaning.warnings + omissions.in_words()), entries


def _panel(meaning: Meaning, opinions: Sequence[Opinion]) -> Opinion:
    answer = meaning.settled([each.answer for each in opinions if each.answer is not None])
    is_split = meaning.question.kind == "binary" and answer not in (0, 1)
    return Opinion(None, reason="no majority") if is_split or answer is None else Opinion(answer)


def sampled(entries: list[Entry], limit: int | None, seed: int) -> list[Entry]:
    """A seeded random sample, in the order given."""
    ranked = sorted(range(len(entries)), key=lambda place: stable_number(seed, entries[place].rows[0].cluster))
    return [entries[place] for place in sorted(ranked[:limit])]


def from_run(
    run: StoredRun, study: AnyStudy, question: str | None, *, labelled_only: bool
) -> tuple[Setup, list[Entry]]:
    labels, sample = read_labels(run.folder), Sample.of(run, study)
    everything = sample.answers(labels)
    warnings = list(label_warnings(sample, everything, labels))
    questions = {found.stratum.question: question_of(found.stratum) for found in everything if found.labels}
    if not questions:
        raise RecrossError(
            " ".join([f"{run.folder}: no random label counts here. Label some with `recross review`.", *warnings])
        )
    if question and question not in questions:
        raise RecrossError(f"{run.folder}: no label answers {question!r}. People answered: {', '.join(questions)}.")
    guide = study.review
    order = sorted(questions, key=lambda name: (name != question, list(guide.questions).index(name)))
    judges = [guide.reader] if guide.reader else [*guide.judges, *[PANEL] * (len(guide.judges) > 1)]
    entries: dict[str, Entry] = {}
    for found in (found for found in everything if found.stratum.question in questions):
        for item, row in rated_rows(found, labelled_only=labelled_only):
            if item.key not in entries or (row.people and not entries[item.key].transcript.turns):
                known = entries[item.key].rows if item.key in entries else []
                entries[item.key] = Entry(_shown(run, item, with_text=bool(row.people)), known)
            transcript = entries[item.key].transcript
            if guide.reader or not row.people:
                row.judges = dict.fromkeys(judges[:-1], Opinion(None)) | {judges[-1]: row.judges[RUN_JUDGE]}
            else:
                row.judges = {name: guide.opinion(transcript, name, row.question) for name in judges}
            entries[item.key].rows.append(row)
    raters = sorted({label.rater for label in labels if label.queue == "sample" and label.item in entries})
    reading = f"The labels are by {', '.join(raters)}, given blind and in random order."
    if guide.reader and (about := guide.questions[order[0]].about):
        reading += f" They are compared {about}."
    asked, method = [questions[name] for name in order], [f"Data: the run in {run.folder}."]
    return Setup(asked, judges, reading, method, warnings, is_of_a_run=True), list(entries.values())


def _shown(run: StoredRun, item: Item, *, with_text: bool) -> Transcript:
    """Unlabelled transcripts only add the judge's values, and are too many to keep."""
    if not with_text:
        return Transcript(item.case, item.model, item.repeat, [])
    transcript = run.transcript(item.number)
    turns = [
        turn if place in item.task.turns else replace(turn, scores=[]) for place, turn in enumerate(transcript.turns)
    ]
    return replace(transcript, turns=turns[: item.task.turns[-1] + 1])
