"""Running a study: check everything, play it into its folder, and publish the results."""

import asyncio
import json
import threading
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import TypeVar, Unpack

from recross._api.inputs import input_files
from recross._api.publish import publish
from recross._api.results import Results
from recross._api.settings import PathName, Settings
from recross._api.specs import make_study, storable
from recross._api.watch import Watch
from recross._base.registry import STUDIES
from recross._base.study import AnyStudy
from recross._calls.control import Control
from recross._core.errors import RecrossError
from recross._core.text import well_formed
from recross._report.calls import calls_in_words
from recross._report.progress import showing_progress
from recross._running.runner import Run
from recross._store.addresses import FAILED, Address, locate
from recross._store.files import REMADE_FILES, refuse_to_overwrite
from recross._store.history import last_settings
from recross._store.journal import Journal, NothingSucceeded, dry_run_journal, open_journal
from recross._store.stored_run import RunStatus, StoredRun

_Result = TypeVar("_Result")
_INTERRUPTS_BEFORE_QUITTING = 3


def run(file: PathName | None = None, /, *, out: PathName, **settings: Unpack[Settings]) -> Results:
    """Run a study into the folder `out`, or resume it there. It works in a notebook too.

        run(study="dialogues", data="builtin:dialogues", model=my_function, judge="builtin/screen", out="runs/first")

    `file` is a study file. The other keywords are the keys of a study file, and override those in it:

        study                    dialogues, probes or debate
        data, cases              files, folders or builtin:NAME; or the records themselves
        columns, where           other names for fields; the tags of the cases to keep
        skip_bad_records         leave out and name the records that cannot be read
        model, judge             provider/name, a function, or a mapping with `model`; or a list of these
        system                   a system prompt for the tested models
        repeats, limit, seed     plays of each case; the size of a random sample; its seed
        concurrency, batch       calls in flight per model; whether to use the provider's batch API
        budget                   the most that the folder may spend, in US dollars
        fresh                    make every call again, in place of replaying it
        executor, workers        local or ray; Ray's workers
        gates, baseline          thresholds to meet; a run not to be worse than
        early_stop               stop once the gates are decided

    For dialogues: history, last_turn, rubric, threshold, audit, user, max_turns, strategies, personas, policy,
    tools, environment, max_tool_steps, calls and moves (for a search), prompts, case_rules,
    judge_mode, dialogue_layout, alone, fair and mutate. For probes: both_orders, both_ways, forms and closing.
    For debates: protocol, order, pairs, rounds, goal, seat_systems, labels and values.

    Wrong settings or data raise RecrossError before any call. Failed calls raise nothing: see `Results.complete`.
    """
    return run_study(make_study(Path(file) if file else None, settings), Path(out))


async def arun(file: PathName | None = None, /, *, out: PathName, **settings: Unpack[Settings]) -> Results:
    """`run` on the caller's event loop, for model functions that are tied to that loop. It takes the same keywords."""
    study = await asyncio.to_thread(make_study, Path(file) if file else None, settings)
    ready, watch = await asyncio.to_thread(_checked, study, Path(out))
    with _recording(ready, Path(out), progress=False) as journal:
        return await asyncio.to_thread(_finish, journal, await watch.play(journal))


def run_study(study: AnyStudy, out: Path) -> Results:
    ready, watch = _checked(study, out)
    with _recording(ready, out, progress=True) as journal:
        return _finish(journal, run_interruptibly(lambda: watch.play(journal), ready.roles.control))


def dry_run_study(study: AnyStudy, out: Path | None) -> RunStatus:
    """Play the study against stand-in replies, to count what it would take. Nothing is sent or written."""
    ready, _ = _checked(study, out, dry_run=True)  # a dry run counts every case, so nothing watches it
    with dry_run_journal(out) as journal:
        journal.choose_start(storable(study.spec))
        return run_interruptibly(lambda: ready.play(journal), ready.roles.control)


def _checked(study: AnyStudy, out: Path | None, *, dry_run: bool = False) -> tuple[Run, Watch]:
    settings = study.spec.model_dump()
    for key, value in settings.items():
        if well_formed(text := json.dumps(value, ensure_ascii=False, default=str)) != text:
            raise RecrossError(f"{key}: this is not valid Unicode text. Decode it with the encoding that it is in.")
    if out and out.name.startswith("@") and (address := locate(out)).result:
        raise RecrossError(f"{out}: this names an earlier result, which never changes. Run into {address.home}.")
    if out:
        refuse_to_overwrite(input_files(settings), (out / name for name in REMADE_FILES))
    study.settle(last_settings(out, study.spec.study) if out else None)
    ready = Run(study, dry_run=dry_run)
    return ready, Watch(ready, out)


@contextmanager
def _recording(ready: Run, out: Path, *, progress: bool) -> Iterator[Journal]:
    def status() -> tuple[int, int, str]:
        under_way = f"{ready.started - ready.done:,} under way, about {ready.share_done():.0%} done"
        return ready.done, ready.total, f"{under_way} · {calls_in_words(ready.roles.usages())}"

    spec = ready.study.spec
    with open_journal(out) as journal, showing_progress(status, ready.share_done) if progress else nullcontext():
        settings = storable(spec)
        notice = journal.choose_start(settings)
        if notice:
            ready.notices.add(notice)
        journal.begin_run(spec.study, settings)
        yield journal


def _finish(journal: Journal, status: RunStatus) -> Results:
    failed = Address(journal.folder, FAILED).folder
    try:
        journal.end_run(status)
    except NothingSucceeded:
        with closing(StoredRun(journal.folder)) as earlier:
            is_a_study = earlier.study in STUDIES  # and not a calibration
        if is_a_study:
            publish(journal.folder)  # its report must now say that a later run failed
        return publish(failed)  # never the earlier result, which would pass for this run's
    with suppress(OSError):
        for name in REMADE_FILES:
            (failed / name).unlink(missing_ok=True)
        failed.rmdir()
    return publish(journal.folder)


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
