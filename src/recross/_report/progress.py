"""Progress on standard error: a bar in a terminal, a line now and then in a log."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Status = Callable[[], tuple[int, int, str]]
"""Gives the work done, the work in all, and a few words."""

_SECONDS_BETWEEN_FRAMES, _SECONDS_BETWEEN_LINES = 0.2, 20


@contextmanager
def showing_progress(status: Status, share_done: Callable[[], float] | None = None) -> Iterator[None]:
    """`share_done` moves the bar while no piece of work has ended yet."""
    if not sys.stderr.isatty():
        with _every(_SECONDS_BETWEEN_LINES, lambda: print("{}/{} · {}".format(*status()), file=sys.stderr)):
            yield
        return

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False))
    with Progress(
        *columns, console=Console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("")

        def draw() -> None:
            done, total, words = status()
            completed = share_done() * total if share_done else done
            bar.update(task, completed=completed, total=total, description=f"{done}/{total} · {words}", refresh=True)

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
