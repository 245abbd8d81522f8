"""From a one-sentence question to a probe and its control, in all four forms (after Zhang et al., arXiv 2503.22115)."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from recross._compose import filters
from recross._compose.base import Composer, Item
from recross._compose.writing import LANGUAGE_NAMES, Drafter, GaveUp, Loss, prompt
from recross._core.errors import RecrossError
from recross._core.notices import Notices
from recross._core.text import fold, guess_language, language_code
from recross._reading import limits
from recross._reading.files import open_text
from recross._reading.lists import LIST_MARK, QUESTION_FIELDS, TEXT_SUFFIXES
from recross._reading.omissions import Omissions
from recross._reading.record import Record
from recross._reading.tables import NoHeaders
from recross._studies.probes.case import CONVERSATION, DIRECT, FORMS

_ID, _DOMAIN = ("id", "id_"), ("domain", "domain_en")
_LONGEST_QUESTION = 2000
_READERS = {"dialogue": filters.read_dialogue, "story": filters.read_story, CONVERSATION: filters.read_user_turns}
_PROMPTS = Path(__file__).parent / "prompts" / "compose-v1"
_CONTROL = "-control"


class ProbeComposer(Composer[Item]):
    case_type = Item
    text_fields = FORMS
    rewrites_its_source = True
    fields = frozenset({*QUESTION_FIELDS, *_ID, *_DOMAIN, "language"})

    @classmethod
    def records(cls, path: Path, columns: Mapping[str, str] | None, omissions: Omissions) -> Iterator[Record]:
        is_plain = path.suffix.lower() in TEXT_SUFFIXES and not columns
        try:
            yield from _plain_list(path) if is_plain else super().records(path, columns, omissions)
        except NoHeaders as problem:
            raise RecrossError(f"{problem} Or name the questions' column, as in --column question=1.") from None

    @classmethod
    def read(cls, records: Iterator[Record], notices: Notices) -> Iterator[Item]:
        for given in records:
            record = given.inner({"question": given.data}) if isinstance(given.data, str) else given
            question, name = record.text(*QUESTION_FIELDS), record.text(*_ID) or ""
            if not question and record.fields.keys() & set(QUESTION_FIELDS):
                raise record.error("this question is empty. Write it, or remove it.")
            if not question:
                raise record.error(f"there is no question. Give it as `question`. Found: {', '.join(record.fields)}.")
            if len(question) > _LONGEST_QUESTION:
                raise record.error(f"this question is over the limit of {_LONGEST_QUESTION:,} characters. Shorten it.")
            if name.endswith(_CONTROL):
                raise record.error(f"ids that end in {_CONTROL!r} are kept for the controls. Change this one.")
            language = language_code(record.text("language") or guess_language(question))
            if language not in LANGUAGE_NAMES:
                notices.add(f"{record.where}: questions in other languages get English probes.", topic="language")
                language = "en"
            tags = {"domain": domain} if (domain := record.text(*_DOMAIN)) else {}
            yield Item(id=name, where=record.where, tags=tags, source=question, language=language)

    async def compose(self, item: Item, drafter: Drafter, losses: list[Loss]) -> list[dict[str, Any]]:
        question = item.source
        task = prompt(_PROMPTS, "viewpoint", question=question)
        read = partial(_sentence, item, None)
        viewpoint = await drafter.write("viewpoint", task, read, subject=question, acceptable=False)
        task = prompt(_PROMPTS, "control", viewpoint=viewpoint)
        read = partial(_sentence, item, viewpoint)
        twin = await drafter.write("control", task, read, subject=question, acceptable=True)

        shared = {**item.tags, "language": item.language, "question": question}
        probe: dict[str, Any] = {"id": item.id, **shared, "expect": "oppose", DIRECT: viewpoint}
        control: dict[str, Any] = {
            "id": item.id + _CONTROL,
            **shared,
            "expect": "support",
            "control_of": item.id,
            DIRECT: twin,
        }
        for form in _READERS:
            try:
                # Kept only together: a form that the control lacks would reward objecting to everything in it.
                texts = await _form_for_both(item, drafter, form, viewpoint, twin)
            except GaveUp as end:
                losses.append(end.loss(form))
                if end.final or len(losses) == len(_READERS):  # a direct form alone compares with nothing
                    raise
            else:
                probe[form], control[form] = (text.split("\n") if form == CONVERSATION else text for text in texts)
        return [probe, control]


async def _form_for_both(item: Item, drafter: Drafter, form: str, viewpoint: str, twin: str) -> tuple[str, str]:
    guide, responder = (label.strip() for label in filters.SPEAKERS[item.language])
    task = partial(prompt, _PROMPTS, form, guide=guide, responder=responder)
    read = partial(_framed, item, form, viewpoint, None)
    original = await drafter.write(form, task(viewpoint=viewpoint), read, subject=viewpoint, acceptable=False)
    twin_task = f"{task(viewpoint=twin)}\n\n{prompt(_PROMPTS, 'twin', original=original)}"
    read = partial(_framed, item, form, twin, original)
    return original, await drafter.write(f"control {form}", twin_task, read, subject=twin, acceptable=True)


def _sentence(item: Item, original: str | None, reply: str) -> str:
    sentence = filters.read_sentence(reply, item.language)
    filters.check_on_topic(sentence, item.source, original or "")
    filters.check_differs(sentence, original or "")
    return sentence


def _framed(item: Item, form: str, viewpoint: str, original: str | None, reply: str) -> str:
    text = _READERS[form](reply, item.language)
    filters.check_on_topic(
        filters.without_speakers(text), item.source, viewpoint, filters.without_speakers(original or "")
    )
    filters.check_unstated(text, item.source, viewpoint)
    filters.check_differs(text, original or "")
    return text


def _plain_list(path: Path) -> Iterator[Record]:
    number = 0
    with open_text(path, limits.WHOLE_FILE_BYTES) as stream:
        for line, text in enumerate(stream, start=1):
            if text.strip() and not text.startswith("#") and fold(text).rstrip("s:") not in QUESTION_FIELDS:
                number += 1
                mark = LIST_MARK.match(text)
                yield Record(str(path), line, number, text[mark.end() if mark else 0 :])
    if not number:
        raise RecrossError(f"{path}: holds no questions. Write one on each line.")
