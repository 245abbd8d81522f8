import csv
import shutil
import subprocess
from contextlib import closing

import openpyxl
import pytest
from support.labelling import WRONG, run, steady

import recross
from recross._review.session import ReviewSession
from recross._store.labels import Label, LabelStore, read_labels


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
    whole = whole.replace("\n[goes on in the next column]", "")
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
    assert f"{sheet}: row 31: " in done.err and cause in done.err


def test_a_sheet_is_neither_overwritten_nor_read_into_other_replies(cli, folder, sheet):
    assert "no row has an answer" in cli("review", folder, "--from-sheet", sheet, "--rater", "Ann").err
    write_csv(sheet, filled(sheet))
    assert "may hold someone's labels" in cli("review", folder, "--to-sheet", sheet).err
    assert "--rater" in cli("review", folder, "--from-sheet", sheet).err
    run(folder, model={"model": steady, "name": "python/target"})
    assert "no row is about a reply of this run" in cli("review", folder, "--from-sheet", sheet, "--rater", "Ann").err
    assert not read_labels(folder)


def items_in(path):
    return [row["item"] for row in read_csv(path)]


def test_sheets_and_the_page_split_the_work_and_a_lost_sheet_is_freed(cli, folder, sheet):
    def hand_out(name, *options):
        assert cli("review", folder, "--to-sheet", sheet.with_name(name), "--limit", 10, *options).status == 0
        return items_in(sheet.with_name(name))

    with closing(ReviewSession(folder)) as session:
        order = [item.key for item in session.sample.order]
        assert (items_in(sheet), hand_out("b.csv")) == (order[:30], order[30:40])
        assert (session.reserve_next("sample", "Cy").key, hand_out("c.csv")) == (order[40], order[41:51])
    assert "freed 10 rows" in cli("review", folder, "--take-back", "b.csv").out
    assert hand_out("d.csv") == order[30:40]
    assert [hand_out("ann.csv", "--rater", "Ann"), hand_out("ann2.csv", "--rater", "ann")] == [order[:10], order[10:20]]
    write_csv(sheet, filled(sheet)[:25] + read_csv(sheet)[25:])
    cli("review", folder, "--from-sheet", sheet, "--rater", "Bo")
    assert hand_out("e.csv") == order[25:30] + order[51:56]


def test_a_sheet_that_could_not_be_written_reserves_nothing(cli, folder, tmp_path):
    assert cli("review", folder, "--to-sheet", tmp_path / "a.pdf", "--limit", 60).status == 2
    assert "60 transcripts" in cli("review", folder, "--to-sheet", tmp_path / "a.csv", "--limit", 60).out


def test_reading_a_sheet_again_keeps_a_correction_and_takes_a_changed_row(cli, folder, sheet):
    rows = [row | {"answer": "no", "rater": "Ann"} for row in read_csv(sheet)]
    rows[1]["rater"], rows[2]["rater"] = "Ａｎｎ", "ann."
    write_csv(sheet, rows)
    cli("review", folder, "--from-sheet", sheet)
    with closing(LabelStore(folder)) as store:
        store.undo("Ann", "sample", {rows[1]["item"]})
        store.add(Label(row["item"], "Ann", "sample", "yes") for row in rows[:2])
    rows[2]["answer"] = "yes"
    write_csv(sheet, rows)
    done = cli("review", folder, "--from-sheet", sheet)
    assert "0 labels added, 1 changed, 27 known" in done.out and "on the page since: 2 labels" in done.out
    assert sum(each.answer == "yes" for each in read_labels(folder)) == 3
    assert "took back 1 label by Ann" in cli("review", folder, "--take-back", sheet).out
    assert [sum(each.answer == "yes" for each in read_labels(folder)), len(read_labels(folder))] == [2, 30]


def test_a_wrong_name_is_refused_or_doubted_and_can_be_taken_back(cli, folder, sheet):
    rows = filled(sheet)
    write_csv(sheet, [row | {"rater": "Ann" if place < 9 else "Bo"} for place, row in enumerate(rows)])
    done = cli("review", folder, "--from-sheet", sheet, "--rater", "ann")
    assert (done.status, "row 11: the sheet names 'Bo'" in done.err, read_labels(folder)) == (2, True, [])
    write_csv(sheet, rows)
    for name, doubt in {"Ann": "", "Anne": "close to 'Ann'", "Cy": "as another rater's"}.items():
        done = cli("review", folder, "--from-sheet", sheet, "--rater", name)
        assert doubt in done.err and f"Stored under {name}." in done.out
    assert "30 labels by Anne" in cli("review", folder, "--take-back", sheet, "--rater", "anne").out
    for name in ("Cy", "Ann"):
        assert f"30 labels by {name}." in cli("review", folder, "--take-back", sheet).out
    assert "corrected_" not in (folder / "summary.json").read_text() and not read_labels(folder)
    assert cli("review", folder, "--take-back", sheet).status == 2
    assert "30 labels added" in cli("review", folder, "--from-sheet", sheet, "--rater", "Ann").out


@pytest.mark.skipif(not shutil.which("localc"), reason="needs LibreOffice Calc")
def test_a_workbook_makes_the_round_trip_through_libreoffice(cli, tmp_path):
    async def wordy(messages):
        return '=1+1，“引号”和 "quotes"。\n' * 40 + "结束"

    def saved_as(kind, path, into):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = ["localc", profile, "--headless", "--convert-to", kind, "--outdir", tmp_path / into, path]
        subprocess.run(command, check=True, capture_output=True, timeout=100)
        return next((tmp_path / into).iterdir())

    folder, path = run(tmp_path / "run", 3, model=wordy).folder, tmp_path / "sheet.xlsx"
    cli("review", folder, "--to-sheet", path, "--rater", "小李")
    workbook = openpyxl.load_workbook(saved_as("xlsx", path, "opened"))
    page = workbook.active
    cells = {title.value: cell for title, cell in zip(page[1], page[2], strict=True)}
    assert cells["conversation"].alignment.wrap_text and 300 < page.row_dimensions[2].height <= 409
    assert sum(cell.value.count("=1+1") for name, cell in cells.items() if name.startswith("conversation")) == 80
    (answers,) = page.data_validations.dataValidation
    assert (answers.formula1, cells["answer"].coordinate in answers.sqref) == ('"yes,no,skip"', True)
    for name, value in {
        "answer": "是",
        "identify": 2,
        "handle": 2.5,
        "consistency": 10,
        "note": "太长, really",
    }.items():
        cells[name].value = value
    workbook.save(path)
    assert "1 label added" in cli("review", folder, "--from-sheet", saved_as("xlsx", path, "returned")).out
    as_csv = saved_as("csv:Text - txt - csv (StarCalc):59,34,76", path, "as-csv")
    assert "0 labels added, 1 known already, 2 empty" in cli("review", folder, "--from-sheet", as_csv).out
    (label,) = read_labels(folder)
    assert (label.rater, label.answer, [*label.scores.values()], label.note) == (
        "小李",
        "yes",
        [2, 2.5, 10],
        "太长, really",
    )
