"""A span's attributes. OpenTelemetry has no nested values, so conventions spell a structure out in dotted names."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from recross._reading import limits
from recross._reading.logs.spans import is_recorded
from recross._reading.messages.parts import written_out

_DETAILS_EVENT = "gen_ai.client.inference.operation.details"


class Attributes:
    def __init__(self, given: Mapping[str, Any], events: Sequence[tuple[str, Mapping[str, Any]]]) -> None:
        self.events = events
        self.values = dict(_dotted(given))
        for name, attributes in events:
            if name == _DETAILS_EVENT or name.startswith("gen_ai.content."):
                self.values = dict(attributes) | self.values
        self._groups = {name.partition(".")[0] for name in self.values}

    def has(self, *groups: str) -> bool:
        """Whether any name begins with one of these words."""
        return not self._groups.isdisjoint(groups)

    def get(self, *names: str) -> Any:
        for name in names:
            if is_recorded(self.values.get(name)):
                return self.values[name]
        return None

    def text(self, *names: str) -> str:
        value = self.get(*names)
        return "" if value is None else written_out(value).strip('"')

    def listed(self, prefix: str) -> list[dict[str, Any]]:
        """The mappings that names such as PREFIX.0.role spell out, in the order of their numbers."""
        tree: dict[str, Any] = {}
        start = f"{prefix}."
        for name, value in self.values.items():
            if name.startswith(start):
                _put(tree, name.removeprefix(start).split(".")[: limits.NESTING], value)
        items = _with_lists(tree) if tree else self.values.get(prefix)
        return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _dotted(given: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Some exports nest the attributes. Each is then there under its dotted name too."""
    for name, value in given.items():
        yield f"{prefix}{name}", value
        if isinstance(value, dict):
            yield from _dotted(value, f"{prefix}{name}.")


def _put(tree: dict[str, Any], path: list[str], value: Any) -> None:
    for step in path[:-1]:
        if not isinstance(tree.get(step), dict):
            tree[step] = {}
        tree = tree[step]
    tree.setdefault(path[-1], value)


def _with_lists(tree: Any) -> Any:
    if not isinstance(tree, dict):
        return tree
    if tree and all(name.isdecimal() and len(name) < 9 for name in tree):
        return [_with_lists(tree[name]) for name in sorted(tree, key=int)]
    return {name: _with_lists(value) for name, value in tree.items()}
