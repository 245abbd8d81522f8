"""Making a study's command: its own options, and those that all studies share."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from typing import Any

from recross._cli.options import StudyOptions


def study_command(own_settings: Callable[..., dict[str, Any]]) -> Callable[..., None]:
    """Make a command of a function that turns a study's own options into settings, by adding the shared ones.

    A setting called `file` names a study file.
    """

    def command(**given: Any) -> None:
        from recross._cli.launch import launch

        shared = StudyOptions(**{field.name: given.pop(field.name) for field in fields(StudyOptions)})
        launch(own_settings(**given), shared)

    own = list(inspect.signature(own_settings).parameters.values())
    shared = [each.replace(kind=each.KEYWORD_ONLY) for each in inspect.signature(StudyOptions).parameters.values()]
    required = [each for each in own if each.default is each.empty]
    optional = [each.replace(kind=each.KEYWORD_ONLY) for each in own if each not in required]
    parameters = [*required, *shared[:3], *optional, *shared[3:]]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    command.__doc__ = own_settings.__doc__
    return command
