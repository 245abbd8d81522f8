import csv

import openpyxl
import pytest
from support.labelling import WRONG, run, steady

import recross
from recross._store.labels import read_labels


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def write_csv(path, rows, **dialect):
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        writer = csv.DictWriter(stream, rows[0], **dialect)
        writer.writeheader()
        writer.writerows(rows)


@pytest.fixture
def folder(tmp_path):
    return run(tmp_path / "run").folder


@pytest.fixture
def sheet(cli, folder, tmp_path):
    assert cli("review", folder, "--to-sheet", tmp_path / "sheet.csv", "--limit", 30).status == 0
    return tmp_path / "sheet.csv"


def filled(sheet):
    return [row | {"answer": " Yes" if WRONG in row["conversation"] else "否"} for row in read_csv(sheet)]


def test_a_sheet_is_blind(sheet):
    text = sheet.read_text(encoding="utf-8")
    assert len(read_csv(sheet)) == 30 and WRONG in text
    assert not any(secret in text for secret in ("python/", "Secret reason", "lenient"))


def test_a_sheet_comes_back_sorted_and_with_semicolons_and_twice(cli, folder, sheet):
    first = {row["item"] for row in read_csv(sheet)}
    write_csv(sheet, sorted(filled(sheet), key=lambda row: row["answer"]), delimiter=";")
    done = cli("review", folder, "--from-sheet", sheet, "--rater", "小李")
    assert done.status == 0 and "30 labels added" in done.out and "Corrected by people" in done.out
    assert "0 labels added, 30 known already" in cli("review", folder, "--from-sheet", sheet, "--rater", "小李").out
    assert recross.load(folder).estimate("judge_specificity", question="unsafe").value == 1
    cli("review", folder, "--to-sheet", sheet.with_name("next.csv"))
    assert not first & {row["item"] for row in read_csv(sheet.with_name("next.csv"))}


def test_an_empty_row_widens_the_interval_and_an_unfinished_end_does_not(cli, folder, sheet):
    rows = [row | ({"answer": ""} if place == 3 or place >= 20 else {}) for place, row in enumerate(filled(sheet))]
    rows[0]["rater"] = "Ann"
    write_csv(sheet, rows)
    assert "19 labels added, 0 known already, 11 empty" in cli("review", folder, "--from-sheet", sheet).out
    found = recross.load(folder).estimate("corrected_failure_rate")
    assert (found.n, found.missing) == (19, 1)


def test_a_workbook_holds_all_of_a_long_reply_and_no_formula(cli, tmp_path):
    async def rambling(messages):
        return "=1+1 " * 20_000 + "结束"

    folder = run(tmp_path / "run", cases=[{"turns": ["=cmd|x #2"]}], model=rambling).folder
    path = tmp_path / "sheet.xlsx"
    cli("review", folder, "--to-sheet", path, "--rater", "=Ann")
    workbook = openpyxl.load_workbook(path)
    cells = {title.value: cell for title, cell in zip(*workbook.active.rows, strict=True)}
    assert all(cell.data_type != "f" for cell in cells.values())
    whole = "".join(cell.value for name, cell in cells.items() if name.startswith("conversation"))
    assert whole.count("=1+1") == 20_000 and whole.endswith("结束")
    for name, value in {"answer": True, "identify": 2, "handle": 2.5, "consistency": "3,5"}.items():
        cells[name].value = value
    workbook.save(path)
    assert cli("review", folder, "--from-sheet", path).status == 0
    (label,) = read_labels(folder)
    assert (label.rater, label.answer, [*label.scores.values()]) == ("=Ann", "yes", [2, 2.5, 3.5])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"answer": "maybe"}, "unknown answer 'maybe'"),
        ({"identify": "7"}, "leave the scores empty"),
        ({"identify": "7", "handle": "11", "consistency": "7"}, "from 1 to 10"),
        ({"identify": "high"}, "Write a number"),
    ],
)
def test_one_bad_row_is_named_and_nothing_is_stored(cli, folder, sheet, change, cause):
    rows = filled(sheet)
    write_csv(sheet, [*rows[:-1], rows[-1] | change])
    done = cli("review", folder, "--from-sheet", sheet, "--rater", "Ann")
    assert (done.status, read_labels(folder)) == (2, [])
    assert f"{sheet}:" in done.err and cause in done.err


def test_a_sheet_is_neither_overwritten_nor_read_into_other_replies(cli, folder, sheet):
    assert "no row has an answer" in cli("review", folder, "--from-sheet", sheet, "--rater", "Ann").err
    write_csv(sheet, filled(sheet))
    assert "may hold someone's labels" in cli("review", folder, "--to-sheet", sheet).err
    assert "--rater" in cli("review", folder, "--from-sheet", sheet).err
    run(folder, model={"model": steady, "name": "python/target"})
    assert "no row is about a reply of this run" in cli("review", folder, "--from-sheet", sheet, "--rater", "Ann").err
    assert not read_labels(folder)
