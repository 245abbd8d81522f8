"""recross review"""

import os
from pathlib import Path
from typing import Annotated

from typer import Option

from recross._cli.options import RunFolder
from recross._core.errors import RecrossError
from recross._core.notices import log
from recross._core.text import counted

_LOOPBACK = "127.0.0.1"
_ROWS_OF_A_SHEET = 50


def command(
    folder: RunFolder,
    port: Annotated[int, Option(min=0, max=65535, show_default=False, help="[default: any free one]")] = 0,
    host: Annotated[str, Option(help="The address to listen on. Another one exposes the page.")] = _LOOPBACK,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the page's address.")] = False,
    to_sheet: Annotated[Path | None, Option(metavar="FILE", help="Write cases to label, as .xlsx or .csv.")] = None,
    from_sheet: Annotated[Path | None, Option(metavar="FILE", help="Read the labels of a filled sheet.")] = None,
    take_back: Annotated[
        Path | None, Option(metavar="FILE", help="Undo the last reading of a sheet, or free the rows of a lost one.")
    ] = None,
    rater: Annotated[str | None, Option(metavar="NAME", help="Who a sheet is for, or from.")] = None,
    limit: Annotated[int | None, Option(min=1, help=f"The rows of a new sheet.  [default: {_ROWS_OF_A_SHEET}]")] = None,
) -> None:
    """Browse and label a run's transcripts, in the browser or in a spreadsheet.

    Labels of the random sample check the judge, and correct the run's figures.
    """
    sheets = [sheet for sheet in (to_sheet, from_sheet, take_back) if sheet]
    if len(sheets) > 1:
        raise RecrossError("give only one of --to-sheet, --from-sheet and --take-back.")
    if (limit and not to_sheet) or (rater is not None and not sheets):
        raise RecrossError("--limit goes with --to-sheet, and --rater with a sheet. The page asks for the name itself.")
    if to_sheet:
        _hand_out(folder, to_sheet, limit or _ROWS_OF_A_SHEET, rater)
    elif from_sheet:
        _take_in(folder, from_sheet, rater)
    elif take_back:
        _take_back(folder, take_back, rater)
    else:
        _serve(folder, host or _LOOPBACK, port, in_browser=not no_browser)


def _hand_out(folder: Path, sheet: Path, rows: int, rater: str | None) -> None:
    from contextlib import closing

    from recross._report.terminal import say
    from recross._review.blank_sheets import RESERVED_DAYS, write_blank_sheet
    from recross._review.session import ReviewSession

    with closing(ReviewSession(folder)) as session:
        written = write_blank_sheet(session, sheet, rows, rater)
    say(f"{sheet}: {counted(written, 'transcript')} to label. Fill in `answer` from the top, without leaving gaps.")
    if rater:
        say("Every --rater gets the same transcripts, which measures agreement. To split the work, leave it out.")
    else:
        say(f"Raters who split the work get other ones, for {RESERVED_DAYS} days or until this sheet is read.")
    say(f"Then: recross review {folder} --from-sheet {sheet}" + ("" if rater else " --rater NAME"))


def _take_in(folder: Path, sheet: Path, rater: str | None) -> None:
    from contextlib import closing

    from recross._api.publish import publish
    from recross._cli.launch import show
    from recross._report.terminal import say
    from recross._review.session import ReviewSession
    from recross._review.sheets import read_filled_sheet

    with closing(ReviewSession(folder)) as session:
        found = read_filled_sheet(session, sheet, rater)
    show(publish(folder))
    rows = found.rows
    added = f"{counted(rows['added'], 'label')} added" + (f", {rows['changed']:,} changed" if rows["changed"] else "")
    say(f"{sheet}: {added}, {rows['known']:,} known already, {rows['empty']:,} empty.")
    if rows["corrected"]:
        say(f"Kept as corrected on the page since: {counted(rows['corrected'], 'label')}.")
    if rows["strange"]:
        log.warning(
            "warning: %s: not read, as not about a reply of this run: %s.", sheet, counted(rows["strange"], "row")
        )
    for doubt in found.doubts:
        log.warning("warning: %s: %s", sheet, doubt)
    if found.raters:
        say(f"Stored under {', '.join(found.raters)}. To undo: recross review {folder} --take-back {sheet}")


def _take_back(folder: Path, sheet: Path, rater: str | None) -> None:
    from contextlib import closing

    from recross._api.publish import publish
    from recross._report.terminal import say
    from recross._review.session import ReviewSession
    from recross._review.sheets import take_back

    with closing(ReviewSession(folder)) as session:
        done = take_back(session, sheet, rater)
    say(f"{sheet}: {done}.")
    say(f"Report: {publish(folder).report}")


def _serve(folder: Path, host: str, port: int, *, in_browser: bool) -> None:
    import asyncio
    import threading
    import webbrowser
    from contextlib import closing, suppress

    from recross._api.publish import publish
    from recross._cli.launch import show
    from recross._review.guard import is_loopback
    from recross._review.routes import Review
    from recross._review.server import serve
    from recross._store.addresses import locate
    from recross._store.labels import LabelStore

    def announce(address: str) -> None:
        print(address, flush=True)
        if not is_loopback(host):
            log.warning("warning: the page is open to the network, unencrypted. Anyone with its address can label.")
        log.warning("Each label is saved at once. Ctrl-C stops the page, and writes the labels into the report.")
        if in_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    with closing(Review(folder)) as review, suppress(KeyboardInterrupt):
        asyncio.run(serve(review, host, port, announce))
    # Also for labels of an earlier launch, which may have been killed before it wrote them into the report.
    with closing(LabelStore(folder)) as labels:
        was_labelled = bool(labels.history())
    if was_labelled and os.access(locate(folder).home, os.W_OK):
        show(publish(folder))
