"""Every format that a release has stored opens whole, and resumes without paying again."""

import shutil
from pathlib import Path

import pytest
from support.files import read_jsonl, summary_of

import recross
from recross._store.database import FORMAT

FORMATS = Path(__file__).parent / "formats"
FOLDERS = sorted(FORMATS.glob("format-*/*"))
RUNS = [folder for folder in FOLDERS if folder.name != "calibration"]


def name(folder):
    return f"{folder.parent.name}/{folder.name}"


def figures(folder):
    fields = ("metric", "model", "by", "n", "missing")
    return {str([each[field] for field in fields]): each["value"] for each in summary_of(folder)["estimates"]}


def assert_holds_all_of(stored, copy):
    before, after = figures(stored), figures(copy)
    assert {key: after.get(key, "gone") for key in before} == pytest.approx(before, abs=1e-6)
    rows = zip(read_jsonl(stored / "scores.jsonl"), read_jsonl(copy / "scores.jsonl"), strict=True)
    assert all(old.items() <= new.items() for old, new in rows)


def test_each_format_has_its_folders():
    first_format = {"calibration": 1, "debate": 1, "dialogues": 1, "probes": 1, "policy": 2, "search": 2}
    expected = {f"format-{n}/{kind}" for kind, first in first_format.items() for n in range(first, FORMAT + 1)}
    assert {*map(name, FOLDERS)} == expected


@pytest.mark.parametrize("stored", FOLDERS, ids=name)
def test_the_journal_alone_gives_back_every_figure_score_and_label(stored, cli, tmp_path):
    shutil.copy(stored / "journal.sqlite", tmp_path)
    assert cli("report", tmp_path).status == 0
    assert_holds_all_of(stored, tmp_path)


@pytest.mark.parametrize("stored", RUNS, ids=name)
def test_running_it_again_replays_every_call_and_keeps_the_labels(stored, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(FORMATS / "inputs")
    shutil.copy(stored / "journal.sqlite", tmp_path)
    results = recross.run(FORMATS / "inputs" / f"{stored.name}.yaml", out=tmp_path)
    assert results.calls == {"live": 0, "replayed": summary_of(stored)["calls"]["live"]}
    assert any(row["rater"] == "human/scripted" for row in results.scores())
    assert_holds_all_of(stored, tmp_path)
