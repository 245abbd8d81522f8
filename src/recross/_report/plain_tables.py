"""A page's figures for places that cannot draw: its tables, with each forest plot as one more."""

import re
from dataclasses import replace

from recross._base.blocks import Cell, Forest, Page, Table

# A caption's sentences about shades, dots and lines, which a plain table lacks.
_ABOUT_THE_DRAWING = re.compile(r"(?:^|(?<=\. ))[^.]*\b(?:[Dd]arker|shaded|colours?|[Tt]he dot|the line)\b[^.]*\. ?")


def plain_tables(page: Page) -> list[Table]:
    blocks = (_tabulated(block) if isinstance(block, Forest) else block for block in page.blocks)
    tables = (block for block in blocks if isinstance(block, Table) and block.rows)
    return [replace(table, caption=_ABOUT_THE_DRAWING.sub("", table.caption)) for table in tables]


def _tabulated(forest: Forest) -> Table:
    rows: list[list[Cell]] = [[group or None, label, figure] for group, label, figure in forest.rows]
    return Table(forest.title, forest.caption, ["", "", "Estimate"], rows).without_empty_columns()
