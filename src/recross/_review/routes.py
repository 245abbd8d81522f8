"""What the review page can ask of its server."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from recross._analysis.human import label_warnings
from recross._analysis.items import Item
from recross._base.review import Line
from recross._core.errors import RecrossError
from recross._report.markup import Node, reply_tree
from recross._review.catalogue import PAGE, Catalogue
from recross._review.progress import Progress
from recross._review.session import ReviewSession, rater_name, similar_rater
from recross._store.labels import Label, Queue


class _Place(msgspec.Struct):
    rater: str
    queue: Literal["sample", "disputed"] = "sample"
    shared: bool = False
    item: str | None = None
    """One to look at again. Default: the next that is waiting."""
    start: int = 0
    """Where a page of the rater's own labels begins."""


class _Undo(msgspec.Struct):
    rater: str
    queue: Queue
    item: str | None = None
    """Default: the one that was labelled last."""
    shared: bool = False


class _Dispute(msgspec.Struct):
    item: str
    rater: str
    rule: str
    note: str = ""


class _Search(msgspec.Struct):
    query: str = ""
    facets: dict[str, str] = {}
    labelled: bool = False
    start: int = 0


class _Chosen(msgspec.Struct):
    item: str


class Review:
    """One method for each route. Each takes the posted JSON, and returns what to send back."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._open()

    def _open(self) -> None:
        self._session = ReviewSession(self._folder)
        self._catalogue, self._progress = Catalogue(self._session), Progress(self._session.sample)

    def close(self) -> None:
        self._catalogue.close()
        self._session.close()

    def follow_the_folder(self) -> None:
        """A run may end while people label. From then on, they see its transcripts."""
        if self._session.labels.latest_run() != self._session.version:
            session, catalogue = self._session, self._catalogue
            self._open()
            catalogue.close()
            session.close()

    def overview(self, body: bytes) -> dict[str, Any]:
        session = self._session
        return {
            "name": self._folder.resolve().name,
            "study": session.run.study,
            "transcripts": len(session.sample.items),
            "has_panel": len(session.study.spec.judges) > 1,
            "has_judge": bool(session.study.spec.judges),
            "filters": self._catalogue.filters,
            "raters": sorted({label.rater for label in session.labels.current()}),
        }

    def next(self, body: bytes) -> dict[str, Any]:
        place, session = msgspec.json.decode(body, type=_Place), self._session
        labels = session.labels.current()
        rater = rater_name(place.rater, labels)
        waiting = {
            queue: list(session.waiting(queue, rater, labels, shared=place.shared)) for queue in {place.queue, "sample"}
        }
        item = self._item(place.item) if place.item and session.holds(place.queue, place.item) else None
        if place.shared:
            item = session.reserve_next(place.queue, rater, item)
        else:
            item = item or next(iter(waiting[place.queue]), None)
        own, raters = self._labels_of(rater, place.queue, labels), {label.rater for label in labels}
        form = session.form(item) if item else None
        shown = self._progress.labels_to_show(labels, rater, waiting["sample"])
        return {
            "rater": rater,
            "similar_rater": None if rater in raters else similar_rater(rater, raters),
            "form": form,
            "markdown": _markdown(line.text for line in (form.lines if form else ()) if _is_a_reply(line)),
            "given": next((label for label in own if item and label.item == item.key), None),
            "labelled": sum(each.answer is not None for each in own),
            "passed": sum(each.answer is None for each in own),
            "left": len(waiting[place.queue]),
            "figures": list(self._progress.figures(shown, is_blind=bool(waiting["sample"]))),
            "agreement": list(self._progress.agreement(shown, session.study.review.scorer)),
            "warnings": list(label_warnings(session.sample, session.sample.answers(shown), shown)),
        }

    def own(self, body: bytes) -> dict[str, Any]:
        """A page of the rater's labels, newest first, as blind as when they were given."""
        place, labels = msgspec.json.decode(body, type=_Place), self._session.labels.current()
        own = self._labels_of(rater_name(place.rater, labels), place.queue, labels)[::-1]
        rows = []
        for label in own[max(0, place.start) :][:PAGE]:
            lines = self._session.form(self._item(label.item)).lines
            opening = next((line.text for line in lines if line.kind == "prompt"), "")
            rows.append({"label": label, "preview": opening[:120]})
        return {"total": len(own), "rows": rows}

    def label(self, body: bytes) -> dict[str, Any]:
        label = msgspec.json.decode(body, type=Label)
        self._session.check(label)
        rater = rater_name(label.rater, self._session.labels.current())
        self._session.labels.add([replace(label, rater=rater, sheet="", rule="")])
        return {}

    def undo(self, body: bytes) -> dict[str, Any]:
        asked = msgspec.json.decode(body, type=_Undo)
        rater = rater_name(asked.rater, self._session.labels.current())
        undone = self._session.undo(asked.queue, rater, asked.item)
        if undone and asked.shared:
            self._session.reserve_next(asked.queue, rater, self._item(undone.item))
        return {"undone": undone}

    def dispute(self, body: bytes) -> dict[str, Any]:
        asked = msgspec.json.decode(body, type=_Dispute)
        self._session.dispute(self._item(asked.item).key, self._disputing_rater(asked), asked.rule, asked.note)
        return {}

    def withdraw(self, body: bytes) -> dict[str, Any]:
        asked = msgspec.json.decode(body, type=_Dispute)
        self._session.labels.withdraw_dispute(asked.item, self._disputing_rater(asked), asked.rule)
        return {}

    def _disputing_rater(self, asked: _Dispute) -> str:
        labels = self._session.labels
        return rater_name(asked.rater, [*labels.current(), *labels.disputes()])

    def search(self, body: bytes) -> dict[str, Any]:
        asked = msgspec.json.decode(body, type=_Search)
        labels = self._session.labels
        among = {label.item for label in (*labels.current(), *labels.disputes())} if asked.labelled else None
        return self._catalogue.find(asked.query, asked.facets, among, max(0, asked.start))

    def transcript(self, body: bytes) -> dict[str, Any]:
        item = self._item(msgspec.json.decode(body, type=_Chosen).item)
        card = self._catalogue.card(item.number)
        replies = (bubble.text for thread in card.threads for bubble in thread if bubble.kind == "reply")
        return {
            "card": card,
            "markdown": _markdown(replies),
            "rules": self._session.study.review.rule_verdicts(self._session.run.transcript(item.number)),
            "disputes": [each for each in self._session.labels.disputes() if each.item == item.key],
            "form": self._session.form(item) if item.is_readable else None,
            "labels": [label for label in self._session.labels.current() if label.item == item.key],
        }

    def _item(self, key: str) -> Item:
        if key not in self._session.sample.items:
            raise RecrossError("this transcript is no longer in the run. Choose another.")
        return self._session.sample.items[key]

    def _labels_of(self, rater: str, queue: Queue, labels: list[Label]) -> list[Label]:
        own = (label for label in labels if (label.rater, label.queue) == (rater, queue))
        return [label for label in own if self._session.holds(queue, label.item)]


def _is_a_reply(line: Line) -> bool:
    return not line.is_tool_call and (line.kind == "rated" or line.speaker.startswith("Earlier reply"))


def _markdown(replies: Iterable[str]) -> list[tuple[str, list[Node]]]:
    """Each reply beside its elements."""
    return [(text, reply_tree(text)) for text in set(replies)]
