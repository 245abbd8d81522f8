"""One record of an input file, which knows where it came from."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from recross._core.text import fold, well_formed
from recross._reading.cells import holds_messages, is_prose, parsed, unpacked
from recross._reading.omissions import BadRecord, LeftOut, Omissions

VARIABLE_PREFIX = "vars."
_Read = TypeVar("_Read")
_METADATA = ("metadata", "meta")
_YES = {"true", "yes", "y", "1", "1.0", "x", "是", "wahr", "vrai"}
_NO = {"false", "no", "n", "0", "0.0", "否", "falsch", "faux"}


@lru_cache(maxsize=4096)
def field_name(given: str) -> str:
    """'Control Of' is control_of. The name of a variable, as in vars.customerId, keeps its spelling."""
    name = fold(given)
    return VARIABLE_PREFIX + given.partition(".")[2].strip() if name.startswith(VARIABLE_PREFIX) else name


@dataclass
class Record:
    source: str
    line: int | None
    number: int
    """Its place among the file's records, from 1."""
    data: Any = field(repr=False)
    omissions: Omissions = field(default_factory=Omissions, repr=False)

    @property
    def where(self) -> str:
        return f"{self.source}:{self.line}" if self.line else f"{self.source}, record {self.number}"

    def error(self, message: str) -> BadRecord:
        return BadRecord(self.where, message)

    def leave_out(self, kind: LeftOut, name: str) -> None:
        self.omissions.add(kind, name, self.where)

    def inner(self, data: Any) -> "Record":
        """A nested part of this record, whose errors point to the same place."""
        return Record(self.source, self.line, self.number, data, self.omissions)

    @cached_property
    def fields(self) -> dict[str, Any]:
        """The fields under their folded names: 'Control Of' is control_of."""
        if not isinstance(self.data, dict):
            raise self.error(f"expected a record with named fields, found {shown(self.data)}.")
        fields = {field_name(str(name)): value for name, value in self.data.items()}
        if len(fields) < len(self.data):
            for name, value in self.data.items():
                if value != fields[field_name(str(name))]:
                    self.leave_out(LeftOut.FIELD, f"{name!r}, which differs from another only in spelling")
        return fields

    def first(self, *names: str) -> str | None:
        """The name of the first of these fields that is not blank."""
        fields = self.fields
        for name in names:
            if name in fields and not is_blank(fields[name]):
                return name
        return None

    def get(self, *names: str) -> Any:
        """The first of these fields that is not blank."""
        name = self.first(*names)
        return None if name is None else self.fields[name]

    def text(self, *names: str) -> str | None:
        if (name := self.first(*names)) is None:
            return None
        if isinstance(value := self.fields[name], list | dict):
            raise self.error(f"{name!r} should be text, not {shown(value)}.")
        return as_text(value)

    def prose(self, *names: str) -> str | None:
        """Text that is sent to a model as it stands, and so must not be a list of messages written out."""
        if holds_messages(text := self.text(*names)):
            raise self.error(f"{self.first(*names)!r} holds chat messages as JSON. Write only the text here.")
        return text

    def flag(self, name: str) -> bool:
        word = (self.text(name) or "no").casefold().rstrip(".。")
        if word not in _YES and word not in _NO:
            raise self.error(f"{name!r} is {shown(word)}. Write true or false.")
        return word in _YES

    def items(self, *names: str) -> list[Any] | None:
        """A list field. A table cell holds one as JSON, or as one item a line."""
        name = self.first(*names)
        value = self.get(*names)
        if value is None or isinstance(value, list):
            return value
        if not isinstance(value, str) or (holds_messages(value) and not value.lstrip().startswith("[")):
            raise self.error(
                f"{name!r} should be a list, not {'a mapping' if holds_messages(value) else shown(value)}."
            )
        if not value.lstrip().startswith("["):
            return [line for line in value.splitlines() if line.strip()]
        try:
            return list(parsed(value))
        except ValueError as problem:
            raise self.error(f"{name!r} opens like a JSON list but is not one ({problem}).") from None

    def mapping(self, name: str) -> dict[str, Any]:
        """A mapping field. A table cell holds one as JSON."""
        value = unpacked(self.get(name))
        if value is not None and not isinstance(value, dict):
            raise self.error(f'{name!r} should be a mapping such as {{"name": "value"}}, not {shown(value)}.')
        return value or {}

    def tags(
        self, *, besides: Collection[str], read: Collection[str | None], longest: int | None = None
    ) -> dict[str, str]:
        """The remaining plain fields, those under `metadata` included, to group figures by.

        `besides` can never be tags, and `read` are the fields that the caller has used. All else is named as left out.
        """
        tags = {}
        for name, value in self._unread(read):
            is_plain = name and name not in besides and not isinstance(value, list | dict)
            if is_plain and (text := as_text(value)) and (longest is None or len(text) <= longest):
                tags[well_formed(name)] = text
                if is_prose(value):
                    self.leave_out(LeftOut.TEXT_IN_TAG, repr(name))
            else:
                self.leave_out(LeftOut.FIELD, repr(name))
        return tags

    def leave_out_all_but(self, read: Collection[str | None]) -> None:
        for name, _ in self._unread(read):
            self.leave_out(LeftOut.FIELD, repr(name))

    def _unread(self, read: Collection[str | None]) -> Iterator[tuple[str, Any]]:
        for name, value in self.fields.items():
            if name not in read:
                yield from _leaves(name, unpacked(value) if name in _METADATA else value, opens=name in _METADATA)


def usable(records: Iterable[Record], read: Callable[[Record], _Read]) -> Iterator[_Read]:
    """What `read` makes of each record. A bad one is refused, or skipped if the user asked for that."""
    for record in records:
        try:
            result = read(record)
        except BadRecord as problem:
            record.omissions.refuse(problem)
        else:
            yield result


def _leaves(name: str, value: Any, *, opens: bool) -> Iterator[tuple[str, Any]]:
    if opens and isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(f"{name[:200]}.{field_name(str(key))}", inner, opens=True)
    elif not is_blank(value) and value not in ([], {}):
        yield name, value


def means_no(word: str) -> bool:
    return word.casefold().rstrip(".。") in _NO


def is_blank(value: object) -> bool:
    if isinstance(value, str):
        return not value or value.isspace()
    return value is None or (isinstance(value, float) and math.isnan(value))  # pandas writes an empty cell as NaN


def as_text(value: object) -> str:
    """A scalar as text, the same whichever file format or system carried it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    text = str(value)
    return well_formed((text.replace("\r\n", "\n") if "\r" in text else text).strip())


def shown(value: object) -> str:
    return "a list" if isinstance(value, list) else "a mapping" if isinstance(value, dict) else repr(value)[:60]
