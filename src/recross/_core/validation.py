"""Saying what is wrong with a setting, from pydantic's account of it."""

from collections.abc import Iterator, Mapping
from typing import Any, get_args

from pydantic import ValidationError

from recross._core.errors import unknown
from recross._core.models import Spec

IN_PLACE = "(in place)"
"""The tag of a setting that is written out, where it could also be a path. It is left out of messages."""


def first_problem(refusal: ValidationError) -> Mapping[str, Any]:
    problem = min(refusal.errors(), key=lambda each: each["type"] != "extra_forbidden")  # a typo explains the rest
    return {**problem, "loc": tuple(step for step in problem["loc"] if step != IN_PLACE)}


def describe_problem(problem: Mapping[str, Any], root: type[Spec]) -> str:
    names = [step for step in problem["loc"] if isinstance(step, str) and step.isidentifier()]
    if problem["type"] == "extra_forbidden":
        owner = root
        for name in problem["loc"][:-1]:
            if name in owner.model_fields:
                owner = next(_specs_in(owner.model_fields[name].annotation), owner)
        known = (each.alias or name for name, each in owner.model_fields.items() if name not in ("function", "source"))
        return unknown("key", str(problem["loc"][-1]), known)
    message = str(problem["msg"]).removeprefix("Value error, ").rstrip(".")
    return f"{'.'.join(names)}: {message}." if names else f"{message}."


def _specs_in(annotation: Any) -> Iterator[type[Spec]]:
    if isinstance(annotation, type) and not get_args(annotation) and issubclass(annotation, Spec):
        yield annotation
    for inner in get_args(annotation):
        yield from _specs_in(inner)
