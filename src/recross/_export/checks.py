"""Verdicts for a CI system: JUnit XML, and a Markdown summary for a pull request."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from recross._base.blocks import Page
from recross._core.records import Verdict
from recross._export.markdown import escape, findings_in_markdown, markdown_table, prose
from recross._export.sheets import NOT_IN_XML
from recross._report.verdicts import gates_table
from recross._store.files import write_text

# An inconclusive gate is an error and not a skip, since a CI system shows a skip as green.
_ELEMENTS = {"fail": "failure", "inconclusive": "error"}


def write_checks(page: Page, verdicts: Sequence[Verdict], *, junit: Path | None, markdown: Path | None) -> None:
    if junit:
        write_text(junit, _junit(page, verdicts))
    if markdown:
        write_text(markdown, _markdown(page, verdicts))


def _junit(page: Page, verdicts: Sequence[Verdict]) -> str:
    root = Element("testsuites")
    _add_suite(root, page.title, verdicts)
    if page.checks:
        _add_suite(root, f"{page.title}, each rule", page.checks)
    indent(root)
    return NOT_IN_XML.sub("\ufffd", f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, "unicode")}\n')


def _add_suite(root: Element, title: str, verdicts: Sequence[Verdict]) -> None:
    results = [verdict.result for verdict in verdicts]
    counts = {"tests": len(results), "failures": results.count("fail"), "errors": results.count("inconclusive")}
    suite = SubElement(
        root, "testsuite", {name: str(count) for name, count in counts.items()}, name=f"Recross: {title}"
    )
    for verdict in verdicts:
        case = SubElement(suite, "testcase", name=verdict.gate, classname=verdict.model or "recross")
        if verdict.result in _ELEMENTS:
            SubElement(case, _ELEMENTS[verdict.result], type=verdict.result, message=verdict.reason)
        SubElement(case, "system-out").text = verdict.reason


def _markdown(page: Page, verdicts: Sequence[Verdict]) -> str:
    results = {verdict.result for verdict in verdicts}
    outcome = next((f": {result}" for result in ("fail", "inconclusive", "pass") if result in results), "")
    tables = [table for table in (gates_table(verdicts), *page.summary_tables) if table.rows]
    parts = [
        f"### Recross {page.title.lower()}{outcome}",
        *findings_in_markdown(page),
        *(f"**{escape(table.title)}**\n\n{markdown_table(table)}" for table in tables),
        *(f"> {prose(warning)}" for warning in page.warnings if warning != page.alert),
    ]
    return "\n\n".join(parts) + "\n"
