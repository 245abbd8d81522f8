"""The report's charts as a PDF for papers: one to a page, each page cut to its chart, with text kept as text."""

import textwrap
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib import font_manager, ticker
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure as Sheet
from matplotlib.patches import Rectangle
from rich.cells import cell_len, chop_cells

from recross._base.blocks import HOW_TO_READ, Block, Curve, Figure, Forest, Histogram, Page, Table, Unit
from recross._core.errors import RecrossError
from recross._core.notices import log
from recross._core.text import printable
from recross._core.version import __version__
from recross._export.documents import has_wide_characters
from recross._report.charts import COLOURS, coverage_along, ends_of, lay_out_histogram, tick_label
from recross._store.files import replacing

_CHINESE_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans SC",
    "Source Han Sans SC",
    "PingFang SC",
    "Hiragino Sans GB",
    "Microsoft YaHei",
    "SimHei",
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
    "Noto Sans CJK JP",  # of a font collection, older matplotlib lists only the first face
    "Arial Unicode MS",
)
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "legend.frameon": False,
}
_WIDTH = 5.6  # inches, as are all sizes here
_SOFT, _RULE = "#586373", "#dfe3e9"
_HEAT = LinearSegmentedColormap.from_list("heat", ["#fdf3f2", "#e8806f", "#9a2a19"])
_MARKERS = "osD^vP*X"


def write_pdf(page: Page, path: Path) -> None:
    charts = [block for block in (*page.blocks, page.chart) if block and _is_chart(block)]
    if not charts:
        raise RecrossError("this run's report has no chart to draw. Its tables are in --format latex or markdown.")
    installed = set(font_manager.get_font_names())
    fonts = ["DejaVu Sans", *[name for name in _CHINESE_FONTS if name in installed][:1]]
    # Many publishers refuse Type 3 fonts, but matplotlib embeds most Chinese fonts wrongly in any other way.
    font_type = 3 if has_wide_characters(repr(charts)) else 42
    about = {"Title": page.title, "Creator": f"Recross {__version__}", "CreationDate": None}
    with (
        warnings.catch_warnings(record=True) as raised,
        matplotlib.rc_context(_STYLE | {"font.family": fonts, "pdf.fonttype": font_type}),
        replacing(path) as stream,
        PdfPages(stream, metadata=about) as pages,
    ):
        warnings.simplefilter("always")
        for chart in charts:
            pages.savefig(_drawn(chart), bbox_inches="tight", pad_inches=0.12)
    if any("missing from" in str(warning.message) for warning in raised):
        log.warning(
            "warning: no installed font has some of the characters, so they are drawn as boxes. For Chinese, install "
            "Noto Sans CJK, then delete matplotlib's font list in %s.",
            matplotlib.get_cachedir(),
        )


def _is_chart(block: Block) -> bool:
    if isinstance(block, Table):
        return any(isinstance(cell, Figure) and cell.shade is not None for row in block.rows for cell in row)
    if isinstance(block, Curve | Histogram):
        return any(ends_of(figure) for points in block.series.values() for _, figure in points)
    return bool(block.rows)


def _drawn(chart: Block) -> Sheet:
    drawers: dict[type, Callable[[Any], Any]] = {Curve: _curve, Forest: _forest, Histogram: _histogram, Table: _heat}
    axes = drawers[type(chart)](chart)
    sheet: Sheet = axes.figure
    # Title and caption go around all that was drawn, whose size depends on the labels.
    box = sheet.get_tightbbox()
    letters = int(box.width * 15)
    width, height = sheet.get_size_inches()
    left, top, bottom = box.x0 / width, (box.y1 + 0.12) / height, (box.y0 - 0.12) / height
    sheet.text(left, top, _wrapped(chart.title, letters * 3 // 4), size=11, va="bottom")
    lines = [f"{chart.caption} {HOW_TO_READ}", *(f"[{n}] {note}" for n, note in enumerate(_notes(chart), start=1))]
    sheet.text(left, bottom, "\n".join(_wrapped(line, letters) for line in lines), size=8, color=_SOFT, va="top")
    return sheet


def _axes(width: float, height: float) -> Any:
    return Sheet(figsize=(width, height)).add_axes((0, 0, 1, 1))


def _curve(curve: Curve) -> Any:
    axes, lines, names = _axes(_WIDTH, 2.5), [], []
    steps = sorted({step for points in curve.series.values() for step, _ in points})
    for index, (name, points) in enumerate(curve.series.items()):
        known = [(step, *ends) for step, figure in points if (ends := ends_of(figure))]
        if not known:
            continue
        across, low, value, high = zip(*known, strict=True)
        colour = COLOURS[index % len(COLOURS)]
        axes.fill_between(across, low, high, color=colour, alpha=0.13, linewidth=0 if len(known) > 1 else 8)
        lines += axes.plot(across, value, color=colour, marker=_MARKERS[index % len(_MARKERS)], ms=4, clip_on=False)
        names.append(f"{_wrapped(name, 60)}  ({coverage_along(curve.x_label, points)})")
    axes.set(xlabel=_wrapped(curve.x_label, 80), ylim=curve.y_range, xlim=(steps[0] - 0.2, steps[-1] + 0.2))
    axes.xaxis.set_major_locator(ticker.MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(_ticks(next(each.unit for points in curve.series.values() for _, each in points)))
    axes.grid(axis="y", color=_RULE)
    axes.legend(lines, names, loc="lower left", bbox_to_anchor=(0, 1.02), borderpad=0, fontsize=8)
    return axes


def _histogram(histogram: Histogram) -> Any:
    axes, layout, bars, names = _axes(_WIDTH, 2.5), lay_out_histogram(histogram), [], []
    for series in layout.series:
        if known := [(point.across, *ends) for point in series.points if (ends := ends_of(point.figure))]:
            across, low, value, high = zip(*known, strict=True)
            bars.append(axes.bar(across, value, layout.bar_width, color=COLOURS[series.colour], alpha=0.6))
            axes.vlines(across, low, high, color=COLOURS[series.colour], linewidth=1)
            axes.yaxis.set_major_formatter(_ticks(series.points[0].figure.unit))
            names.append(f"{_wrapped(series.name, 60)}  ({series.coverage})")
    axes.set(xlabel=_wrapped(histogram.x_label, 80), xlim=(0, 100))
    axes.set_xticks(*zip(*layout.x_ticks, strict=True))
    axes.grid(axis="y", color=_RULE)
    axes.legend(bars, names, loc="lower left", bbox_to_anchor=(0, 1.02), borderpad=0, fontsize=8)
    return axes


def _forest(forest: Forest) -> Any:
    rows: list[tuple[str, Figure | None]] = []
    for position, (group, label, figure) in enumerate(forest.rows):
        if group and (not position or group != forest.rows[position - 1][0]):
            rows.append((group, None))
        rows.append((label, figure))
    axes = _axes(_WIDTH / 2, 0.24 * len(rows) + 0.1)
    labels = list(dict.fromkeys(label for _, label, _ in forest.rows))
    notes = _notes(forest)
    names = [_shortened(label, 70) for label, _ in rows]
    margin = -(max(map(cell_len, names)) * 5.0 + 16)
    for down, (label, shown) in enumerate(rows):
        beside = {"xycoords": axes.get_yaxis_transform(), "textcoords": "offset points", "va": "center"}
        axes.annotate(
            names[down], (0, down), (margin + (8 if shown else 0), 0), color=_SOFT if shown else "k", **beside
        )
        if shown is None:
            continue
        marker = f" [{notes.index(shown.estimate.note) + 1}]" if shown.estimate.note else ""
        axes.annotate(f"{shown}{marker}", (1, down), (8, 0), size=8, **beside)
        if ends := ends_of(shown):
            colour = COLOURS[labels.index(label) % len(COLOURS)]
            axes.plot(ends[::2], (down, down), color=colour, linewidth=1.5)
            axes.plot(ends[1], down, "o", color=colour, ms=4.5)
    if forest.reference is not None:
        axes.axvline(forest.reference, color=_SOFT, linestyle=(0, (3, 3)), linewidth=0.8)
    if forest.logarithmic:
        axes.set_xscale("log")
        least, most = axes.get_xlim()
        axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if most < 300 * least else (1,), numticks=7))
        axes.xaxis.set_minor_locator(ticker.NullLocator())
    else:
        axes.xaxis.set_major_locator(ticker.MaxNLocator(5))
    axes.xaxis.set_major_formatter(_ticks(forest.rows[0][2].unit))
    axes.set(ylim=(len(rows) - 0.4, -0.6), yticks=[])
    axes.spines["left"].set_visible(False)
    return axes


def _notes(chart: Block) -> list[str]:
    figures = [figure for _, _, figure in chart.rows] if isinstance(chart, Forest) else []
    return list(dict.fromkeys(figure.estimate.note for figure in figures if figure.estimate.note))


def _heat(table: Table) -> Any:
    named = min(n for row in table.rows for n, cell in enumerate(row) if isinstance(cell, Figure))
    columns = table.columns[named:]
    axes = _axes(1.05 * len(columns), 0.56 * len(table.rows))
    for down, row in enumerate(table.rows):
        for across, cell in enumerate(row[named:]):
            shade = cell.shade if isinstance(cell, Figure) else None
            fill = "#f4f6f8" if shade is None else _HEAT(float(shade))
            axes.add_patch(Rectangle((across, down), 1, 1, facecolor=fill, edgecolor="white", linewidth=2))
            style = {"ha": "center", "va": "center", "color": "white" if (shade or 0) > 0.65 else "black"}
            if isinstance(cell, Figure):
                axes.text(across + 0.5, down + 0.27, cell.value, weight="bold", **style)
                axes.text(across + 0.5, down + 0.68, f"{cell.interval}\n{cell.coverage}", size=6.5, **style)
            else:
                axes.text(across + 0.5, down + 0.5, _wrapped(cell or "·", 14), **style)
    axes.set(xlim=(0, len(columns)), ylim=(len(table.rows), 0), frame_on=False)
    axes.set_xticks(_centres(columns), [_wrapped(column, 14) for column in columns])
    names = [" · ".join(str(cell) for cell in row[:named] if cell) for row in table.rows]
    axes.set_yticks(_centres(names), [_wrapped(_shortened(name, 90), 34) for name in names])
    axes.xaxis.tick_top()
    axes.tick_params(length=0)
    return axes


def _centres(cells: Sequence[str]) -> list[float]:
    return [position + 0.5 for position in range(len(cells))]


def _ticks(unit: Unit) -> ticker.Formatter:
    return ticker.FuncFormatter(lambda value, _: tick_label(value, unit))


def _wrapped(text: str, width: int) -> str:
    """A Chinese character takes two places, and needs no space to break at."""
    return "\n".join(part for line in textwrap.wrap(printable(text), width) for part in chop_cells(line, width))


def _shortened(text: str, width: int) -> str:
    first, *rest = chop_cells(" ".join(printable(text).split()), width) or [""]
    return first + ("…" if rest else "")
