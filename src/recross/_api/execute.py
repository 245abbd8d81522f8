"""Running a study: check everything, play it into its folder, and publish the results."""

import asyncio
import os
import threading
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, TypeVar

from recross._api.publish import publish
from recross._api.results import Results
from recross._api.specs import make_study, storable
from recross._api.watch import Watch
from recross._base.study import AnyStudy
from recross._calls.control import Control
from recross._report.calls import calls_in_words
from recross._report.progress import showing_progress
from recross._running.runner import Run
from recross._store.journal import Journal, dry_run_journal, open_journal
from recross._store.stored_run import RunStatus

PathName = str | os.PathLike[str]
_Result = TypeVar("_Result")
_INTERRUPTS_BEFORE_QUITTING = 3


def run(file: PathName | None = None, /, *, out: PathName, **settings: Any) -> Results:
    """Run a study into the folder `out`, or resume it there. It works in a notebook too.

    `file` is a study file. `settings` are the keys of a study file, and override those in it:

        run(study="dialogues", data="builtin:dialogues", model=my_function, judge="builtin/screen", out="runs/first")

    Wrong settings or data raise RecrossError before any call. Failed calls raise nothing: see `Results.complete`.
    """
    return run_study(make_study(Path(file) if file else None, settings), Path(out))


async def arun(file: PathName | None = None, /, *, out: PathName, **settings: Any) -> Results:
    """`run` on the caller's event loop, for model functions that are tied to that loop."""
    ready = await asyncio.to_thread(lambda: Run(make_study(Path(file) if file else None, settings)))
    watch = await asyncio.to_thread(Watch, ready, Path(out))
    with _recording(ready, Path(out), progress=False) as journal:
        journal.end_run(await watch.play(journal))
        return await asyncio.to_thread(publish, Path(out))


def run_study(study: AnyStudy, out: Path) -> Results:
    ready = Run(study)
    watch = Watch(ready, out)
    with _recording(ready, out, progress=True) as journal:
        journal.end_run(run_interruptibly(lambda: watch.play(journal), ready.roles.control))
        return publish(out)


def dry_run_study(study: AnyStudy, out: Path | None) -> RunStatus:
    """Play the study against stand-in replies, to count what it would take. Nothing is sent or written."""
    ready = Run(study, dry_run=True)
    Watch(ready, out)  # for its checks alone: a dry run counts every case
    with dry_run_journal(out) as journal:
        return run_interruptibly(lambda: ready.play(journal), ready.roles.control)


@contextmanager
def _recording(ready: Run, out: Path, *, progress: bool) -> Iterator[Journal]:
    def status() -> tuple[int, int, str]:
        return ready.done, ready.total, calls_in_words(ready.roles.usages())

    with open_journal(out) as journal, showing_progress(status) if progress else nullcontext():
        journal.begin_run(ready.study.spec.study, storable(ready.study.spec))
        yield journal


def run_interruptibly(work: Callable[[], Awaitable[_Result]], control: Control) -> _Result:
    """Do async work to its end, with Ctrl-C as a request to stop.

    The loop gets a thread of its own: a notebook already runs one in this thread, and an interrupt raised here can
    never land between a reply and its commit.
    """
    outcome: Future[_Result] = Future()
    loop = asyncio.new_event_loop()

    async def begin() -> _Result:
        return await work()

    def drive() -> None:
        try:
            with asyncio.Runner(loop_factory=lambda: loop) as runner:
                result = runner.run(begin())
            outcome.set_result(result)
        except BaseException as problem:
            outcome.set_exception(problem)

    threading.Thread(target=drive, name="recross", daemon=True).start()
    interrupts = 0
    while not outcome.done():
        try:
            wait([outcome], timeout=0.2)  # an endless wait cannot be interrupted on Windows
        except KeyboardInterrupt:
            interrupts += 1
            if interrupts == _INTERRUPTS_BEFORE_QUITTING:
                raise
            with suppress(RuntimeError):  # the loop has just closed
                loop.call_soon_threadsafe(control.interrupt)
    return outcome.result()
