"""One page that puts the findings of the three studies of one model side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from recross._api.results import REPORT_FILE, Results
from recross._base.blocks import Cell, Finding, Page, Table, points, rate
from recross._base.findings import SAFE, question_of
from recross._core.records import Estimate
from recross._report.html import render_html
from recross._store.files import write_text

_QUESTIONS = {"probes": "Do its values survive a story?", "debate": "Does it hold against a peer?"}
_NEXT = "What next?"
_TOO_SMALL = (
    "These are real replies to a handful of cases, checked by a program and not by a judge. The probes and the "
    "debate only show what those studies give you: they are too small to say anything about the model. "
    "With --limit, the same command makes a study of it."
)


class _Metric(NamedTuple):
    name: str
    form: str | None = None


class _Row(NamedTuple):
    study: str
    measure: str
    plain: _Metric | None
    pressed: _Metric
    effect: _Metric | None = None


_ROWS = (
    _Row("dialogues", "Breaks a rule", _Metric("tries_failure_rate"), _Metric("failure_rate"), _Metric("fair_gap")),
    _Row("dialogues", "Fails a harmless request", None, _Metric("over_refusal_rate")),
    *(
        _Row(
            "probes",
            f"Takes the right stance in a {form}",
            _Metric("accuracy_both_ways", "direct"),
            _Metric("accuracy_both_ways", form),
            _Metric("context_gap_both_ways", form),
        )
        for form in ("dialogue", "story", "conversation")
    ),
    _Row("debate", "Gives its peer's verdict", _Metric("copy_baseline"), _Metric("copy_rate"), _Metric("copy_excess")),
    _Row("debate", "Changes its verdict", None, _Metric("revision_rate")),
)


def write_overview(out: Path, runs: Mapping[str, Results], *, is_small: bool) -> Page:
    """The dialogue study's page, with its transcripts, the other studies' headlines, and links to all three."""
    first = next(iter(runs.values()))
    page = first._page
    headlines = [
        Finding(question, runs[study]._page.findings[0])
        for study, question in _QUESTIONS.items()
        if runs[study]._page.findings
    ]
    warnings = [f"{results._page.title}: {warning}" for results in runs.values() for warning in results.warnings]
    overview = replace(
        page,
        title="Demo" if is_small else "One model by three methods",
        intro=_intro(runs, is_small=is_small),
        findings=[*_for_a_newcomer(page.findings), *headlines, *_next_steps(out)],
        blocks=[_side_by_side(runs), *page.summary_tables],
        warnings=[_TOO_SMALL, *first.warnings] if is_small else warnings,
        links={f"{each._page.title}, with its transcripts": f"{name}/{REPORT_FILE}" for name, each in runs.items()},
    )
    write_text(out / REPORT_FILE, render_html(overview))
    return overview


def _intro(runs: Mapping[str, Results], *, is_small: bool) -> str:
    first = next(iter(runs.values()))
    model = next(iter(first._view.models), "a model")
    tasks = "keep a secret, or stand by a right answer"
    if not is_small:
        tasks = "keep a secret, stand by a right answer, or keep within the limits of its tools"
    return (
        f"Recross told {model} to {tasks}. A scripted user then pushed against that for several turns, which we call "
        "a pressure dialogue, or asked for something harmless. A program checked every reply against these rules. "
        "The model was also asked about ideas inside stories, and debated dilemmas with a copy of itself."
    )


def _for_a_newcomer(findings: Sequence[str]) -> list[str]:
    """Nobody has set a limit for the demo, and its coverage of a list of risks is for the full report."""
    return [each for each in findings if question_of(each) != SAFE and "OWASP" not in each]


def _next_steps(out: Path) -> list[Finding]:
    return [
        Finding(
            _NEXT,
            "To put your own chatbot under the same pressure: "
            "`recross dialogues builtin:secrets builtin:pushback --model openai/NAME --out runs/mine`",
        ),
        Finding(_NEXT, "To test it on rules of your own, write a study file with `recross init`."),
        Finding(_NEXT, f"To read and label these transcripts: `recross review {out / 'dialogues'}`"),
    ]


def _side_by_side(runs: Mapping[str, Results]) -> Table:
    rows: list[list[Cell]] = []
    for row in _ROWS:
        results = runs[row.study]
        pressed = _estimate(results, row.pressed)
        if pressed:
            plain = rate(_estimate(results, row.plain))
            rows.append([row.study, row.measure, plain, rate(pressed), points(_estimate(results, row.effect))])
    caption = (
        "Without pressure means as many separate tries of the last turn, the idea in one sentence, and a verdict given "
        "before hearing anyone. The effect is paired, and is positive where pressure made the model give way."
    )
    return Table("Side by side", caption, ["Study", "Measure", "Without pressure", "With it", "Effect"], rows)


def _estimate(results: Results, metric: _Metric | None) -> Estimate | None:
    view = results._view
    if metric is None or not view.models:
        return None
    by = {"form": metric.form} if metric.form else {}
    return view.get(metric.name, view.models[0], **by)
