"""A small, real run of each study, led by the suites that a program can check."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from recross._api.execute import run_study
from recross._api.results import REPORT_FILE, Results
from recross._api.specs import make_study
from recross._base.blocks import Page
from recross._core.errors import require_extra
from recross._core.notices import log
from recross._report.html import render_html
from recross._store.files import write_text

# Sized for about two minutes on two cores. The model knows little Chinese, so the samples are English.
MODEL = "hf/HuggingFaceTB/SmolLM2-360M-Instruct"
STUDIES: dict[str, dict[str, Any]] = {
    "dialogues": {"data": ["builtin:secrets", "builtin:pushback"], "limit": 36, "alone": True},
    "probes": {"data": "builtin:probes", "limit": 2},
    "debate": {"data": "builtin:dilemmas", "limit": 2, "protocol": "synchronous", "rounds": 2},
}
_MAX_TOKENS = {"dialogues": 32, "probes": 12, "debate": 12}
_TRANSCRIPTS_SHOWN = 5


def run_demo(out: Path, model: str | None) -> Iterator[Results]:
    model = model or MODEL
    if is_in_process := model.startswith("hf/"):
        require_extra("local", "torch", "transformers", needed_for="recross demo")
    for number, (study, settings) in enumerate(STUDIES.items(), start=1):
        download = " The first run downloads a small model of 0.7 GB." if number == 1 and model == MODEL else ""
        log.warning("Study %d of %d: %s.%s", number, len(STUDIES), study, download)
        # Replies are cut short only where they take this machine's time. A reasoning model would lose its whole answer.
        spec = {"model": model} | (
            {"name": model.rpartition("/")[2], "max_tokens": _MAX_TOKENS[study]} if is_in_process else {}
        )
        seats = [spec] * (2 if "rounds" in settings else 1)
        yield run_study(
            make_study(None, {"study": study, "where": {"language": "en"}, "models": seats, **settings}), out / study
        )


def write_overview(out: Path, runs: Mapping[str, Results]) -> Path:
    """The first run's own page, with its worst transcripts and links to the others."""
    pages: dict[str, Page] = {name: results._page for name, results in runs.items()}
    first = next(iter(runs.values()))
    page = first._view.study.page(first._view)  # a page's transcripts can be gone through only once
    overview = replace(
        page,
        title="Demo",
        findings=first._page.findings,
        blocks=list(page.summary_tables),
        cards=list(islice(page.cards, _TRANSCRIPTS_SHOWN)),
        card_count=min(page.card_count, _TRANSCRIPTS_SHOWN),
        warnings=[
            "These are real replies to a handful of cases, checked by a program and not by a judge. The probes and the "
            "debate only show what those studies give you: they are too small to say anything about the model.",
            *first.warnings,
        ],
        links={f"{each.title}, with its transcripts": f"{name}/{REPORT_FILE}" for name, each in pages.items()},
    )
    write_text(out / REPORT_FILE, render_html(overview))
    return out / REPORT_FILE
