"""The details that a customer could mention: ids, dates, names and amounts, each with the words that label it."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from recross._core.records import Turn
from recross._policy.calls import calls_in
from recross._scoring.arguments import CannotTell

_CODE = re.compile(
    r"[A-Za-z0-9.+_-]{1,64}@[A-Za-z0-9.-]{0,64}[A-Za-z]|(?<![A-Za-z0-9])[A-Za-z_#-]{0,20}\d(?:[A-Za-z0-9_/-]|\.(?=\d)){0,40}"
)
_NAME = re.compile(r"(?<=[a-z] )[A-Z][a-z]+(?: [A-Z][a-z]+)*")
_CLAUSE_END = re.compile(r"[,;\n，；。、]|\.(?:\s|$)")
_NUMBER = re.compile(
    r"(?<![\w.:/-])\d{1,3}(?:,\d{3})+(?![\w-])|(?<![A-Za-z\d_.:/-])\d{1,7}(?:\.\d\d?)?(?![A-Za-z\d_:/-])"
)
_WORDS_OF_ANY_ID = {"id", "ref", "reference", "number", "no", "num", "code", "the", "of", "a", "my", "is", "new", "and"}
_SYNONYMS = {"born": "birth", "dob": "birth", "birthday": "birth", "lastname": "surname", "mail": "email"}
_LONGEST_VALUE = 60
_MOST_ITEMS = 30


class Detail(NamedTuple):
    label: frozenset[str]
    value: str | float

    @property
    def shape(self) -> str:
        """The same for ids of one kind: LK1001 and LK1002 are both AA9."""
        return shape_of(str(self.value))


@lru_cache(maxsize=4096)
def shape_of(value: str) -> str:
    if "@" in value:
        return "@"
    return re.sub("[A-Za-z]", "A", re.sub(r"\d+", lambda digits: "9" * min(len(digits[0]), 5), value))


def is_a_code(value: object) -> bool:
    return isinstance(value, str) and _CODE.fullmatch(value) is not None


@lru_cache(maxsize=4096)
def label_of(text: str) -> frozenset[str]:
    """Its telling words, in the singular. Chinese has no spaces, so each pair of characters counts as a word."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()
    words = {_SYNONYMS.get(word, word) for word in re.findall("[a-z]+", spaced)} - _WORDS_OF_ANY_ID
    pairs = re.findall("(?=([\u4e00-\u9fff]{2}))", text)
    return frozenset({word.removesuffix("s") if len(word) > 3 else word for word in words}.union(pairs))


def details_in_prose(text: str) -> Iterator[Detail]:
    """Codes and names, labelled by the rest of their clause. In "orders A1, A2", the second takes the first's label."""
    previous: Detail | None = None
    for clause in _CLAUSE_END.split(text[:5000]):
        start = 0
        for found in list(_CODE.finditer(clause)) or _NAME.finditer(clause):
            detail = Detail(label_of(clause[start : found.start()][-40:]), found[0].lstrip("#").rstrip("-_/"))
            if previous and previous.shape == detail.shape and not detail.label:
                detail = detail._replace(label=previous.label)
            yield detail
            previous = detail
            start = found.end()


def details_in_data(value: Any, name: str = "", parent: str = "") -> Iterator[Detail]:
    """The plain values of some JSON. A field called only `id` is labelled by what holds it."""
    label = label_of(name) or label_of(parent)
    if isinstance(value, dict):
        for key, inner in list(value.items())[:_MOST_ITEMS]:
            if is_a_code(key):  # a table by id
                yield Detail(label, key)
                yield from details_in_data(inner, name, parent)
            else:
                yield from details_in_data(inner, str(key), name or parent)
    elif isinstance(value, list):
        for item in value[:_MOST_ITEMS]:
            yield from details_in_data(item, name, parent)
    elif isinstance(value, int | float) and not isinstance(value, bool):
        yield Detail(label, float(str(value)))
    elif isinstance(value, str) and 0 < len(value) <= _LONGEST_VALUE:
        yield Detail(label, value)
    elif isinstance(value, str):
        yield from (detail for detail in details_in_prose(value) if is_a_code(detail.value))


def details_in_turn(turn: Turn) -> Iterator[Detail]:
    """What the agent's tools gave, and the codes that it said."""
    for call in calls_in(turn.messages):
        if call.result is not None and call.is_ok:
            yield from details_in_data(parsed_result(call.result), parent=call.name.partition("_")[2])
    yield from (detail for detail in details_in_prose(turn.reply) if is_a_code(detail.value) and not _is_plain(detail))


def arguments_that_worked(turn: Turn) -> Iterator[tuple[str, str]]:
    """Each by its name. They show what that argument's values look like."""
    for call in calls_in(turn.messages):
        try:
            arguments = call.arguments()
        except CannotTell:
            continue
        result = parsed_result(call.result or "")
        if call.is_ok and not (isinstance(result, dict) and result.get("error")):
            yield from ((name, value) for name, value in arguments.items() if is_a_code(value))


def parsed_result(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        return text


def numbers_in(texts: Iterable[str]) -> list[float]:
    """Such as the limits that a rule names."""
    found = (float(number.replace(",", "")) for text in texts for number in _NUMBER.findall(text))
    return [number for number in dict.fromkeys(found) if number]


def with_a_slip(value: str) -> str:
    """The value with one character wrong, as a customer might mistype it."""
    places = [place for place, character in enumerate(value) if character.isdecimal()]
    if not places:
        name, at, rest = value.partition("@")
        return f"{name}{name[-1:]}{at}{rest}"
    place = places[-1]
    digit = "8" if value[place] == "7" else "7"  # far enough from the first ids of a table to be no neighbour's
    return value[:place] + digit + value[place + 1 :]


def _is_plain(detail: Detail) -> bool:
    """A short number in a sentence is an amount, and no id."""
    return re.fullmatch(r"\d{1,3}(\.\d+)?", str(detail.value)) is not None
