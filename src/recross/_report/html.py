"""A page as one HTML file that works offline."""

import base64
import hashlib
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from recross._base.blocks import Card, Page
from recross._core.text import printable
from recross._core.version import __version__
from recross._report.charts import lay_out_curve, lay_out_forest

_TEMPLATES = Path(__file__).parent / "templates"
_ROOM_FOR_CARDS_BYTES = 14_000_000
_MOST_CARDS = 2000  # beyond this, browsers filter slowly
_MOST_FILTER_VALUES = 40


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(lay_out_curve=lay_out_curve, lay_out_forest=lay_out_forest)
    environment.filters["kind"] = lambda thing: type(thing).__name__
    return environment


def render_html(page: Page) -> str:
    cards, filters = _cards_that_fit(page.cards)
    script = (_TEMPLATES / "report.js").read_text(encoding="utf-8")
    html = (
        _environment()
        .get_template("report.html")
        .render(
            page=page,
            cards=cards,
            filters=filters,
            version=__version__,
            style=Markup((_TEMPLATES / "report.css").read_text(encoding="utf-8")),
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )
    return printable(html)


def _cards_that_fit(cards: Iterable[Card]) -> tuple[list[Markup], dict[str, list[str]]]:
    macros: Any = _environment().get_template("blocks.html").module
    rendered: list[Markup] = []
    values: defaultdict[str, set[str]] = defaultdict(set)
    size = 0
    for card in cards:
        html = macros.card(card)
        size += len(html.encode())
        if size > _ROOM_FOR_CARDS_BYTES or len(rendered) == _MOST_CARDS:
            break
        rendered.append(html)
        for facet, held in card.filters.items():
            values[facet].update(held or [""])
    return rendered, {
        facet: sorted(filter(None, found)) for facet, found in values.items() if 1 < len(found) <= _MOST_FILTER_VALUES
    }
