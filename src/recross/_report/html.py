"""A page as one HTML file that works offline."""

import base64
import hashlib
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from recross._base.blocks import Page, Table
from recross._base.findings import question_of
from recross._core.text import printable
from recross._core.version import __version__
from recross._report.charts import lay_out_curve, lay_out_forest, lay_out_histogram
from recross._report.markup import headline_html, prose_html
from recross._report.plain_tables import has_content, tabulated
from recross._report.transcript_index import TranscriptIndex
from recross._report.transcripts import bubbles_html

_TEMPLATES = Path(__file__).parent / "templates"
_MOST_COLUMNS = 9  # what an A4 page holds
_MOST_LABEL_COLUMNS = 3
_MOST_ROWS = 1000
_MOST_RULES = 200
_LONG_TEXT = 48
_LONG_WORD = re.compile(r"\S{14}")  # on paper it may have to be broken, which shorter ones never should


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        lay_out_curve=lay_out_curve,
        lay_out_forest=lay_out_forest,
        lay_out_histogram=lay_out_histogram,
        tabulated=tabulated,
        narrow_parts=_narrow_parts,
        prose_columns=_prose_columns,
        MOST_ROWS=_MOST_ROWS,
        MOST_RULES=_MOST_RULES,
    )
    environment.filters.update(
        kind=lambda thing: type(thing).__name__, prose=prose_html, headline=headline_html, bubbles=bubbles_html
    )
    environment.tests["long"] = _LONG_WORD.search
    return environment


def render_html(page: Page) -> str:
    script = (_TEMPLATES / "report.js").read_text(encoding="utf-8")
    html = (
        _environment()
        .get_template("report.html")
        .render(
            page=page,
            answers=_by_question(page.findings[1:]),
            chart=page.chart if page.chart and has_content(page.chart) else None,
            blocks=[*filter(has_content, page.blocks)],
            index=TranscriptIndex(page.cards, page.card_count),
            version=__version__,
            style=Markup((_TEMPLATES / "report.css").read_text(encoding="utf-8")),
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )
    return printable(html)


def _by_question(findings: Sequence[str]) -> dict[str, list[str]]:
    """A plain sentence goes on from the one before it."""
    answers: dict[str, list[str]] = {}
    question = ""
    for finding in findings:
        question = question_of(finding) or question
        answers.setdefault(question, []).append(finding)
    return answers


def _narrow_parts(table: Table) -> Iterator[Table]:
    """A table that is too wide for paper comes in parts, each of which repeats the rows' labels."""
    rows, width = table.rows[:_MOST_ROWS], len(table.columns)
    if width <= _MOST_COLUMNS:
        yield replace(table, rows=rows)
        return
    is_label = (all(isinstance(row[place], str) for row in rows) for place in range(_MOST_LABEL_COLUMNS))
    labels = max(1, [*is_label, False].index(False))
    parts = math.ceil((width - labels) / (_MOST_COLUMNS - labels))
    step = math.ceil((width - labels) / parts)
    for start in range(labels, width, step):
        kept = [*range(labels), *range(start, min(width, start + step))]
        yield replace(table, columns=[table.columns[n] for n in kept], rows=[[row[n] for n in kept] for row in rows])


def _prose_columns(table: Table) -> set[int]:
    """Those that hold sentences, and so need room."""
    cells = (cell for row in table.rows for cell in enumerate(row))
    return {place for place, cell in cells if place and isinstance(cell, str) and len(cell) > _LONG_TEXT}
