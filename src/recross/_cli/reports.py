"""The output of commands that read runs, and keep none of their own."""

from pathlib import Path
from typing import Any

import msgspec

from recross._base.blocks import Page
from recross._core.notices import log
from recross._core.text import printable
from recross._report.html import render_html
from recross._store.database import StorageError
from recross._store.files import write_text


def write_report(page: Page, asked_for: Path | None, *, usual: Path) -> Path | None:
    """A read-only run can still be read: only a report that was asked for has to be written."""
    try:
        write_text(asked_for or usual, render_html(page))
    except StorageError:
        if asked_for:
            raise
        log.warning("warning: %s cannot be written. For the report, name another place with --html.", usual)
        return None
    return asked_for or usual


def print_json(found: Any) -> None:
    print(printable(msgspec.json.format(msgspec.json.encode(found), indent=1).decode()))
