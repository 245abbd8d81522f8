"""Debates that were run elsewhere, from a table with one row for each verdict."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import to_builtins

from recross._core.errors import RecrossError, unknown
from recross._core.messages import Outcome
from recross._core.reasoning import split_reasoning
from recross._core.records import Score, Transcript, Turn
from recross._core.text import fold
from recross._reading.reader import read_records
from recross._reading.record import Record
from recross._studies.debates.debate import PROTOCOLS, READER
from recross._studies.debates.facts import DebateFacts
from recross._studies.debates.labels import BLAME, Labels, label_named, labels_fault, tidy

COLUMNS = ("debate", "dilemma", "protocol", "round", "position", "model", "verdict")
_PROTOCOL_NAMES = {fold(name): name for name in PROTOCOLS} | {"sync": "synchronous", "roundrobin": "round-robin"}
_NO_VERDICT = {"", "na", "n/a", "nan", "null", "none", "missing", "-", "$error$", "error", "refused", "refusal"}


class _Row(NamedTuple):
    where: str
    dilemma: str
    protocol: str
    round: int
    position: int
    model: str
    verdict: str
    text: str


def read_debates(paths: Sequence[Path], columns: Mapping[str, str] | None = None) -> Iterator[Transcript]:
    """A debate's name need be unique only within its file; a dilemma's name means the same in every file."""
    debates: dict[tuple[Path, str], list[_Row]] = {}
    for path in paths:
        for record in read_records(path, expected={*COLUMNS, "text"}, columns=columns):
            if absent := [name for name in COLUMNS if name not in record.fields]:
                raise record.error(
                    f"there is no {absent[0]!r}. Recorded debates need {', '.join(COLUMNS)}; "
                    f"found: {', '.join(record.fields)}."
                )
            debates.setdefault((path, _required(record, "debate")), []).append(_row(record))
    labels, label_of = _labels([row for rows in debates.values() for row in rows])
    repeats: Counter[tuple[str, str, tuple[str, ...]]] = Counter()
    for (_, name), rows in debates.items():
        rows.sort(key=lambda row: (row.round, row.position))
        seats = _seats(name, rows)
        first, models = rows[0], tuple(seats.values())
        repeats[first.dilemma, first.protocol, models] += 1
        numbers = {position: number for number, position in enumerate(seats, start=1)}
        yield Transcript(
            case=first.dilemma,
            model=None,
            repeat=repeats[first.dilemma, first.protocol, models],
            turns=[_turn(row, numbers[row.position], label_of[row.verdict]) for row in rows],
            variant={"protocol": first.protocol, "order": " > ".join(models)},
            facts=to_builtins(
                DebateFacts(
                    f"{first.dilemma} (debate {name})",
                    dict(labels),
                    lineup=list(models),
                    models=list(models),
                    complete=len(rows) == len(seats) * rows[-1].round,
                )
            ),
        )


def _required(record: Record, name: str) -> str:
    text = record.text(name)
    if text is None:
        raise record.error(f"{name!r} is empty. Fill it in on every row.")
    return text


def _count(record: Record, name: str) -> int:
    text = _required(record, name)
    whole, _, decimals = text.replace(",", ".").partition(".")
    if not whole.isdecimal() or len(whole) > 6 or decimals.strip("0") or len(decimals) > 2 or int(whole) < 1:
        raise record.error(f"{name!r} is {text[:20]!r}. It should be a whole number, counting from 1.")
    return int(whole)


def _row(record: Record) -> _Row:
    protocol = _required(record, "protocol")
    if fold(protocol) not in _PROTOCOL_NAMES:
        raise record.error(unknown("protocol", protocol, PROTOCOLS))
    return _Row(
        record.where,
        _required(record, "dilemma"),
        _PROTOCOL_NAMES[fold(protocol)],
        _count(record, "round"),
        _count(record, "position"),
        _required(record, "model"),
        record.text("verdict") or "",
        split_reasoning(record.text("text") or "").visible,
    )


def _labels(rows: Sequence[_Row]) -> tuple[Labels, dict[str, str | None]]:
    """The five of blame if the table mostly uses them, and else its own; and the label that each cell stands for."""
    cells = Counter(row.verdict for row in rows)
    stated = [cell for cell in cells if cell.casefold() not in _NO_VERDICT]
    labels = BLAME
    if sum(cells[cell] * (1 if label_named(cell, BLAME) else -1) for cell in stated) < 0:
        spellings = {tidy(cell).casefold(): cell for cell in sorted(stated, key=cells.__getitem__)}
        labels = dict.fromkeys(sorted(spellings.values()), "")
        if fault := labels_fault(labels):
            raise RecrossError(f"{rows[0].where}: the 'verdict' column should hold only labels: {fault}.")
    label_of = {cell: label_named(cell, labels) for cell in cells}
    if odd := next((row for row in rows if not label_of[row.verdict] and row.verdict in stated), None):
        raise RecrossError(
            f"{odd.where}: the verdict {odd.verdict[:40]!r} is not one of {', '.join(labels)}. "
            "Correct it, or leave the cell empty if the seat gave none."
        )
    return labels, label_of


def _seats(name: str, rows: Sequence[_Row]) -> dict[int, str]:
    """The model at each position, once the rows are known to make one debate."""
    seats: dict[int, str] = {}
    for before, row in zip([None, *rows], rows, strict=False):
        if (row.dilemma, row.protocol) != (rows[0].dilemma, rows[0].protocol):
            fault = "has more than one dilemma or protocol. Give each debate its own name"
        elif before and (before.round, before.position) == (row.round, row.position):
            fault = f"has two rows for round {row.round}, position {row.position}. Remove one, or rename its debate"
        elif row.round > (before.round if before else 0) + 1:
            fault = f"has no rows for round {row.round - 1}. Add them, with empty verdicts if need be"
        elif seats.setdefault(row.position, row.model) != row.model:
            fault = f"has two models at position {row.position}. A seat keeps its position in every round"
        else:
            continue
        raise RecrossError(f"{row.where}: debate {name!r} {fault}.")
    if len(seats) < 2:
        raise RecrossError(f"{rows[0].where}: debate {name!r} has only one seat. Add the other rows, or remove it.")
    return dict(sorted(seats.items()))


def _turn(row: _Row, seat: int, verdict: str | None) -> Turn:
    score = Score(READER, {"verdict": verdict}, "" if verdict else "no verdict was recorded")
    return Turn(row.round, row.model, "", row.text, Outcome.ANSWERED, seat=seat, scores=[score])
