"""A run's tables, as a Markdown page or as LaTeX for a paper."""

import re
from collections.abc import Iterator

from recross._base.blocks import HOW_TO_READ, Cell, Figure, Page, Table
from recross._base.view import RunView
from recross._core.text import printable
from recross._core.version import __version__
from recross._export.markdown import escape, findings_in_markdown, markdown_table, prose
from recross._export.names import file_name
from recross._report.plain_tables import plain_tables

_HOW_TO_READ_REACH = "A range in parentheses is where the missing cases could move a rate."
_ROWS_PER_PAGE = 12
_WORDS_WRAP_AT = 56
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    # At the start of a row, these would be read as arguments of the line break before it.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "–": "--",
    "—": "---",
    "→": r"$\rightarrow$",
    "−": "$-$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "\ufffd": "?",
}
_TO_LATEX = str.maketrans(_LATEX)


def tables_of(page: Page) -> list[Table]:
    """Those made for papers come second."""
    tables = plain_tables(page)
    tables[1:1] = [table for table in page.export_tables if table.rows]
    return tables


def has_wide_characters(text: str) -> bool:
    """Chinese, and whatever else Latin fonts lack for certain."""
    return re.search("[\u2e80-\U0010ffff]", text) is not None


def markdown_page(page: Page) -> str:
    parts = [f"# {escape(page.title)}", *findings_in_markdown(page)]
    parts += ["\n".join(f"> - {prose(warning)}" for warning in page.warnings), page.how_to_read]
    for table in tables_of(page):
        parts += [f"## {escape(table.title)}", prose(table.caption), markdown_table(table)]
    parts += ["## How this was measured", "\n".join(f"- {prose(line)}" for line in page.method)]
    return "\n\n".join(filter(None, parts)) + "\n"


def latex_tables(view: RunView, page: Page) -> str:
    """Floats to \\input. What a reader must be told stands above them as comments."""
    tables = [table for table in tables_of(page) if not table.folded]
    floats = "\n\n".join(part for table in tables for part in _floats(table, view.run.study))
    needs = r"\usepackage{booktabs,graphicx}"
    if has_wide_characters(floats):
        needs += r", and for Chinese \usepackage{xeCJK} with XeLaTeX"
    notes = [f"Made by Recross {__version__}. Needs {needs}.", *page.warnings, *page.method]
    return "".join(f"% {' '.join(printable(note).split())}\n" for note in notes) + f"\n{floats}\n"


def escape_latex(text: str) -> str:
    return " ".join(printable(text).split()).replace("--", "-\u200b-").translate(_TO_LATEX).replace("\u200b", "{}")


def _floats(table: Table, study: str) -> Iterator[str]:
    """A float cannot break across pages, so a long table is given in parts."""
    columns = list(zip(*table.rows, strict=True))
    has_figures = [any(isinstance(cell, Figure) for cell in column) for column in columns]
    longest = [max(len(cell) if isinstance(cell, str) else 0 for cell in column) for column in columns]
    layout = "".join(
        "c" if figures else "p{4.5cm}" if length > _WORDS_WRAP_AT else "l"
        for figures, length in zip(has_figures, longest, strict=True)
    )
    has_reach = any(isinstance(cell, Figure) and cell.reach for row in table.rows for cell in row)
    legend = f"{HOW_TO_READ} {_HOW_TO_READ_REACH if has_reach else ''}"
    label = "-".join(re.findall("[a-z0-9]+", f"{study} {file_name(table.title.replace(' ', '-'))}".lower()))
    for start in range(0, len(table.rows), _ROWS_PER_PAGE):
        rows = table.rows[start : start + _ROWS_PER_PAGE]
        caption = f"{table.title}, continued." if start else f"{table.title}. {table.caption} {legend}"
        body = []
        for above, row in zip([None, *rows], rows, strict=False):
            is_repeated = above is not None and isinstance(row[0], str) and row[0] == above[0]
            body.append(" & ".join(["" if is_repeated else _latex_cell(row[0]), *map(_latex_cell, row[1:])]) + r" \\")
        yield "\n".join(
            [
                r"\begin{table}[htbp]",
                r"\centering\small",
                rf"\caption{{{escape_latex(caption)}}}" + ("" if start else rf"\label{{tab:{label}}}"),
                r"\smallskip",
                r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
                rf"\begin{{tabular}}{{{layout}}}",
                r"\toprule",
                " & ".join(map(escape_latex, table.columns)) + r" \\",
                r"\midrule",
                " \\addlinespace\n".join(body),
                r"\bottomrule",
                r"\end{tabular}}",
                r"\end{table}",
            ]
        )


def _latex_cell(cell: Cell) -> str:
    if not isinstance(cell, Figure):
        return escape_latex(cell or "")
    reach = cell.reach and f"({cell.reach.partition(' with')[0]})"
    details = filter(None, (cell.interval and f"[{cell.interval}]", cell.coverage, reach))
    lines = [_signed(cell.value), *(rf"{{\scriptsize {_signed(detail)}}}" for detail in details)]
    if cell.estimate.note:
        lines.append(rf"\parbox[t]{{3cm}}{{\centering\scriptsize {escape_latex(cell.estimate.note)}}}")
    return r"\begin{tabular}[t]{@{}c@{}}" + r"\\[-2pt]".join(lines) + r"\end{tabular}"


def _signed(figure: str) -> str:
    return escape_latex(figure.replace("-", "−"))
