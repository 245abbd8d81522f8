"""One record of an input file, which knows where it came from."""

import json
import math
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from recross._core.text import fold, well_formed
from recross._reading.omissions import BadRecord, Omissions

_YES = {"true", "yes", "y", "1", "1.0", "x", "是", "wahr", "vrai"}
_NO = {"false", "no", "n", "0", "0.0", "否", "falsch", "faux"}
_fold_key = lru_cache(maxsize=1024)(fold)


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

    def inner(self, data: Any) -> "Record":
        """A nested part of this record, whose errors point to the same place."""
        return Record(self.source, self.line, self.number, data, self.omissions)

    @cached_property
    def fields(self) -> dict[str, Any]:
        """The fields under their folded names: 'Control Of' is control_of."""
        if not isinstance(self.data, dict):
            raise self.error(f"expected a record with named fields, found {_shown(self.data)}.")
        return {_fold_key(str(name)): value for name, value in self.data.items()}

    def get(self, *names: str) -> Any:
        """The first of these fields that is not blank."""
        for name in names:
            value = self.fields.get(name)
            # pandas writes an empty cell into JSON as NaN.
            is_blank = not value.strip() if isinstance(value, str) else isinstance(value, float) and math.isnan(value)
            if value is not None and not is_blank:
                return value
        return None

    def text(self, *names: str) -> str | None:
        value = self.get(*names)
        if isinstance(value, list | dict):
            raise self.error(f"{names[0]!r} should be text, not {_shown(value)}.")
        return None if value is None else as_text(value)

    def flag(self, name: str) -> bool:
        word = (self.text(name) or "no").casefold().rstrip(".。")
        if word not in _YES | _NO:
            raise self.error(f"{name!r} is {_shown(word)}. Write true or false.")
        return word in _YES

    def items(self, *names: str) -> list[Any] | None:
        """A list field. A table cell holds one as JSON, or as one item a line."""
        value = self.get(*names)
        if value is None or isinstance(value, list):
            return value
        if not isinstance(value, str):
            raise self.error(f"{names[0]!r} should be a list, not {_shown(value)}.")
        if not value.lstrip().startswith("["):
            return [line for line in value.splitlines() if line.strip()]
        try:
            return list(json.loads(value))
        except (ValueError, RecursionError) as problem:
            raise self.error(f"{names[0]!r} opens like a JSON list but is not one ({problem}).") from None

    def tags(self, *, besides: Collection[str]) -> dict[str, str]:
        """The remaining plain fields, to group figures by."""
        plain = (name for name, value in self.fields.items() if not isinstance(value, list | dict))
        return {name: text for name in plain if name and name not in besides and (text := self.text(name))}


def as_text(value: object) -> str:
    """A scalar as text, the same whichever file format or system carried it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return well_formed(str(value).replace("\r\n", "\n").strip())


def _shown(value: object) -> str:
    return "a list" if isinstance(value, list) else "a mapping" if isinstance(value, dict) else repr(value)[:60]
