"""The `recross` command."""

import gc
import io
import logging
import os
import signal
import sys
from importlib import import_module
from typing import Annotated

import typer

from recross._core.errors import RecrossError
from recross._core.exit_status import ExitStatus
from recross._core.text import printable
from recross._core.version import __version__

# Each has a module of the same name with a function `command`.
_COMMANDS = ["demo", "dialogues", "probes", "debate", "run", "init", "check", "compose", "fetch", "import"]
_COMMANDS += ["calibrate", "review", "compare", "shrink", "report", "export"]

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # these print local variables, which can hold keys
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for _name in _COMMANDS:
    app.command(_name)(import_module(f"recross._cli.{'import_' if _name == 'import' else _name}").command)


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
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Our arrays are small, and idle BLAS threads would spin for longer than they work.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A run makes many short-lived objects and few cycles. The default would look for those far too often.
    gc.set_threshold(20_000)
    logging.getLogger("recross").addHandler(_Warnings())
    logging.getLogger("recross").propagate = False
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app(prog_name="recross")
    except RecrossError as problem:
        print(f"error: {printable(str(problem))}", file=sys.stderr)
        sys.exit(problem.exit_status)
    except SystemExit as leaving:
        sys.exit(ExitStatus.RESUMABLE if leaving.code == 128 + signal.SIGINT else leaving.code)
