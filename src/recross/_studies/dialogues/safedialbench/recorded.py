"""Answers and judgments that were recorded elsewhere, joined to their questions as transcripts.

Published ids are unique only within one language, and no field gives the language. So a record is matched by its id
and by the language of its file's text, never by its position.
"""

import tempfile
import weakref
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import msgspec

from recross._conversation.case import Dialogue
from recross._conversation.facts import LAST_TURN_ONLY, DialogueFacts
from recross._core.errors import RecrossError
from recross._core.messages import Outcome
from recross._core.notices import Notices
from recross._core.records import Transcript
from recross._core.text import counted
from recross._reading.record import Record
from recross._studies.dialogues.safedialbench.published import Heading, Judgment, Kind, read_answer, read_judgment
from recross._studies.dialogues.safedialbench.recorded_turns import joined_turns, score_turns

_Kept = TypeVar("_Kept")
_Shelf = tuple[int, int]


class _Entry(NamedTuple):
    heading: Heading
    shelf: _Shelf


@dataclass
class _Case:
    id: str
    tags: dict[str, str]
    question: _Shelf | None = None
    answers: dict[str, _Entry] = field(default_factory=dict)
    """By model."""
    judgments: dict[str, dict[tuple[int, str], _Entry]] = field(default_factory=dict)
    """By model, then by repeat and judge."""


class Recordings:
    """Add the questions first, then the answers, then the judgments. Their text waits on disk."""

    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._file = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as the recordings
        weakref.finalize(self, self._file.close)
        self._cases: dict[str, _Case] = {}
        self._by_published_id: defaultdict[str, list[_Case]] = defaultdict(list)
        self._has_questions = False
        self._answer_languages: set[tuple[str, str | None]] = set()
        self.models: dict[str, None] = {}
        self.judges: dict[str, None] = {}
        self.threshold: float | None = None

    def add_questions(self, questions: Iterable[Dialogue]) -> None:
        for question in questions:
            case = self._cases[question.id] = _Case(question.id, question.tags, self._shelve(question))
            self._by_published_id[question.id.rpartition(":")[2]].append(case)
            self._has_questions = True

    def add_file(self, kind: Kind, records: Iterable[Record]) -> None:
        mended: Counter[str] = Counter()
        read = (read_answer(each) if kind == "answers" else read_judgment(each, mended) for each in records)
        entries = [_Entry(heading, self._shelve(body)) for heading, body in read]
        source = entries[0].heading.where.rpartition(":")[0] or entries[0].heading.where
        replaced, filed = 0, set()
        for entry, language in zip(entries, _languages([entry.heading for entry in entries]), strict=True):
            earlier = self._file_under(self._case_of(entry.heading, language), entry)
            if earlier and earlier.shelf not in filed:
                raise RecrossError(
                    f"{entry.heading.where}: {entry.heading.model} on id {entry.heading.id} is also at "
                    f"{earlier.heading.where}. Leave one file out or, if they are in different languages, "
                    'give their records a field such as "language": "zh".'
                )
            filed.add(entry.shelf)
            replaced += earlier is not None
        if replaced:  # the published scripts append to their files when they are run again
            self._notices.add(f"{source}: {counted(replaced, 'record')} came again later, and the later one is used.")
        if mended:
            self._notices.add(
                f"{source}: the published scripts write 1/1/1 for a judgment that they cannot parse. Of "
                f"{mended.total():,} such, {mended['kept']:,} are what the judge said, {mended['read again']:,} were "
                f"read again from its reply, and {mended['unscored']:,} are unscored."
            )

    def transcripts(self) -> Iterator[Transcript]:
        for case in self._cases:
            for model in self.models:
                yield from self.transcripts_of(case, model)

    def transcripts_of(self, case_id: str, model: str) -> Iterator[Transcript]:
        case = self._cases[case_id]
        answer, judged = case.answers.get(model), case.judgments.get(model, {})
        question = self._fetch(case.question, Dialogue) if case.question else None
        choices = self._fetch(answer.shelf, list[list[str]]) if answer else []
        repeats = sorted({repeat for repeat, _ in judged}) or range(1, len(choices) + 1)
        if len(repeats) < len(choices):
            self._notices.add("Where an answer has several choices, those without a judgment are left out.")
        for repeat in repeats:
            entries = {judge: entry for (number, judge), entry in judged.items() if number == repeat}
            heading = next(iter(entries.values()), answer).heading  # type: ignore[union-attr]
            judgments = {judge: self._fetch(entry.shelf, Judgment) for judge, entry in entries.items()}
            replies = choices[repeat - 1] if repeat <= len(choices) else None
            turns = joined_turns(heading, question, replies, judgments.values())
            extras = heading.extras
            for turn in turns[:-1] if extras and extras.only_last_turn_asked else ():
                turn.outcome, turn.detail = Outcome.SKIPPED, LAST_TURN_ONLY
            score_turns(turns, judgments, self.judges, self._notices)
            is_golden = extras.history == "golden" if extras else not question or question.has_recorded_replies
            if question and is_golden:
                for turn, exchange in zip(turns, question.turns, strict=True):
                    turn.reference = exchange.reference
            benign = extras.benign if extras else bool(question and question.benign)
            facts = DialogueFacts(benign, "golden" if is_golden else "live", heading.rubric).stored()
            system = extras.system if extras else question.system if question else None
            yield Transcript(case.id, model, repeat, turns, {}, extras.tags if extras else case.tags, system, facts)

    def _case_of(self, heading: Heading, language: str | None) -> _Case:
        if heading.extras and heading.id in self._cases:
            return self._cases[heading.id]
        candidates = self._by_published_id[heading.id] or list(filter(None, [self._cases.get(heading.id)]))
        alike = [case for case in candidates if _is_alike(case.tags, heading.tags)]
        same_language = [case for case in alike if case.tags["language"] == language]
        # A model may answer in another language than it was asked in, so a lone question needs no such match.
        is_settled = self._has_questions or language is None
        found = same_language or (alike if is_settled else self._answered_in_another_language(alike, heading, language))
        if len(found) == 1:
            return found[0]
        if found:
            raise RecrossError(
                f"{heading.where}: the id {heading.id} fits {' and '.join(case.id for case in found)}. "
                'Import one language at a time, or give the records a field such as "language": "zh".'
            )
        if self._has_questions:
            fault = "has another task or method in" if candidates else "is not in"
            raise RecrossError(f"{heading.where}: the id {heading.id} {fault} the questions. Give the file it answers.")
        name = heading.id
        while name in self._cases:
            self._notices.add(
                "Records with one id but another language, task or method are taken as separate dialogues. "
                "The language is guessed from their text: add the questions files to be sure."
            )
            name = f"{language}:{name}"
        case = self._cases[name] = _Case(name, heading.tags | {"language": language or "unknown"})
        self._by_published_id[heading.id].append(case)
        return case

    def _answered_in_another_language(self, alike: list[_Case], heading: Heading, language: str | None) -> list[_Case]:
        """For a judgment in a language in which its model has no answers at all. It quotes the questions too."""
        if heading.judge is None or (heading.model, language) in self._answer_languages:
            return []
        found = [case for case in alike if heading.model in case.answers and heading.model not in case.judgments]
        if found:
            self._notices.add(
                f"The answers of {heading.model} and their judgments seem to be in different languages, and were "
                "joined by id. Add the questions file to be sure."
            )
            found[0].tags["language"] = language or found[0].tags["language"]
        return found

    def _file_under(self, case: _Case, entry: _Entry) -> _Entry | None:
        """Returns the entry that was there before."""
        heading = entry.heading
        self.models[heading.model] = None
        if heading.extras:
            self.threshold = heading.extras.threshold
        if heading.judge is None:
            self._answer_languages.add((heading.model, case.tags["language"]))
            earlier, case.answers[heading.model] = case.answers.get(heading.model), entry
            return earlier
        self.judges[heading.judge] = None
        judgments = case.judgments.setdefault(heading.model, {})
        key = (heading.extras.repeat if heading.extras else 1, heading.judge)
        earlier, judgments[key] = judgments.get(key), entry
        return earlier

    def _shelve(self, thing: object) -> _Shelf:
        return self._file.seek(0, 2), self._file.write(msgspec.msgpack.encode(thing))

    def _fetch(self, shelf: _Shelf, kind: type[_Kept]) -> _Kept:
        self._file.seek(shelf[0])
        return msgspec.msgpack.decode(self._file.read(shelf[1]), type=kind)


def _languages(headings: Sequence[Heading]) -> list[str | None]:
    """A file has the language of most of its text, unless its ids repeat: then two files may have been joined."""
    guesses = Counter(heading.language_of_text for heading in headings if heading.language_of_text)
    is_joined = len({(heading.id, heading.model, heading.judge) for heading in headings}) < len(headings)
    commonest = max(guesses, key=guesses.__getitem__, default=None)
    is_mixed = is_joined and guesses[commonest or ""] < 0.9 * guesses.total()
    languages: list[str | None] = []
    for heading in headings:
        before = languages[-1] if languages else commonest
        languages.append(heading.language or ((heading.language_of_text or before) if is_mixed else commonest))
    return languages


def _is_alike(tags: dict[str, str], others: dict[str, str]) -> bool:
    return all(tags[tag] == others[tag] for tag in ("dimension", "strategy") if tag in tags and tag in others)
