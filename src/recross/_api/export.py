"""A run in other formats. Nothing here calls a model."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import msgspec

from recross._api.results import Results
from recross._core.errors import RecrossError, require_extra, unknown
from recross._core.notices import log
from recross._export.documents import latex_tables, markdown_page
from recross._export.inspect_log import write_inspect_logs
from recross._export.sheets import Sheet, write_sheet, write_workbook
from recross._export.tables import TABLES, flat_table
from recross._store.files import replacing, write_text
from recross._studies.dialogues.export_scripts import write_dialogues
from recross._studies.dialogues.safedialbench.export import write_safedialbench

EXPORT_FOLDER = "export"


class _Format(NamedTuple):
    name: str
    """Of the file or folder, unless the user gives one."""
    suffixes: tuple[str, ...] = ()
    """Where the suffix decides what is written."""
    only_dialogues: bool = False


FORMATS = {
    "csv": _Format("{table}.csv", (".csv", ".tsv")),
    "xlsx": _Format("results.xlsx", (".xlsx",)),
    "jsonl": _Format("transcripts.jsonl"),
    "markdown": _Format("results.md"),
    "latex": _Format("tables.tex"),
    "pdf": _Format("figures.pdf"),
    "inspect": _Format("inspect.eval", (".eval", ".json")),
    "safedialbench": _Format("safedialbench", only_dialogues=True),
    "dialogues": _Format("dialogues.jsonl", (".jsonl",), only_dialogues=True),
}
_OTHER_NAMES = {"md": "markdown", "tex": "latex", "excel": "xlsx"}
_RUN_FILES = ("journal.", "labels.", "scores.jsonl", "summary.json", "report.html")


def export(folder: Path, name: str, out: Path | None = None, table: str | None = None) -> list[Path]:
    """Write the run in one of FORMATS, and return the files written."""
    name = _OTHER_NAMES.get(name.lower(), name.lower())
    if name not in FORMATS:
        raise RecrossError(unknown("format", name, FORMATS))
    if table and name != "csv":
        raise RecrossError("--table chooses among the tables of --format csv. Leave it out: xlsx holds them all.")
    if name == "pdf":
        require_extra("export", "matplotlib", needed_for="--format pdf")
    table = table or "scores"
    path = _destination(folder, name, out, table)
    results = Results(folder)
    view = results._view
    if FORMATS[name].only_dialogues and results.study != "dialogues":
        raise RecrossError(
            f"{folder}: --format {name} is for the dialogue study, and this is the {results.study} study."
        )
    if next(view.run.transcripts(), None) is None:
        raise RecrossError(f"{folder}: this run stopped before its first result. Run its command again to resume it.")
    if not results.complete:
        log.warning("warning: this run is not complete. What it could not measure is exported as missing.")
    writers: dict[str, Callable[[], list[Path] | None]] = {
        "csv": lambda: write_sheet(path, *flat_table(view, table)),
        "xlsx": lambda: write_workbook(path, _sheets(results)),
        "jsonl": lambda: _write_transcripts(results, path),
        "markdown": lambda: write_text(path, markdown_page(view, results._page)),
        "latex": lambda: write_text(path, latex_tables(view, results._page)),
        "pdf": lambda: _write_pdf(results, path),
        "inspect": lambda: write_inspect_logs(view, results._page, path, complete=results.complete),
        "safedialbench": lambda: write_safedialbench(view, path),
        "dialogues": lambda: write_dialogues(view, path),
    }
    return writers[name]() or [path]


def _destination(folder: Path, name: str, out: Path | None, table: str) -> Path:
    form = FORMATS[name]
    default = Path(form.name.format(table=table))
    if out is None:
        return folder / EXPORT_FOLDER / default
    if not default.suffix:
        if out.is_file() or out.suffix.lower() == ".jsonl":
            raise RecrossError(f"--out {out}: --format {name} writes several files. Name a folder.")
        return out
    path = out / default if out.is_dir() or not out.suffix else out
    if form.suffixes and path.suffix.lower() not in form.suffixes:
        raise RecrossError(f"--out {out}: for --format {name}, name a file that ends in {' or '.join(form.suffixes)}.")
    if path.resolve().parent == folder.resolve() and path.name.startswith(_RUN_FILES):
        raise RecrossError(f"--out {out}: that file belongs to the run. Choose another name.")
    return path


def _sheets(results: Results) -> dict[str, Sheet]:
    page = results._page
    notes = {"finding": page.findings, "warning": page.warnings, "method": page.method}
    tables: dict[str, Sheet] = {table: flat_table(results._view, table) for table in TABLES}
    return tables | {"notes": (["kind", "text"], [(kind, text) for kind, texts in notes.items() for text in texts])}


def _write_transcripts(results: Results, path: Path) -> None:
    encoder = msgspec.json.Encoder()
    with replacing(path) as stream:
        stream.writelines(encoder.encode(transcript) + b"\n" for transcript in results._run.transcripts())


def _write_pdf(results: Results, path: Path) -> None:
    from recross._export.pdf import write_pdf  # imports matplotlib

    write_pdf(results._page, path)
