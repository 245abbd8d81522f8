"""Markdown as GitHub reads it. Text from data and models stays text."""

import re

from recross._base.blocks import Cell, Figure, Table
from recross._core.text import printable

# An underscore inside a word is no markup, and names such as failure_rate read better without a backslash.
_INLINE = re.compile(r"[\\`*\[\]<>|~$&#!@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE)
_OPENS_A_BLOCK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+](?: |$)|[-=]+$|-[- ]*$))")


def escape(text: str) -> str:
    """The text on one line, with no markup, HTML or link left in it. It is safe in a table cell too."""
    escaped = _INLINE.sub(r"\\\g<0>", " ".join(printable(text).split()))
    return _OPENS_A_BLOCK.sub(r"\1\\", escaped)


def markdown_table(table: Table) -> str:
    """The header and the rows, without title or caption. Each figure keeps its interval and its coverage."""
    lines = [
        [escape(column) for column in table.columns],
        ["---"] * len(table.columns),
        *([_cell(cell) for cell in row] for row in table.rows),
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _cell(cell: Cell) -> str:
    if not isinstance(cell, Figure):
        return escape(cell or "")
    details = "; ".join(filter(None, (cell.interval, cell.coverage, cell.reach, escape(cell.estimate.note or ""))))
    return f"**{cell.value}** ({details})"
