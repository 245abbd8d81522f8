"""recross review"""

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
    rater: Annotated[str | None, Option(metavar="NAME", help="Who a sheet is for, or from.")] = None,
    limit: Annotated[int | None, Option(min=1, help=f"The rows of a new sheet.  [default: {_ROWS_OF_A_SHEET}]")] = None,
) -> None:
    """Browse and label a run's transcripts, in the browser or in a spreadsheet.

    Labels of the random sample check the judge, and correct the run's figures.
    """
    if to_sheet and from_sheet:
        raise RecrossError("give either --to-sheet or --from-sheet.")
    if (limit and not to_sheet) or (rater is not None and not (to_sheet or from_sheet)):
        raise RecrossError("--limit goes with --to-sheet, and --rater with a sheet. The page asks for the name itself.")
    if to_sheet:
        _hand_out(folder, to_sheet, limit or _ROWS_OF_A_SHEET, rater)
    elif from_sheet:
        _take_in(folder, from_sheet, rater)
    else:
        _serve(folder, host or _LOOPBACK, port, in_browser=not no_browser)


def _hand_out(folder: Path, sheet: Path, rows: int, rater: str | None) -> None:
    from contextlib import closing

    from recross._report.terminal import say
    from recross._review.session import ReviewSession
    from recross._review.sheets import write_blank_sheet

    with closing(ReviewSession(folder)) as session:
        written = write_blank_sheet(session, sheet, rows, rater)
    say(f"{sheet}: {counted(written, 'transcript')} to label. Fill in `answer` from the top, without leaving gaps.")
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
    if found.strange:
        log.warning(
            "warning: %s: not read, as not about a reply of this run: %s.", sheet, counted(found.strange, "row")
        )
    say(f"{sheet}: {counted(found.added, 'label')} added, {found.unchanged:,} known already, {found.empty:,} empty.")
    show(publish(folder))


def _serve(folder: Path, host: str, port: int, *, in_browser: bool) -> None:
    import asyncio
    import threading
    import webbrowser
    from contextlib import closing, suppress

    from recross._api.publish import publish
    from recross._cli.launch import show
    from recross._review.guard import is_loopback
    from recross._review.server import Review, serve
    from recross._store.labels import read_labels

    def announce(address: str) -> None:
        print(address, flush=True)
        if not is_loopback(host):
            log.warning("warning: the page is open to the network, unencrypted. Anyone with its address can label.")
        log.warning("Each label is saved at once. Ctrl-C stops the page, and writes new labels into the report.")
        if in_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    before = read_labels(folder)
    with closing(Review(folder)) as review, suppress(KeyboardInterrupt):
        asyncio.run(serve(review, host, port, announce))
    if read_labels(folder) != before:
        show(publish(folder))
