"""Results in the terminal. Text from data and models is passed as Text, so that it is never read as markup."""

import sys
from collections.abc import Sequence
from dataclasses import replace

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from recross._base.blocks import Badge, Cell, Figure, Page, RuleLine, Table
from recross._base.findings import with_questions
from recross._core.text import printable

_WIDTH_WHEN_PIPED = 140
_MOST_SUMMARY_ROWS = 12
_ROOM_FOR_A_COLUMN = 17
STYLES = {"good": "green", "bad": "bold red", "unknown": "yellow", "plain": ""}


def console() -> Console:
    return Console(highlight=False, width=None if sys.stdout.isatty() else _WIDTH_WHEN_PIPED)


def say(text: str, style: str = "") -> None:
    console().print(Text(printable(text), style=style), soft_wrap=True)


def print_table(table: Table) -> None:
    say(f"\n{table.title}", "bold")
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True, padding=(0, 1))
    for column in table.columns:
        drawn.add_column(Text(printable(column)), overflow="fold")
    is_narrow = console().width < _ROOM_FOR_A_COLUMN * len(table.columns)
    for row in table.rows:
        drawn.add_row(*(_cell(cell, is_narrow=is_narrow) for cell in row))
    console().print(drawn)


def print_page(page: Page) -> None:
    """The opening, and the first rows of the tables that belong in a summary."""
    if page.alert:
        say(page.alert, STYLES["bad"])
    for position, (question, finding) in enumerate(with_questions(page.findings)):
        line = Text.assemble((question and f"{question} ", "bold"), printable(finding))
        console().print(line, style="" if position else "bold", soft_wrap=True)
        if not position:
            _print_rules(page.rules)
    if page.example:
        say(f"\n{page.example_title}", "bold")
    for bubble in page.example:
        say(f"  {bubble.speaker}: {' '.join(bubble.text.split())}", "red" if bubble.tone == "bad" else "dim")
    for table in page.summary_tables:
        print_table(replace(table, rows=table.rows[:_MOST_SUMMARY_ROWS]))
        if (more := len(table.rows) - _MOST_SUMMARY_ROWS) > 0:
            say(f"… and {more:,} more in the report.", "dim")
    say("")


def _print_rules(lines: Sequence[RuleLine]) -> None:
    """Of those that held, only as many as a table has rows."""
    held = [line for line in lines if line.verdict.tone == "good"]
    left_out = held[_MOST_SUMMARY_ROWS:]
    for line in (line for line in lines if line not in left_out):
        verdict = (f"  {line.verdict.capitalize()}: ", STYLES[line.verdict.tone])
        console().print(Text.assemble(verdict, printable(line.in_words)), soft_wrap=True)
    if left_out:
        say(f"  Held: {len(left_out):,} more, which the report lists.", STYLES["good"])


def _cell(cell: Cell, *, is_narrow: bool) -> Text:
    if isinstance(cell, Figure) and is_narrow:
        details = filter(None, (cell.interval.removesuffix(" pt"), *cell.coverage.split(", ")))
        return Text.assemble((cell.value, "bold"), ("".join(f"\n{detail}" for detail in details), "dim"))
    if isinstance(cell, Figure):
        interval = cell.interval and f" ({cell.interval.removesuffix(' pt')})"
        return Text.assemble((cell.value, "bold"), (f"{interval}\n{cell.coverage}", "dim"))
    return Text(printable(cell or ""), style=STYLES[cell.tone] if isinstance(cell, Badge) else "")
