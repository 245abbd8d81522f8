"""A page's figures for places that cannot draw: its tables, with each chart as one more."""

import re
from dataclasses import replace

from recross._base.blocks import Block, Cell, Forest, Page, Table

# A caption's sentences about shades, dots and lines, which a plain table lacks.
_ABOUT_THE_DRAWING = re.compile(r"(?:^|(?<=\. ))[^.]*\b(?:[Dd]arker|shaded|colours?|[Tt]he dot|the line)\b[^.]*\. ?")


def has_content(block: Block) -> bool:
    return bool(block.rows) if isinstance(block, Table | Forest) else any(block.series.values())


def plain_tables(page: Page) -> list[Table]:
    blocks = (block for block in page.blocks if not (isinstance(block, Forest) and block.repeats_a_table))
    tables = (tabulated(block) for block in blocks if has_content(block))
    return [replace(table, caption=_ABOUT_THE_DRAWING.sub("", table.caption)) for table in tables]


def tabulated(block: Block) -> Table:
    if isinstance(block, Table):
        return block
    rows: list[list[Cell]]
    if isinstance(block, Forest):
        rows = [[group or None, label, figure] for group, label, figure in block.rows]
        return Table(block.title, block.caption, ["", "", "Estimate"], rows).without_empty_columns()
    series = [dict(points) for points in block.series.values()]
    steps = list(dict.fromkeys(step for points in series for step in points))
    if all(isinstance(step, int) for step in steps):
        steps.sort()
    rows = [[str(step), *(points.get(step) for points in series)] for step in steps]
    return Table(block.title, block.caption, [block.x_label, *block.series], rows, folded=True)
