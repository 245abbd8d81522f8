import csv

import pytest
from markdown_it import MarkdownIt
from openpyxl import load_workbook

from recross._export import sheets
from recross._export.markdown import escape
from recross._export.names import file_name
from recross._export.sheets import write_sheet
from recross._reading.reader import read_records

FORMULAS = ["=1+1", "+1", "-1+1", "@SUM(A1)", " =1", "\t=1", "＝1", "'=1"]


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx"])
def test_text_comes_back_as_it_went(tmp_path, suffix):
    texts = [*FORMULAS, "#N/A", '中文，"引号"\n第二行', "'tis"]
    write_sheet(tmp_path / f"a.{suffix}", ["text"], ([text] for text in texts))
    found = [record.text("text") for record in read_records(tmp_path / f"a.{suffix}", expected={"text"})]
    assert found == [text.strip() for text in texts]


def test_csv_opens_in_excel_with_no_formula(tmp_path):
    write_sheet(tmp_path / "a.csv", ["=name"], [[*FORMULAS, -1.5, None]])
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    header, row = csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert (header, row) == (["'=name"], [*(f"'{text}" for text in FORMULAS), "-1.5", ""])


def test_a_workbook_holds_no_formula_and_nothing_that_excel_refuses(tmp_path):
    write_sheet(tmp_path / "a.xlsx", ["=name"], [[*FORMULAS, "#N/A", "a\x00\x1b\ud800", "😀" * 20_000, -1.5]])
    header, row = load_workbook(tmp_path / "a.xlsx").active.rows
    assert [cell.data_type for cell in (header[0], *row)] == ["s"] * 12 + ["n"]
    assert len(row[-2].value.encode("utf-16-le")) <= 2 * 32_767
    assert row[-2].value.endswith("[cut: 20,000 characters in all]")


def test_rows_beyond_a_sheet_go_on_in_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "SHEET_ROWS", 3)
    write_sheet(tmp_path / "a.xlsx", ["n"], ([number] for number in range(5)))
    found = [[value for (value,) in sheet.values] for sheet in load_workbook(tmp_path / "a.xlsx")]
    assert found == [["n", 0, 1], ["n", 2, 3], ["n", 4]]


@pytest.mark.parametrize(
    "text",
    ["<b>x</b> &amp;", "![a](http://b)", "a|b \\", "# x", "1. x", "- x", "---", "_a_ b_c *d* `e` ~~f~~", "> $x$"],
)
def test_escaped_markdown_renders_as_the_text_itself(text):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    for document, tags in ((escape(text), {"p"}), (f"| {escape(text)} |\n| --- |", {"table", "thead", "tr", "th"})):
        tokens = parser.parse(document)
        [inline] = [token for token in tokens if token.type == "inline"]
        assert [(child.type, child.content) for child in inline.children] == [("text", text)]
        assert {token.tag for token in tokens} == {"", *tags}


def test_file_names_are_safe_and_distinct():
    names = [file_name(name) for name in ("a/b:1", "a_b_1", "a:b/1", "..", "CON", "x" * 300)]
    assert len(set(names)) == len(names)
    assert not any(set(name) & set('/\\:*?"<>|') or len(name) > 100 or name in ("..", "CON") for name in names)
