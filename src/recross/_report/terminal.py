"""Results in the terminal. Text from data and models is passed as Text, so that it is never read as markup."""

import sys

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from recross._base.blocks import Cell, Figure, Page, Table
from recross._core.text import printable

_WIDTH_WHEN_PIPED = 140
_LONGEST_EXAMPLE = 300


def console() -> Console:
    return Console(highlight=False, width=None if sys.stdout.isatty() else _WIDTH_WHEN_PIPED)


def say(text: str, style: str = "") -> None:
    console().print(Text(printable(text), style=style), soft_wrap=True)


def print_table(table: Table) -> None:
    drawn = RichTable(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, padding=(0, 1))
    for column in table.columns:
        drawn.add_column(Text(printable(column)), overflow="fold")
    for row in table.rows:
        drawn.add_row(*map(_cell, row))
    console().print(drawn)


def print_page(page: Page) -> None:
    """The findings and the tables that belong in a summary."""
    for position, finding in enumerate(page.findings):
        say(finding, "" if position else "bold")
    for bubble in page.example:
        say(f"  {bubble.speaker}: {_shortened(bubble.text)}", "red" if bubble.tone == "bad" else "dim")
    for table in page.summary_tables:
        print_table(table)


def _shortened(text: str) -> str:
    return " ".join(text[:_LONGEST_EXAMPLE].split()) + "…" * (len(text) > _LONGEST_EXAMPLE)


def _cell(cell: Cell) -> Text:
    if isinstance(cell, Figure):
        return Text.assemble((cell.value, "bold"), (f"\n{cell.interval}\n{cell.coverage}", "dim"))
    return Text(printable(cell or ""))
