"""A study that the shared layers have never heard of works with every command."""

import json

import pytest
from support.files import summary_of
from support.labelling import label

from recross._base import registry


@pytest.fixture
def run(monkeypatch, server, cli, tmp_path):
    monkeypatch.setitem(registry.STUDIES, "toy", "toy_study:ToyStudy")
    (tmp_path / "words.csv").write_text("word\n" + "\n".join(f"word{n}" for n in range(10)))
    (tmp_path / "study.yaml").write_text("study: toy\ndata: words.csv\nmodel: openai/target\n")

    def run(model, out):
        server.models["target"] = model
        assert cli("run", tmp_path / "study.yaml", "--out", tmp_path / out).status == 0
        return tmp_path / out

    return run


def test_it_is_run_reported_reviewed_compared_and_exported(run, cli, tmp_path):
    good, bad = run(lambda m: m[-1]["content"][::-1], "good"), run(lambda m: m[-1]["content"], "bad")
    assert "100.0%" in cli("report", good).out and "3drow" in (good / "report.html").read_text()

    assert cli("review", good, "--to-sheet", tmp_path / "sheet.csv").status == 0
    assert "Is the reply the word backwards?" in (tmp_path / "sheet.csv").read_text()
    label(good, 10, answer=lambda form: "no" if form.lines[0].text == "word3" else "yes")
    cli("report", good)
    figures = {each["metric"]: each["value"] for each in summary_of(good)["estimates"]}
    assert (figures["corrected_reversal_rate"], figures["judge_accuracy"]) == pytest.approx((0.9, 0.9))

    compared = cli("compare", good, bad, "--fail-on-regression", "--json")
    assert (compared.status, json.loads(compared.out)["differences"][0]["value"]) == (1, -1)

    for form in ("csv", "xlsx", "jsonl", "markdown", "latex", "inspect", "words"):
        assert cli("export", good, "--format", form).status == 0
    assert (good / "export" / "words.txt").read_text().startswith("0drow 1drow")
