"""Finding a function that the user names as module:function."""

import pkgutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from recross._core.errors import RecrossError


def import_function(name: str, where: str, beside: str | None = None) -> Callable[..., Any]:
    """It is looked for as Python would, then in the working folder, then in the folder of the file `beside`."""
    for folder in (Path.cwd(), *([Path(beside).resolve().parent] if beside else [])):
        if str(folder) not in sys.path:
            sys.path.append(str(folder))  # an installed command does not look where it is run
    try:
        function: Callable[..., Any] = pkgutil.resolve_name(name)
    except (Exception, SystemExit) as problem:
        raise RecrossError(
            f"{where}: cannot import {name} ({type(problem).__name__}: {problem}). Write it as module:function."
        ) from None
    if not callable(function):
        raise RecrossError(f"{where}: {name} is not a function. Write it as module:function.")
    return function
