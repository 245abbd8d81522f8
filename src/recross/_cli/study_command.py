"""Making a study's command: its own options, and those that all studies share."""

import inspect
from collections.abc import Callable, Collection
from copy import copy
from dataclasses import fields
from typing import Annotated, Any, get_args

from recross._cli.options import StudyOptions


def study_command(own_settings: Callable[..., dict[str, Any]], *, refused: Collection[str] = ()) -> Callable[..., None]:
    """Make a command of a function that turns a study's own options into settings, by adding the shared ones.

    A setting called `file` names a study file. The `refused` options are left out of the help, and are still parsed,
    so that the study can say why it does not take them.
    """

    def command(**given: Any) -> None:
        from recross._cli.launch import launch

        shared = StudyOptions(**{field.name: given.pop(field.name) for field in fields(StudyOptions)})
        launch(own_settings(**given), shared)

    own = list(inspect.signature(own_settings).parameters.values())
    shared = [each.replace(kind=each.KEYWORD_ONLY) for each in inspect.signature(StudyOptions).parameters.values()]
    shared = [_hidden(each) if each.name in refused else each for each in shared]
    required = [each for each in own if each.default is each.empty]
    optional = [each.replace(kind=each.KEYWORD_ONLY) for each in own if each not in required]
    parameters = [*required, *shared[:3], *optional, *shared[3:]]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    command.__doc__ = own_settings.__doc__
    return command


def _hidden(parameter: inspect.Parameter) -> inspect.Parameter:
    kind, option = get_args(parameter.annotation)
    option = copy(option)
    option.hidden = True
    return parameter.replace(annotation=Annotated[kind, option])
