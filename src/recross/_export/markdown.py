"""Markdown as GitHub reads it. Text from data and models stays text."""

import re
from collections.abc import Iterator

from recross._base.blocks import Cell, Figure, Page, Table
from recross._base.findings import with_questions
from recross._core.text import printable
from recross._report.markup import prose_parts

# An underscore inside a word is no markup, and names such as failure_rate read better without a backslash.
_INLINE = re.compile(r"[\\`*\[\]<>|~$&#!@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.IGNORECASE)
_OPENS_A_BLOCK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+](?: |$)|[-=]+$|-[- ]*$))")


def escape(text: str) -> str:
    """The text on one line, with no markup, HTML or link left in it. It is safe in a table cell too."""
    escaped = _INLINE.sub(r"\\\g<0>", " ".join(printable(text).split()))
    return _OPENS_A_BLOCK.sub(r"\1\\", escaped)


def prose(text: str) -> str:
    """As `escape`, but what stands in backticks is code. Not for a table cell."""
    parts = prose_parts(" ".join(printable(text).split()))
    escaped = "".join(f"`{part}`" if place % 2 else _INLINE.sub(r"\\\g<0>", part) for place, part in enumerate(parts))
    # Beside another backtick, a span could end elsewhere than here, and let its text out.
    return escape(text) if "``" in text else _OPENS_A_BLOCK.sub(r"\1\\", escaped)


def findings_in_markdown(page: Page) -> Iterator[str]:
    if page.alert:
        yield f"**{prose(page.alert)}**"
    for position, (question, finding) in enumerate(with_questions(page.findings)):
        yield (f"**{escape(question)}** " if question else "") + prose(finding)
        if page.rules and not position:
            yield "\n".join(f"- **{line.verdict.capitalize()}**: {prose(line.in_words)}" for line in page.rules)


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
    details = "; ".join(filter(None, (cell.interval, cell.coverage, cell.reach, escape(cell.note))))
    return f"**{cell.value}** ({details})"
