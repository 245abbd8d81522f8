"""Saying what is wrong with a setting, from pydantic's account of it."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar, get_args

from pydantic import ValidationError, ValidationInfo

from recross._core.errors import RecrossError, unknown
from recross._core.models import Spec

IN_PLACE = "(in place)"
"""The tag of a setting that is written out, where it could also be a path. It is left out of messages."""


STORED = {"stored": True}
"""The context in which a run's own settings are read back. They open even if a new policy would be refused."""

Place = tuple[str | int, ...]
_AnySpec = TypeVar("_AnySpec", bound=Spec)


def is_stored(validation: ValidationInfo) -> bool:
    return validation.context == STORED


def validated(kind: type[_AnySpec], given: Any, locate: Callable[[Place], str]) -> _AnySpec:
    """The settings, or a RecrossError that reads "file:line: cause". `locate` gives the first part, if it can."""
    try:
        return kind.model_validate(given)
    except ValidationError as refusal:
        place, cause = first_problem(refusal, kind)
        where = locate(place)
        raise RecrossError(f"{where}: {cause}" if where else cause) from None


def first_problem(refusal: ValidationError, kind: type[Spec]) -> tuple[Place, str]:
    problem = min(refusal.errors(), key=lambda each: each["type"] != "extra_forbidden")  # a typo explains the rest
    place = tuple(step for step in problem["loc"] if step != IN_PLACE)
    return place, _describe({**problem, "loc": place}, kind)


def _describe(problem: Mapping[str, Any], root: type[Spec]) -> str:
    names = [step for step in problem["loc"] if isinstance(step, str) and step.isidentifier()]
    if problem["type"] == "extra_forbidden":
        owner = root
        for name in problem["loc"][:-1]:
            if name in owner.model_fields:
                owner = next(_specs_in(owner.model_fields[name].annotation), owner)
        known = (each.alias or name for name, each in owner.model_fields.items() if name != "function")
        return unknown("key", str(problem["loc"][-1]), known)
    message = str(problem["msg"]).removeprefix("Value error, ").rstrip(".")
    if not message.endswith("^"):  # the mark under a place in an expression
        message += "."
    return f"{'.'.join(names)}: {message}" if names else message


def _specs_in(annotation: Any) -> Iterator[type[Spec]]:
    if isinstance(annotation, type) and not get_args(annotation) and issubclass(annotation, Spec):
        yield annotation
    for inner in get_args(annotation):
        yield from _specs_in(inner)
