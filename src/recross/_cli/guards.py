"""What is checked for every command, whatever it does: before it starts, and if it crashes."""

import functools
import os
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from recross._core.errors import RecrossError
from recross._core.secrets import redact
from recross._store.addresses import locate, names_a_run

TRACEBACK_VARIABLE = "RECROSS_TRACEBACK"
_OUTPUTS = ("out", "junit", "markdown", "html", "to_sheet")
_DATA = ("data", "files")


def guarded(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def checked(**given: Any) -> None:
        _require_text(given)
        _protect_inputs(given)
        try:
            command(**given)
        except (SystemExit, EOFError) as problem:
            # From a user's function or a library. Left alone, either would end the command with status 1, or 0.
            raise RuntimeError(f"{problem!r} was raised while the command ran") from problem

    return checked


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _require_text(given: Mapping[str, Any]) -> None:
    """Python hands over the bytes of an argument that are not UTF-8 as halves of surrogate pairs."""
    for name, value in given.items():
        for text in _listed(value):
            if isinstance(text, str) and text.encode(errors="replace").decode() != text:
                raise RecrossError(
                    f"{'DATA' if name in _DATA else '--' + name.replace('_', '-')}: {text[:60]!r} is not UTF-8 text. "
                    "Set your terminal to UTF-8, or convert the text or file name that this came from."
                )


def _protect_inputs(given: Mapping[str, Any]) -> None:
    outputs = [Path(given[name]) for name in _OUTPUTS if given.get(name)]
    if not outputs:
        return
    from recross._reading.files import data_files
    from recross._store.files import REMADE_FILES, refuse_to_overwrite

    inputs: list[Path] = []
    out = Path(given.get("out") or outputs[0])
    for name, value in given.items():
        for each in _listed(value) if name not in _OUTPUTS else ():
            if isinstance(each, Path) or (each and name in _DATA):
                if not names_a_run(each):
                    with suppress(RecrossError, OSError):  # the command says it better
                        inputs += data_files(str(each)) if name in _DATA else [each]
                elif locate(each).home.resolve() != out.resolve():
                    inputs += _files_of_run(Path(each))
    if given.get("out"):
        outputs += [out / name for name in (*REMADE_FILES, "disagreements.csv")]
    refuse_to_overwrite(inputs, outputs)


def _files_of_run(folder: Path) -> Iterator[Path]:
    """Its own files, and those that it was run on."""
    from recross._api.inputs import input_files
    from recross._store.files import REMADE_FILES
    from recross._store.stored_run import StoredRun

    yield from (locate(folder).home / name for name in REMADE_FILES)
    with suppress(RecrossError), closing(StoredRun(folder)) as run:
        yield from input_files(run.spec)


def describe_crash(problem: BaseException) -> str:
    """One line for a fault that nothing nearer to it has put into words."""
    resume = "Finished calls are in the journal, and the same command resumes."
    if isinstance(problem, MemoryError):
        return f"out of memory. Free some, lower --concurrency, or split the data. {resume}"
    if isinstance(problem, OSError) and problem.strerror:
        where = f"{problem.filename}: " if problem.filename else ""
        return f"{where}{problem.strerror}. Check free space (also of TMPDIR), limits and permissions. {resume}"
    frames = traceback.extract_tb(problem.__traceback__)
    place = f" at {Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
    keys = [value for name, value in os.environ.items() if name.endswith(("KEY", "TOKEN", "SECRET", "PASSWORD"))]
    return (
        f"unexpected {type(problem).__name__}{place}: {redact(str(problem), keys)[:300].rstrip('.')}. {resume} "
        f"For the details, set {TRACEBACK_VARIABLE}=1."
    )
