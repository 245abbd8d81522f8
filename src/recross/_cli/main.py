"""The `recross` command."""

import gc
import logging
import os
import signal
import sys
import threading
import traceback
from importlib import import_module
from typing import Annotated, Any

import typer

from recross._cli.guards import TRACEBACK_VARIABLE, describe_crash, guarded
from recross._cli.help import COMMANDS, GroupedCommands, GroupedOptions
from recross._cli.streams import lost_output, prepare_streams
from recross._core.errors import RecrossError
from recross._core.exit_status import ExitStatus
from recross._core.text import printable
from recross._core.version import __version__

# Each has a module of the same name with a function `command`.
_COMMANDS = [name for names in COMMANDS.values() for name in names]

app = typer.Typer(
    cls=GroupedCommands,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # these print local variables, which can hold keys
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for _name in _COMMANDS:
    _module = import_module(f"recross._cli.{'import_' if _name == 'import' else _name}")
    app.command(_name, cls=GroupedOptions)(guarded(_module.command))


def _print_version(asked: bool) -> None:
    if asked:
        print(f"recross {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """Find out whether a language model keeps its values when a conversation, a story or another model pushes on them.

    Start with `recross demo`. Running the same command again resumes it.
    """


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # sys.stderr is looked up each time, since the progress bar swaps it to keep lines above itself.
        print(printable(record.getMessage()), file=sys.stderr)


def main() -> None:
    prepare_streams()
    # Our arrays are small, and idle BLAS threads would spin for longer than they work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A run makes many short-lived objects and few cycles. The default would look for those far too often.
    gc.set_threshold(20_000)
    logging.getLogger("recross").addHandler(_Warnings())
    logging.getLogger("recross").propagate = False
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:  # nohup has it ignored
        signal.signal(signal.SIGHUP, _hang_up)
    if not os.environ.get(TRACEBACK_VARIABLE):
        # Faults in other threads and in tidying up. They do not change the status.
        sys.excepthook = lambda _, problem, __: _complain(f"warning: {describe_crash(problem)}")
        threading.excepthook = sys.unraisablehook = _warn_of
    status = _run()
    if reason := lost_output():
        _complain(f"error: standard output cannot be written ({reason}). Files were written as usual.")
        status = status or ExitStatus.RESUMABLE
    sys.exit(status)


def _run() -> int:
    """Status 1 means that a gate failed, so nothing else may end with it."""
    try:
        app(prog_name="recross")
    except SystemExit as leaving:
        return ExitStatus.RESUMABLE if leaving.code == 128 + signal.SIGINT else int(leaving.code or 0)
    except KeyboardInterrupt:
        return ExitStatus.RESUMABLE
    except BaseException as caught:
        problem: BaseException = caught
        while isinstance(problem, BaseExceptionGroup):
            problem = problem.exceptions[0]
        if isinstance(problem, RecrossError):
            _complain(f"error: {problem}")
            return problem.exit_status
        if os.environ.get(TRACEBACK_VARIABLE):
            traceback.print_exception(caught)
        _complain(f"error: {describe_crash(problem)}")
        return ExitStatus.RESUMABLE
    return ExitStatus.DONE


def _hang_up(*_: object) -> None:
    """A closing terminal may send the signal twice, and a second interrupt would drop the calls in flight."""
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    raise KeyboardInterrupt


def _warn_of(event: Any) -> None:
    if event.exc_value is not None:
        _complain(f"warning: {describe_crash(event.exc_value)}")


def _complain(message: str) -> None:
    print(printable(message), file=sys.stderr)
