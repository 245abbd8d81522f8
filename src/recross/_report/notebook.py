"""The top of a page, for a notebook cell: plain HTML with no script, which takes on the notebook's own theme."""

from html import escape

from recross._base.blocks import Cell, Figure, Page, Table
from recross._core.text import printable
from recross._report.markup import prose_html
from recross._report.plain_tables import plain_tables

_LEFT = 'style="text-align:left;vertical-align:top;padding:4px 8px"'


def notebook_html(page: Page) -> str:
    findings = [str(prose_html(printable(finding))) for finding in page.findings]
    parts = [f"<p><b>{finding}</b></p>" for finding in findings[:1]]
    rules = [f"<li><b>{line.verdict}</b>: {prose_html(printable(line.in_words))}</li>" for line in page.rules]
    if rules:
        parts.append(f"<ul>{''.join(rules)}</ul>")
    parts += [f"<p>{finding}</p>" for finding in findings[1:]]
    if page.warnings:
        parts.append(f"<ul>{''.join(f'<li>{prose_html(printable(warning))}</li>' for warning in page.warnings)}</ul>")
    tables = plain_tables(page)
    parts += map(_table, tables[:1])
    parts += [f"<details><summary>{_text(table.title)}</summary>{_table(table)}</details>" for table in tables[1:]]
    # These classes keep Jupyter from typesetting what stands between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _table(table: Table) -> str:
    header = "".join(f"<th {_LEFT}>{_text(column)}</th>" for column in table.columns)
    rows = "".join(f"<tr>{''.join(f'<td {_LEFT}>{_cell(cell)}</td>' for cell in row)}</tr>" for row in table.rows)
    caption = f"<p><small>{_text(table.caption)}</small></p>"
    return f"<table><thead><tr>{header}</tr></thead><tbody>{rows}</tbody></table>{caption}"


def _cell(cell: Cell) -> str:
    if not isinstance(cell, Figure):
        return _text(cell or "")
    details = filter(None, (cell.interval, cell.coverage, cell.reach, cell.note))
    return f"<b>{cell.value}</b>" + "".join(f"<br><small>{_text(detail)}</small>" for detail in details)


def _text(text: str) -> str:
    return escape(printable(text))
