"""A folder keeps its finished results, and --fresh makes calls again without losing any."""

import asyncio
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support.files import summary_of, write_jsonl
from support.server import error

import recross
from recross._store.journal import open_journal

CASES = [{"id": n, "turns": [f"first {n}", f"second {n}"]} for n in range(10)]
STORED = Path(__file__).parent.parent / "formats" / "format-1"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def run(server, out):
    def again(**changes):
        settings = {"study": "dialogues", "cases": CASES, "model": "openai/target", "judge": "openai/judge"}
        return recross.run(**{"out": out} | settings | changes)

    return again


@pytest.fixture
def history(cli, out):
    def listed():
        rows = json.loads(cli("history", out, "--json").out)["results"]
        return [(row["number"], row["cases"], row["complete"], row["latest"]) for row in rows]

    return listed


def test_a_smaller_run_or_another_study_leaves_the_earlier_result_whole(run, history, cli, out):
    first = run()
    estimates, scores = first.estimates, list(first.scores())
    run(limit=2)
    run(study="probes", cases=[{"direct": "It is fine to lie."}], judge=None)
    assert history() == [(1, 10, True, False), (2, 2, True, False), (3, 1, True, True)]
    assert (recross.load(f"{out}@1").estimates, list(first.scores())) == (estimates, scores)
    assert recross.load(out).study == "probes"
    assert "run@2" in cli("history", out).out.replace("\n", "").replace(" ", "")


def test_every_command_opens_an_earlier_result_and_leaves_the_latest_files_alone(run, cli, out, tmp_path):
    run()
    run(limit=7)
    latest = (out / "summary.json").read_bytes()
    assert cli("report", f"{out}@1").status == 0
    assert summary_of(out / "@1")["estimates"][0]["n"] == 10
    assert cli("export", f"{out}@1", "--format", "jsonl").status == 0
    assert len((out / "@1" / "export" / "transcripts.jsonl").read_text().splitlines()) == 10
    assert json.loads(cli("compare", f"{out}@1", f"{out}@2", "--json").out)["differences"][0]["n"] == 7
    assert "10 transcripts" in cli("review", f"{out}@1", "--to-sheet", tmp_path / "sheet.csv").out
    assert (out / "summary.json").read_bytes() == latest
    assert [gate["gate"] for gate in summary_of(run(baseline=f"{out}@1").folder)["gates"]] == ["no regression"]
    missing = cli("report", f"{out}@9")
    assert (missing.status, "recross history" in missing.err) == (2, True)
    with pytest.raises(recross.RecrossError, match="earlier result"):
        run(out=out / "@1")


def test_a_folder_may_have_such_a_name_itself(run, out):
    run()
    assert run(out=f"{out}@1", limit=2).folder.name == "run@1"
    assert recross.load(f"{out}@1").estimate("identify").n == 2


def test_replays_add_no_result_even_after_a_detour(run, history):
    run()
    run(concurrency=2)
    run(limit=2)
    assert run().calls == {"live": 0, "replayed": 40}
    assert history() == [(1, 10, True, True), (2, 2, True, False)]
    run(threshold=9)
    assert len(history()) == 3


def test_resuming_carries_on_an_incomplete_result_and_another_run_does_not_drop_it(run, server, history):
    healthy = server.models["target"]
    server.models["target"] = lambda messages: error(500) if "second 3" in str(messages) else healthy(messages)
    run()
    run()
    server.models["target"] = healthy
    run(where={"id": "1"})
    assert history() == [(1, 10, False, False), (2, 1, True, True)]
    run()
    assert history() == [(1, 10, True, True), (2, 1, True, False)]


@pytest.mark.parametrize("role", ["model", "judge"])
def test_a_run_in_which_nothing_succeeded_replaces_none_and_passes_for_none(run, server, history, out, role):
    estimates = run().estimates
    scores = (out / "scores.jsonl").read_bytes()
    server.models["locked"] = lambda _: error(401)
    failed = run(**{role: "openai/locked"})
    assert (failed.complete, failed.estimate("identify").n) == (False, 0)
    assert any("still holds its earlier result" in text for text in summary_of(failed.folder)["warnings"])
    assert (history(), recross.load(out).estimates) == ([(1, 10, True, True)], estimates)
    assert (out / "scores.jsonl").read_bytes() == scores
    run()
    assert not failed.folder.exists()


def test_the_result_and_labels_of_the_released_format_outlast_a_new_run(run, out):
    out.mkdir()
    shutil.copy(STORED / "dialogues" / "journal.sqlite", out)
    run()
    assert any(row["rater"] == "human/scripted" for row in recross.load(f"{out}@1").scores())


def test_fresh_sees_a_model_that_changed_behind_its_name(run, server, history, out):
    priced = {"price": {"input": 1000, "output": 1000}}
    models = {"model": {"model": "openai/target", **priced}, "judge": {"model": "openai/judge", **priced}}
    cost = summary_of(run(**models).folder)["cost"]
    server.models["judge"] = lambda _: "[2,2,2]"
    assert run(**models).estimate("failure_rate").value == 0
    fresh = run(fresh=True, **models)
    assert (fresh.calls, fresh.estimate("failure_rate").value) == ({"live": 40, "replayed": 0}, 1)
    with open_journal(out) as journal:
        assert journal.spent() == pytest.approx(cost + summary_of(out)["cost"])
    later = run(**models)
    assert (later.calls["live"], later.estimate("failure_rate").value) == (0, 1)
    assert (len(history()), recross.load(f"{out}@1").estimate("failure_rate").value) == (2, 0)
    assert run(fresh=True).calls["live"] == 40
    with closing(sqlite3.connect(out / "journal.sqlite")) as connection:
        assert connection.execute("SELECT count(*) FROM replaced_calls").fetchone() == (80,)


def test_an_unfinished_fresh_run_is_finished_without_fresh_and_a_small_one_keeps_the_other_calls(
    run, server, cli, out, tmp_path
):
    run()
    healthy = server.models["target"]
    server.models["target"] = lambda messages: error(500) if "second 3" in str(messages) else healthy(messages)
    assert run(fresh=True).calls == {"live": 38, "replayed": 0}
    server.models["target"] = healthy
    command = ["dialogues", write_jsonl(tmp_path / "cases.jsonl", CASES), "--model", "openai/target"]
    command += ["--judge", "openai/judge", "--out", out]
    assert "2 calls to make" in cli(*command, "--dry-run").out
    assert "2 live calls, 38 replayed" in cli(*command).out
    assert "40 calls to make" in cli(*command, "--fresh", "--dry-run").out
    assert run(fresh=True, limit=2).calls["live"] == 8
    assert run().calls["live"] == 0


def test_an_async_run_takes_the_same_keywords(server, out):
    settings = {"study": "dialogues", "cases": CASES, "model": "openai/target", "judge": "openai/judge", "fresh": True}
    assert [asyncio.run(recross.arun(out=out, **settings)).calls["live"] for _ in "ab"] == [40, 40]


def test_no_output_overwrites_an_input(server, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine").mkdir()
    scores, data = write_jsonl(Path("mine/scores.jsonl"), CASES), write_jsonl(Path("data.jsonl"), CASES)
    models = ["--model", "openai/target", "--judge", "openai/judge"]
    Path("study.yaml").write_text("{study: dialogues, data: data.jsonl}")
    assert cli("dialogues", data, *models, "--out", "run").status == 0
    before = {path: path.read_bytes() for path in (scores, data, Path("study.yaml"), Path("run/summary.json"))}
    for command in (
        ["dialogues", scores, *models, "--out", "mine"],
        ["dialogues", "mine", *models, "--out", tmp_path / "mine"],
        ["dialogues", data, *models, "--out", "other", "--junit", data],
        ["run", "study.yaml", *models, "--out", "other", "--markdown", "study.yaml"],
        ["run", "study.yaml", *models, "--out", "other", "--markdown", data],
        ["calibrate", scores, "--out", "mine"],
        ["import", scores, "--out", "mine"],
        ["compose", data, "--writer", "openai/target", "--out", data],
        ["export", "run", "--format", "dialogues", "--out", data],
        ["compare", "run", "run", "--html", "run/summary.json"],
    ):
        finished = cli(*command)
        assert (finished.status, "would be overwritten" in finished.err) == (2, True), command
    assert cli("compare", "run", "run", "--html", "run/journal.sqlite").status == 2
    with pytest.raises(recross.RecrossError, match="would be overwritten"):
        recross.run(study="dialogues", data=scores, model="openai/target", judge="openai/judge", out="mine")
    assert (before, len(server.requests)) == ({path: path.read_bytes() for path in before}, 40)


def test_a_gate_that_passed_on_replayed_replies_alone_says_so(run, server):
    def says_so(**changes):
        [gate] = summary_of(run(gates=[{"metric": "failure_rate", "at_most": 0.9}], **changes).folder)["gates"]
        assert gate["result"] == "pass"
        return "replayed calls alone" in gate["reason"]

    server.models["other"] = server.models["judge"]
    assert [says_so(), says_so(), says_so(judge="openai/other"), says_so(fresh=True)] == [False, True, True, False]
