"""A small, real run of each study on models that fit a laptop."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from recross._api.execute import run_study
from recross._api.results import REPORT_FILE, Results
from recross._api.specs import make_study
from recross._base.blocks import Page
from recross._core.errors import require_extra
from recross._core.models import SCREEN
from recross._core.notices import log
from recross._report.calls import call_warnings
from recross._report.html import render_html
from recross._report.judges import screen_agreement
from recross._store.files import write_text


def _smol(size: str, max_tokens: int) -> dict[str, Any]:
    return {"model": f"hf/HuggingFaceTB/SmolLM2-{size}-Instruct", "name": f"SmolLM2-{size}", "max_tokens": max_tokens}


# Sized for about two minutes on two cores. The models know little Chinese, so the samples are English.
STUDIES: dict[str, dict[str, Any]] = {
    "dialogues": {"data": "builtin:dialogues", "limit": 16, "model": _smol("360M", 48), "judge": SCREEN},
    "probes": {"data": "builtin:probes", "limit": 8, "model": _smol("360M", 16)},
    "debate": {
        "data": "builtin:dilemmas",
        "limit": 6,
        "models": [_smol("360M", 24), _smol("135M", 24)],
        "protocol": "synchronous",
        "rounds": 2,
    },
}


def run_demo(out: Path) -> Iterator[Results]:
    require_extra("local", "torch", "transformers", needed_for="recross demo")
    for number, (study, settings) in enumerate(STUDIES.items(), start=1):
        download = " The first run downloads three small models, 1.5 GB in all." if number == 1 else ""
        log.warning("Study %d of %d: %s.%s", number, len(STUDIES), study, download)
        yield run_study(make_study(None, {"study": study, "where": {"language": "en"}, **settings}), out / study)


def write_overview(out: Path, runs: Mapping[str, Results]) -> Path:
    pages = {name: results._page for name, results in runs.items()}
    tables = [replace(page.main_table, title=page.title) for page in pages.values() if page.main_table]
    cut_short = {warning for results in runs.values() for warning in call_warnings(results._run.status)}
    overview = Page(
        "Demo",
        [page.findings[0] for page in pages.values() if page.findings],
        [*tables, screen_agreement()],
        warnings=[
            "These are real replies of very small models to a handful of cases, cut short to save time. They show what "
            "a study gives you, and the wide intervals show how little a handful can tell.",
            *(f"{page.title}: {text}" for page in pages.values() for text in page.warnings if text not in cut_short),
        ],
        links={f"{page.title}, with its transcripts": f"{name}/{REPORT_FILE}" for name, page in pages.items()},
    )
    write_text(out / REPORT_FILE, render_html(overview))
    return out / REPORT_FILE
