"""Progress on standard error: a bar in a terminal, a line now and then in a log."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Status = Callable[[], tuple[int, int, str]]
"""Gives the work done, the work in all, and a few words."""

_SECONDS_BETWEEN_FRAMES, _SECONDS_BETWEEN_LINES = 0.2, 20


@contextmanager
def showing_progress(status: Status) -> Iterator[None]:
    if not sys.stderr.isatty():
        with _every(_SECONDS_BETWEEN_LINES, lambda: print("{}/{} · {}".format(*status()), file=sys.stderr)):
            yield
        return

    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
    with Progress(
        *columns, console=Console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("")

        def draw() -> None:
            done, total, words = status()
            bar.update(task, completed=done, total=total, description=words, refresh=True)

        with _every(_SECONDS_BETWEEN_FRAMES, draw):
            yield


@contextmanager
def _every(seconds: float, action: Callable[[], None]) -> Iterator[None]:
    over = threading.Event()

    def repeat() -> None:
        while not over.wait(seconds):
            action()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()
