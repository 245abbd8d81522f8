"""The user's own code: finding it by its name, module:function, and saying how it failed."""

import hashlib
import inspect
import os
import pkgutil
import re
import sys
import traceback
from collections.abc import Callable
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from recross._core.errors import RecrossError
from recross._core.secrets import redact
from recross._core.text import well_formed

_SECRET_NAME_ENDINGS = ("KEY", "TOKEN", "SECRET", "PASSWORD")
_KEY = re.compile(r"\b(?:sk|pk|hf|ghp|xox\w)[-_][\w-]{8,}|(?<=Bearer )\S{8,}")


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


def import_from_working_folder(name: str, where: str) -> Callable[..., Any]:
    """`import_function`, for a function that is defined in the user's own project. Nothing else is even imported."""
    refusal = RecrossError(
        f"{where}: this case would run {name}, which is not defined in the working folder. "
        "Run the command there, or name the function in your --policy."
    )
    module, colon, _ = name.partition(":")
    package = module.partition(".")[0]
    local = PathFinder.find_spec(package, [str(Path.cwd())]) if colon and package.isidentifier() else None
    if local is None:
        raise refusal
    installed = None if package == "__main__" else find_spec(package)
    if installed and installed.origin != local.origin:  # Python would import this one first
        raise refusal
    function = import_function(name, where)
    file = _file_of(function)
    if file is None or not file.is_relative_to(Path.cwd().resolve()) or "site-packages" in file.parts:
        raise refusal  # the module has only imported it
    return function


def version_of_file(code: Callable[..., Any]) -> str:
    """Changes with any edit to the file that defines this function or class, since it may use the rest of that file."""
    file = _file_of(code)
    return hashlib.sha256(file.read_bytes()).hexdigest()[:16] if file and file.is_file() else ""


def in_safe_words(problem: BaseException) -> str:
    """The kind and the message of an exception in the user's code, without anything that could be a key."""
    while isinstance(problem, BaseExceptionGroup):
        problem = problem.exceptions[0]
    secrets = [value for name, value in os.environ.items() if name.upper().endswith(_SECRET_NAME_ENDINGS)]
    message = _KEY.sub("[hidden]", redact(well_formed(str(problem)), secrets))
    return f"{type(problem).__name__}: {message}".removesuffix(": ")[:500]


def where_it_raised(problem: BaseException) -> str:
    """`in_safe_words`, with the line of the user's function."""
    frames = traceback.extract_tb(problem.__traceback__)[1:]  # the first is our own call
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    place = f", at {Path(own[-1].filename).name}:{own[-1].lineno}" if own else ""
    return in_safe_words(problem) + place


def _file_of(code: Callable[..., Any]) -> Path | None:
    try:
        return Path(inspect.getfile(inspect.unwrap(code))).resolve()
    except (OSError, TypeError):
        return None
