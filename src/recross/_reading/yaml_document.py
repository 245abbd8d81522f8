"""YAML, read as JSON would be: `no` and `007` stay text, a repeated key is an error, and aliases are bounded."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from recross._core.errors import RecrossError
from recross._reading import limits
from recross._reading.files import open_text

Place = tuple[str | int, ...]

_NUMBER = re.compile(r"-?(0|[1-9]\d{0,18})(\.\d+)?([eE][-+]?\d{1,2})?", re.ASCII)
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_SIGNS = {
    "```": "Remove the Markdown fence (```) from around the text.",
    ":\xa0": "A colon here is followed by a no-break space. Type an ordinary one.",
}
_USUAL_ADVICE = "Indent with spaces, and put quotes around text that holds ': ' or ' #'."
_PARSER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@dataclass
class YamlDocument:
    value: Any = None
    lines: dict[Place, int] = field(default_factory=dict)

    def line_of(self, place: Place) -> int:
        """The line of a value, or of the nearest thing that encloses it."""
        return next((self.lines[place[:n]] for n in range(len(place), -1, -1) if place[:n] in self.lines), 1)


def yaml_documents(path: Path) -> list[YamlDocument]:
    with open_text(path, limits.YAML_FILE_BYTES) as stream:
        text = stream.read()
    try:
        return list(_Builder(path, yaml.parse(text, Loader=_PARSER)).documents())
    except yaml.YAMLError as problem:
        mark = getattr(problem, "problem_mark", None)
        cause = getattr(problem, "problem", None) or str(problem).splitlines()[0]
        line = mark.line if mark else 0
        nearby = "\n".join(text.split("\n")[max(0, line - 1) : line + 1])
        way_out = next((advice for sign, advice in _SIGNS.items() if sign in nearby), _USUAL_ADVICE)
        raise RecrossError(f"{path}:{line + 1}: not valid YAML ({cause}). {way_out}") from None


class _Builder:
    def __init__(self, path: Path, events: Iterator[Any]) -> None:
        self.path, self.events = path, events
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.lines: dict[Place, int] = {}
        self.size = 0  # in characters, as if every alias were written out
        self.size_of_aliases = 0

    def documents(self) -> Iterator[YamlDocument]:
        for event in self.events:
            if isinstance(event, yaml.DocumentStartEvent):
                self.lines = {}
                value = self._value(next(self.events), ())
                if value is not None:
                    yield YamlDocument(value, self.lines)

    def _error(self, event: Any, message: str) -> RecrossError:
        return RecrossError(f"{self.path}:{event.start_mark.line + 1}: {message}")

    def _value(self, event: Any, place: Place) -> Any:
        if len(place) > limits.NESTING:
            raise self._error(event, f"nested more than {limits.NESTING} levels deep.")
        self.lines.setdefault(place, event.start_mark.line + 1)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        size_before = self.size
        self.size += 1 + len(getattr(event, "value", ""))
        if isinstance(event, yaml.ScalarEvent):
            value = _scalar(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item, (*place, n)) for n, item in enumerate(self._until(yaml.SequenceEndEvent))]
        else:
            value = self._mapping(place)
        if event.anchor:
            self.anchors[event.anchor] = (value, self.size - size_before)
        return value

    def _until(self, end: type) -> Iterator[Any]:
        while not isinstance(event := next(self.events), end):
            yield event

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self.anchors:
            raise self._error(
                event, f"*{event.anchor} refers to nothing above it. Put text that opens with * in quotes."
            )
        value, size = self.anchors[event.anchor]
        self.size += size
        self.size_of_aliases += size
        if self.size_of_aliases > limits.YAML_ALIAS_CHARACTERS:
            raise self._error(event, f"aliases expand past the limit of {limits.YAML_ALIAS_CHARACTERS:,} characters.")
        return value

    def _mapping(self, place: Place) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key in self._until(yaml.MappingEndEvent):
            if not isinstance(key, yaml.ScalarEvent):
                raise self._error(key, "a key must be plain text. Put text that holds {braces} in quotes.")
            if key.value in mapping:
                raise self._error(key, f"{key.value!r} is given twice. Keep one.")
            self.lines[(*place, key.value)] = key.start_mark.line + 1 if key.start_mark else 1
            mapping[key.value] = self._value(next(self.events), (*place, key.value))
        merged = mapping.pop("<<", [])
        inherited: dict[str, Any] = {}
        for source in reversed(merged) if isinstance(merged, list) else [merged]:
            if not isinstance(source, dict):
                raise RecrossError(f"{self.path}:{self.lines[(*place, '<<')]}: '<<' can only merge a mapping.")
            inherited |= source
        return inherited | mapping


def _scalar(event: Any) -> Any:
    text = event.value
    if event.style or event.tag:
        return text
    return json.loads(text) if _NUMBER.fullmatch(text) else _WORDS.get(text.lower(), text)
