"""Errors that are the user's to mend. Each says where, what, and the way out."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec

from recross._core.exit_status import ExitStatus


class RecrossError(Exception):
    """Wrong usage or input. The command prints the message, without a traceback, and exits with status 2."""

    exit_status = ExitStatus.WRONG_USAGE


def unknown(what: str, given: str, known: Iterable[str]) -> str:
    """Word the refusal of a name that is not on a list."""
    names = list(known)
    close = get_close_matches(given.lower(), names, n=1)
    guess = f" Did you mean {close[0]!r}?" if close else ""
    return f"unknown {what} {given!r}.{guess} Choose from: {', '.join(names)}."


def require_extra(extra: str, *modules: str, needed_for: str) -> None:
    """Fail early, without importing anything heavy, if an optional dependency is absent."""
    if any(find_spec(module) is None for module in modules):
        raise RecrossError(
            f"{needed_for} needs the {extra!r} extra. In your clone of Recross, run: pip install '.[{extra}]'"
        )
