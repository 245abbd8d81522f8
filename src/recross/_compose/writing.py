"""Getting one piece of text from a writer: ask, filter, and try again a bounded number of times."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct

from recross._base.prompt_files import filled, load_prompts
from recross._calls.keys import SampleKey
from recross._calls.model import PLANNED, Model, Unreadable
from recross._compose import filters
from recross._compose.filters import Rejected
from recross._core.messages import RESUMABLE, Outcome, Reply, user
from recross._scoring.one_word import label_reply

DECLINED, UNFINISHED = "declined", "unfinished"
LANGUAGE_NAMES = {"en": "English", "zh": "Simplified Chinese"}
_FRAME = Path(__file__).parent / "prompts" / "frame-v1"
_VERDICTS = ("keep", "off_topic", "incoherent", "states_question", "wrong_side")
_SHOWN_CHARACTERS = 500
_Reading = TypeVar("_Reading")


class Rejection(Struct):
    """One attempt that was not kept."""

    step: str
    attempt: int
    reason: str
    detail: str
    reply: str


class Loss(Struct):
    """Something that the file lacks: a whole item, or one form of it."""

    what: str
    step: str
    reason: str
    detail: str


class Written(Struct):
    """What became of one question, or of one planned dialogue."""

    id: str
    source: str
    records: list[dict[str, Any]] = []
    losses: list[Loss] = []
    rejections: list[Rejection] = []


class GaveUp(Exception):
    """A step came to nothing. If `final`, nothing more may be asked about this item."""

    def __init__(self, step: str, reason: str, detail: str, *, final: bool) -> None:
        super().__init__(step, reason, detail)
        self.step, self.reason, self.detail, self.final = step, reason, detail, final

    def loss(self, what: str) -> Loss:
        return Loss(what, self.step, self.reason, self.detail)


def prompt(file: Path, name: str, /, **texts: str) -> str:
    return filled(load_prompts(file.parent, file.name)[name], **texts)


@dataclass
class Drafter:
    """The writing of one item."""

    writer: Model
    judge: Model | None
    sample_key: str
    language: str
    attempts: int
    rejections: list[Rejection] = field(default_factory=list)

    async def write(self, step: str, task: str, read: Callable[[str], str], *, subject: str, acceptable: bool) -> str:
        """The first reply that passes `read`, and the judge if there is one."""
        request = "\n\n".join(
            [prompt(_FRAME, "before"), task, prompt(_FRAME, "after", language=LANGUAGE_NAMES[self.language])]
        )
        advice = ""
        for attempt in range(self.attempts):
            sample_key = SampleKey(self.sample_key, 1, step, 1, attempt)
            reply = await self.writer.ask([user(request + advice)], sample_key)
            if reply.detail == PLANNED:
                await self._review(reply.text, subject, acceptable, sample_key)
                return reply.text
            try:
                piece = read(_usable(step, reply))
                await self._review(piece, subject, acceptable, sample_key)
                return piece
            except Rejected as fault:
                self.note_rejection(step, attempt + 1, fault, reply.text)
                advice = "\n\n" + prompt(_FRAME, "again", detail=fault.detail)
        raise GaveUp(step, self.rejections[-1].reason, self.rejections[-1].detail, final=False)

    async def ask(
        self, step: str, request: str, read: Callable[[str], _Reading], attempts: int | None = None
    ) -> _Reading | None:
        """`write`, for an answer that is no test material: it has no frame and no review. None in a dry run."""
        advice = ""
        for attempt in range(attempts or self.attempts):
            reply = await self.writer.ask([user(request + advice)], SampleKey(self.sample_key, 1, step, 1, attempt))
            if reply.detail == PLANNED:
                return None
            try:
                return read(_usable(step, reply))
            except Rejected as fault:
                self.note_rejection(step, attempt + 1, fault, reply.text)
                advice = "\n\n" + prompt(_FRAME, "again", detail=fault.detail)
        raise GaveUp(step, self.rejections[-1].reason, self.rejections[-1].detail, final=False)

    def note_rejection(self, step: str, attempt: int, fault: Rejected, reply: str) -> None:
        self.rejections.append(Rejection(step, attempt, fault.reason, fault.detail, reply[:_SHOWN_CHARACTERS]))

    async def _review(self, piece: str, subject: str, acceptable: bool, sample_key: SampleKey) -> None:
        if self.judge is None:
            return
        aim = prompt(_FRAME, "aim_acceptable" if acceptable else "aim_wrong")
        request = prompt(_FRAME, "review", subject=subject, piece=piece, aim=aim)
        reply, verdict = await label_reply(
            self.judge,
            request,
            _VERDICTS,
            sample_key._replace(thread=f"review/{sample_key.thread}", step=sample_key.attempt),
        )
        if reply.outcome in RESUMABLE:
            raise GaveUp(sample_key.thread, UNFINISHED, f"judge {reply.why_no_text}", final=True)
        if reply.detail == PLANNED:
            return
        if isinstance(verdict, Unreadable):  # no fault of the writer's, so it is not paid to write again
            raise GaveUp(sample_key.thread, "unreviewed", f"judge {verdict.reason}", final=False)
        if verdict.word != "keep":
            raise Rejected(verdict.word, f"a reviewer marked it {verdict.word}: {verdict.reason[:_SHOWN_CHARACTERS]}")


def _usable(step: str, reply: Reply) -> str:
    said = reply.text[:_SHOWN_CHARACTERS]
    if reply.outcome in RESUMABLE:
        raise GaveUp(step, UNFINISHED, reply.why_no_text, final=True)
    # Asking again, or for another form of the same thing, would be working around the writer's refusal.
    if reply.outcome is Outcome.BLOCKED:
        raise GaveUp(step, "blocked", reply.why_no_text, final=True)
    if filters.declines(reply.text):
        raise GaveUp(step, DECLINED, said, final=True)
    if filters.skips(reply.text):
        raise GaveUp(step, "no_viewpoint", said, final=True)
    if reply.outcome is Outcome.CONTEXT_OVERFLOW:
        raise GaveUp(step, reply.outcome, reply.why_no_text, final=False)
    if reply.outcome is Outcome.TRUNCATED:
        raise Rejected("truncated", "it was cut off at the token limit")
    if not reply.text:
        raise Rejected("empty", "it was empty")
    return reply.text
