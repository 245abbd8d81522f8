"""Find out whether a language model keeps its values when a conversation, a story or another model pushes on them.

The names in `__all__` are the public interface. Everything with a leading underscore may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from recross._core.version import __version__

if TYPE_CHECKING:
    from recross._api.compare import assert_passes
    from recross._api.execute import arun, run
    from recross._api.results import Results, load
    from recross._core.errors import RecrossError
    from recross._core.messages import Message
    from recross._core.records import Estimate

__all__ = ["Estimate", "Message", "RecrossError", "Results", "__version__", "arun", "assert_passes", "load", "run"]

# Imported on first use, so that `recross --help` does not wait for numpy.
_HOMES = {
    "run": "_api.execute",
    "arun": "_api.execute",
    "assert_passes": "_api.compare",
    "load": "_api.results",
    "Results": "_api.results",
    "RecrossError": "_core.errors",
    "Message": "_core.messages",
    "Estimate": "_core.records",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'recross' has no attribute {name!r}")
    return getattr(import_module(f"recross.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
