"""The queues of a run, and the taking of labels: what the page and the spreadsheets share."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path

from recross._analysis.items import Item
from recross._analysis.sample import Sample
from recross._api.results import open_run
from recross._calls.keys import stable_number
from recross._core.errors import RecrossError, unknown
from recross._core.text import fold, printable, well_formed
from recross._review.blind import Form, ScoreField, form_of, score_fields
from recross._store.labels import Label, LabelStore, Queue
from recross._store.reservations import Reservation, Reservations

_LONGEST_NAME, _LONGEST_NOTE = 60, 5000
_RESERVED_SECONDS = 15 * 60


class ReviewSession:
    """The run as it was when the session began, and the labels as they are now."""

    def __init__(self, folder: Path) -> None:
        self.labels = LabelStore(folder)
        self.reservations = Reservations(folder)
        self.version = self.labels.latest_run()
        self.run, self.study = open_run(folder)
        seed = self.study.spec.seed
        self.sample = Sample.of(self.run, self.study)
        disputed = (item for item in self.sample.items.values() if item.is_disputed and item.is_readable)
        self.queues: dict[Queue, Sequence[Item]] = {
            "sample": self.sample.order,
            "disputed": sorted(disputed, key=lambda item: stable_number(seed, item.key)),
            "browsed": [item for item in self.sample.items.values() if item.is_readable],
        }
        self._keys = {queue: {item.key for item in items} for queue, items in self.queues.items()}

    def form(self, item: Item) -> Form:
        return form_of(self.study.review, item, self.run.transcript(item.number))

    def waiting(self, queue: Queue, rater: str | None, labels: Iterable[Label], *, shared: bool) -> Iterator[Item]:
        """What is left for a rater. Where the work is `shared`, anyone's answer takes an item off the list."""
        done = {
            label.item
            for label in labels
            if label.queue in (queue, "sample") and (label.rater == rater or (shared and label.answer is not None))
        }
        return (item for item in self.queues[queue] if item.key not in done)

    def reserve_next(self, queue: Queue, rater: str, wanted: Item | None = None) -> Item | None:
        """The first item that nobody has answered and no other rater has in hand. It is this rater's from now on.

        So is any that the rater already had and has not answered, such as one whose label was taken back.
        """
        with self.reservations.locked() as standing:
            own = [each for each in standing if not each.sheet and is_same_name(each.rater, rater)]
            taken = {each.item for each in standing if each.queue == queue and each not in own}
            unanswered = self.waiting(queue, rater, self.labels.current(), shared=True)
            waiting = [each for each in unanswered if each.key not in taken]
            held = {each.item for each in own if each.queue == queue}
            in_hand = [each for each in waiting if each.key in held]
            item = wanted or next(iter(in_hand or waiting), None)
            keys = {each.key for each in (*in_hand, item) if each}
            self.reservations.release(own)
            self.reservations.add([Reservation(key, queue, rater) for key in keys], _RESERVED_SECONDS)
        return item

    def dispute(self, key: str, rater: str, rule: str, note: str) -> None:
        """Store a rater's objection to the run's verdict on one rule."""
        transcript = self.run.transcript(self.sample.items[key].number)
        verdicts = {each.rule: each.verdict for each in self.study.review.rule_verdicts(transcript)}
        if rule not in verdicts:
            raise RecrossError(unknown("rule", rule[:80], verdicts))
        if not 0 < len(note.strip()) <= _LONGEST_NOTE:
            raise RecrossError(f"say why the verdict is wrong, in at most {_LONGEST_NOTE:,} characters.")
        self.labels.add([Label(key, rater, "browsed", verdicts[rule], note=note.strip(), rule=rule)])

    def holds(self, queue: Queue, key: str) -> bool:
        return key in self._keys[queue]

    def check(self, label: Label) -> None:
        if not self.holds(label.queue, label.item):
            raise RecrossError("this transcript is no longer in the run, so the label was not saved.")
        item = self.sample.items[label.item]
        if label.answer is not None and label.answer not in item.task.answers:
            raise RecrossError(unknown("answer", label.answer[:60], item.task.answers))
        if label.scores:
            _check_scores(label, score_fields(self.study.review, item))
        if len(label.note) > _LONGEST_NOTE:
            raise RecrossError(f"the note is over the limit of {_LONGEST_NOTE:,} characters. Shorten it.")

    def undo(self, queue: Queue, rater: str, key: str | None = None) -> Label | None:
        return self.labels.undo(rater, queue, {key} if key else self._keys[queue])

    def close(self) -> None:
        self.labels.close()
        self.reservations.close()
        self.run.close()


def _check_scores(label: Label, fields: Sequence[ScoreField]) -> None:
    names = [field.name for field in fields]
    if not fields:
        raise RecrossError("this transcript takes no scores. Leave them empty.")
    if label.scores.keys() != set(names) or label.answer is None:
        raise RecrossError(f"give an answer with all of {', '.join(names)}, or leave the scores empty.")
    for field in fields:
        if field.is_yes_no and label.scores[field.name] not in (0, 1):
            raise RecrossError(f"{field.name} is 1 for yes or 0 for no.")
        if not field.min <= label.scores[field.name] <= field.max:
            raise RecrossError(f"{field.name}: scores go from {field.min:g} to {field.max:g}.")


def rater_name(given: str, labels: Iterable[Label]) -> str:
    """The name as it was first written, so that Ann and ann are not two raters who agree."""
    name = " ".join(printable(given).split())
    if not 0 < len(name) <= _LONGEST_NAME:
        raise RecrossError(f"give the rater's name, in at most {_LONGEST_NAME} characters.")
    known = list(dict.fromkeys(label.rater for label in labels))
    return name if name in known else next((each for each in known if is_same_name(each, name)), name)


def is_same_name(one: str, other: str) -> bool:
    return fold(one).rstrip(".。") == fold(other).rstrip(".。")


def sheet_name(path: Path) -> str:
    """What a sheet is known by, wherever it is moved."""
    return printable(well_formed(path.name))


def similar_rater(name: str, known: Iterable[str]) -> str | None:
    """Another rater's name of which this one may be a misspelling."""
    others = {each.casefold(): each for each in known if each != name}
    return next((others[match] for match in get_close_matches(name.casefold(), others, 1, cutoff=0.65)), None)
