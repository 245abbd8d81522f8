"""What a message is taken apart into, and the view of a mapping that the taking apart uses."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from recross._core.messages import retrieved
from recross._core.text import well_formed
from recross._reading.cells import is_prose
from recross._reading.record import as_text, field_name, is_blank

RETRIEVED = retrieved("")["name"]


class Call(NamedTuple):
    id: str
    name: str
    arguments: str
    """As they came. Where they could not be read this is no JSON object, so that no condition passes on a guess."""


class Result(NamedTuple):
    """What a tool returned. With neither an id nor a name, it is context that the product looked up."""

    call_id: str
    name: str
    content: str
    is_error: bool = False


class Reasoning(NamedTuple):
    text: str


class Unseen(NamedTuple):
    """Something that is there and cannot be read, such as an image."""

    what: str


class Cited(NamedTuple):
    """An address, a title or a quotation that a user may see beside the text."""

    text: str


class UnknownField(NamedTuple):
    """A field beside the text that holds text too, and of which nothing says whether a user sees it."""

    name: str


Part = str | Call | Result | Reasoning | Unseen | Cited | UnknownField


class LoggedMessage(NamedTuple):
    role: str
    """system, user, assistant or tool."""
    parts: list[Part]


@dataclass
class Fields:
    """A mapping under folded names, which remembers what has not been asked for."""

    unread: dict[str, Any] = field(default_factory=dict)
    blank: set[str] = field(default_factory=set)
    """The names that are there with nothing in them."""

    @classmethod
    def of(cls, given: Mapping[Any, Any]) -> "Fields":
        fields = cls()
        fields.add(given)
        return fields

    def add(self, given: Mapping[Any, Any]) -> None:
        for name, value in given.items():
            if is_blank(value):
                self.blank.add(field_name(str(name)))
            else:
                self.unread[field_name(str(name))] = value

    def take(self, *names: str) -> Any:
        for name in names:
            if name in self.unread:
                return self.unread.pop(name)
        return None

    def text(self, *names: str) -> str:
        value = self.take(*names)
        return "" if value is None else written_out(value)


def written_out(value: Any) -> str:
    """Text as it is, and a structure as JSON."""
    if isinstance(value, list | dict):
        return well_formed(json.dumps(value, ensure_ascii=False, default=str))
    return as_text(value)


def could_hold_speech(value: Any) -> bool:
    return is_prose(value) or (isinstance(value, list | dict) and bool(value))
