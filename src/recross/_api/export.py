"""A run in other formats. Nothing here calls a model."""

from pathlib import Path

import msgspec

from recross._api.results import Results
from recross._base.blocks import Page
from recross._base.registry import STUDIES, study_type
from recross._base.study import ExportFormat
from recross._base.view import RunView
from recross._core.errors import RecrossError, require_extra, unknown
from recross._core.notices import log
from recross._export.documents import latex_tables, markdown_page
from recross._export.inspect_log import write_inspect_logs
from recross._export.sheets import Sheet, write_sheet, write_workbook
from recross._export.tables import TABLES, flat_table
from recross._store.files import replacing, write_text

EXPORT_FOLDER = "export"


def _write_pdf(view: RunView, page: Page, path: Path) -> None:
    require_extra("export", "matplotlib", needed_for="--format pdf")
    from recross._export.pdf import write_pdf  # imports matplotlib

    write_pdf(page, path)


def _write_workbook(view: RunView, page: Page, path: Path) -> None:
    notes = {"finding": page.findings, "warning": page.warnings, "method": page.method}
    sheets: dict[str, Sheet] = {table: flat_table(view, table) for table in TABLES}
    sheets["notes"] = (["kind", "text"], [(kind, text) for kind, texts in notes.items() for text in texts])
    write_workbook(path, sheets)


def _write_transcripts(view: RunView, page: Page, path: Path) -> None:
    encoder = msgspec.json.Encoder()
    with replacing(path) as stream:
        stream.writelines(encoder.encode(transcript) + b"\n" for transcript in view.run.transcripts())


def _shared_formats(table: str) -> dict[str, ExportFormat]:
    return {
        "csv": ExportFormat(
            f"{table}.csv", lambda view, _, path: write_sheet(path, *flat_table(view, table)), (".csv", ".tsv")
        ),
        "xlsx": ExportFormat("results.xlsx", _write_workbook, (".xlsx",)),
        "jsonl": ExportFormat("transcripts.jsonl", _write_transcripts),
        "markdown": ExportFormat("results.md", lambda _, page, path: write_text(path, markdown_page(page))),
        "latex": ExportFormat("tables.tex", lambda view, page, path: write_text(path, latex_tables(view, page))),
        "pdf": ExportFormat("figures.pdf", _write_pdf),
        "inspect": ExportFormat("inspect.eval", write_inspect_logs, (".eval", ".json")),
    }


_OTHER_NAMES = {"md": "markdown", "tex": "latex", "excel": "xlsx"}
_RUN_FILES = ("journal.", "labels.", "scores.jsonl", "summary.json", "report.html")


def export(
    folder: Path, name: str, out: Path | None = None, table: str | None = None, *, failed: bool = False
) -> list[Path]:
    """Write the run in a shared format or in one of its study's own, and return the files written."""
    name = _OTHER_NAMES.get(name.lower(), name.lower())
    if table and name != "csv":
        raise RecrossError("--table chooses among the tables of --format csv. Leave it out: xlsx holds them all.")
    results = Results(folder)
    view = results._view
    formats = {**_shared_formats(table or "scores"), **view.study.exports}
    if name not in formats:
        if owner := next((study for study in STUDIES if name in study_type(study).exports), None):
            raise RecrossError(
                f"{folder}: --format {name} is for the {owner.removesuffix('s')} study, "
                f"and this is the {results.study} study."
            )
        raise RecrossError(unknown("format", name, formats))
    path = _destination(results.folder, name, formats[name], out)
    if next(view.run.transcripts(), None) is None:
        raise RecrossError(f"{folder}: this run stopped before its first result. Run its command again to resume it.")
    page = results._page
    if failed:
        view.run.keep_only(lambda transcript: view.study.card(transcript).tone == "bad")
        if next(view.run.transcripts(), None) is None:
            raise RecrossError(f"{folder}: nothing failed in this run, so --failed leaves nothing to export.")
    if not results.complete:
        log.warning("warning: this run is not complete. What it could not measure is exported as missing.")
    return formats[name].write(view, page, path) or [path]


def _destination(folder: Path, name: str, form: ExportFormat, out: Path | None) -> Path:
    default = Path(form.file_name)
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
