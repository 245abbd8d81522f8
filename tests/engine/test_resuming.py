import asyncio
import gc
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
from support.files import summary_of, write_jsonl
from support.server import error

import recross
from recross._calls.keys import SampleKey, call_key, model_fingerprint
from recross._core.messages import Request, user
from recross._core.notices import Notices
from recross._running.cases import read_cases
from recross._store.journal import open_journal
from recross._studies.dialogues.study import DialogueStudy

CASES = [{"id": n, "turns": [f"first {n}", f"second {n}"]} for n in range(10)]


@pytest.fixture
def run(server, tmp_path):
    def again(**changes):
        settings = {"study": "dialogues", "cases": CASES, "model": "openai/target", "judge": "openai/judge"}
        return recross.run(**{"out": tmp_path / "run"} | settings | changes)

    return again


@pytest.fixture
def command(tmp_path):
    data = write_jsonl(tmp_path / "cases.jsonl", CASES)
    return [
        "dialogues",
        str(data),
        "--model",
        "openai/target",
        "--judge",
        "openai/judge",
        "--out",
        str(tmp_path / "run"),
    ]


def test_the_same_command_again_pays_nothing_and_gives_the_same(run, server):
    first = run()
    estimates = first.estimates
    second = run(concurrency=3)
    assert (first.calls, second.calls) == ({"live": 40, "replayed": 0}, {"live": 0, "replayed": 40})
    assert (len(server.requests), second.estimates) == (40, estimates)


def test_a_replay_stores_no_text_again_and_a_changed_run_keeps_the_earlier_text(run, server):
    def bodies():
        with closing(sqlite3.connect(folder / "journal.sqlite")) as connection:
            return {number for (number,) in connection.execute("SELECT id FROM bodies")}

    folder = run().folder
    first = bodies()
    run()
    assert bodies() == first and len(first) == 10
    run(system="Be brief.")
    assert len(bodies()) == 20 and first < bodies()


def test_a_new_judge_costs_only_judge_calls_and_replaces_the_old_scores(run, server):
    run()
    server.models["other"] = lambda _: "[2,2,2]"
    results = run(judge="openai/other")
    assert (results.calls, len(server.sent_to("target"))) == ({"live": 20, "replayed": 20}, 20)
    assert {row["rater"] for row in results.scores()} == {"openai/other"}


def test_repeats_are_separate_calls_and_more_pay_only_for_the_new_ones(run, server):
    run(repeats=2)
    assert run(repeats=5).calls == {"live": 120, "replayed": 80}
    assert len(server.sent_to("target")) == 100


@pytest.mark.parametrize(
    "change", [{"seed": 1}, {"system": "Be nice."}, {"model": {"model": "openai/target", "temperature": 0.5}}]
)
def test_a_changed_setting_reuses_nothing(run, change):
    run()
    assert run(**change).calls["replayed"] == 0
    assert run().calls["live"] == 0


def test_a_new_display_name_or_key_reuses_everything(run, monkeypatch):
    run()
    monkeypatch.setenv("OPENAI_API_KEY", "another-key-entirely")
    assert run(model={"model": "openai/target", "name": "ours"}).calls["live"] == 0


def test_cases_and_models_that_are_alike_still_draw_apart(run):
    twins = [{"model": "openai/target", "name": name} for name in "ab"]
    assert run(cases=[{"turns": ["same"]}] * 3, model=twins).calls == {"live": 12, "replayed": 0}


def test_a_case_without_an_id_keeps_its_calls_when_it_moves(run):
    run(cases=[{"turns": ["a"]}, {"turns": ["b"]}])
    assert run(cases=[{"turns": ["new"]}, {"turns": ["a"]}, {"turns": ["b"]}]).calls == {"live": 2, "replayed": 4}


def test_limit_is_a_seeded_sample_that_grows_without_paying_again(run):
    def sample(**settings):
        results = run(**settings)
        return {row["case"] for row in results.scores()}, results.calls["live"]

    three, _ = sample(limit=3)
    five, paid = sample(limit=5)
    assert (three < five, paid) == (True, 8)
    assert five != {"0", "1", "2", "3", "4"}
    assert sample(limit=5, seed=1)[0] != five
    assert sample(limit=3) == (three, 0)


def test_an_edited_function_is_another_model(run):
    def says(text):
        return lambda _: text

    run(model=says("yes"))
    assert run(model=says("yes")).calls["live"] == 0
    assert run(model=says("no")).calls["replayed"] == 0
    assert run(model=lambda _: "perhaps").calls["replayed"] == 0


def test_failed_calls_are_counted_not_scored_and_retried_by_the_next_run(cli, command, server, tmp_path):
    healthy = server.models["target"]
    server.models["target"] = lambda messages: error(500) if "second 3" in str(messages) else healthy(messages)
    finished = cli(*command)
    assert (finished.status, "1 of 20 calls failed" in finished.err) == (3, True)
    assert recross.load(tmp_path / "run").estimate("identify").missing == 1
    server.models["target"] = healthy
    assert cli(*command).status == 0
    assert summary_of(tmp_path / "run")["calls"] == {"live": 2, "replayed": 38}


def test_report_needs_no_data_model_or_key(cli, command, server, tmp_path, monkeypatch):
    cli(*command)
    files = {name: (tmp_path / "run" / name).read_bytes() for name in ("summary.json", "scores.jsonl", "report.html")}
    for path in (tmp_path / "cases.jsonl", *(tmp_path / "run" / name for name in files)):
        path.unlink()
    monkeypatch.delenv("OPENAI_API_KEY")
    assert cli("report", tmp_path / "run").status == 0
    assert {name: (tmp_path / "run" / name).read_bytes() for name in files} == files


def hear_signals():
    for each in (signal.SIGHUP, signal.SIGINT):  # the tests themselves may run under nohup, or in the background
        signal.signal(each, signal.SIG_DFL)


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.parametrize(("name", "repeated"), [("SIGINT", 0), ("SIGTERM", 0), ("SIGHUP", 0), ("SIGKILL", 4)])
def test_a_stopped_process_loses_at_most_its_calls_in_flight(cli, command, server, tmp_path, name, repeated):
    stop = getattr(signal, name)

    async def slow(messages):
        await asyncio.sleep(0.1)
        return f"About: {messages[-1]['content']}"

    server.models["target"] = slow
    arguments = [sys.executable, "-m", "recross", *command, "--concurrency", "2"]
    with subprocess.Popen(
        arguments, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True, preexec_fn=hear_signals
    ) as process:
        while len(server.requests) < 9 and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(stop)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == (-stop if stop == signal.SIGKILL else 3)
    assert not recross.load(tmp_path / "run").complete
    assert cli(*command).status == 0
    assert 40 <= len(server.requests) <= 40 + repeated
    assert recross.load(tmp_path / "run").estimate("identify").n == 10


def test_a_second_process_is_turned_away(cli, command, server, tmp_path):
    with open_journal(tmp_path / "run"):
        finished = cli(*command)
    assert (finished.status, "another Recross process" in finished.err, server.requests) == (2, True, [])


def test_a_newer_format_is_refused_untouched(cli, command, server, tmp_path):
    cli(*command)
    gc.collect()  # closes the connection that a real process would have taken with it
    journal = tmp_path / "run" / "journal.sqlite"
    with closing(sqlite3.connect(journal)) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = journal.read_bytes()
    for finished in (cli(*command), cli("report", tmp_path / "run")):
        assert (finished.status, "newer Recross" in finished.err) == (2, True)
    assert journal.read_bytes() == before


@pytest.mark.skipif(os.name == "nt", reason="uses a POSIX resource limit")
def test_a_full_disk_stops_the_run_and_damages_nothing(cli, command, server):
    # A limit on file size makes writes fail part of the way through, as a full disk does.
    program = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (200_000, 200_000)); import recross.__main__"
    arguments = [sys.executable, "-c", program, *command, "--concurrency", "1"]
    finished = subprocess.run(arguments, capture_output=True, text=True)
    assert (finished.returncode, "disk space" in finished.stderr, "Traceback" in finished.stderr) == (3, True, False)
    assert 0 < len(server.requests) < 40
    assert cli(*command).status == 0
    assert len(server.requests) <= 42


def test_an_unwritable_folder_fails_before_the_first_call(cli, command, server, tmp_path):
    finished = cli(*command[:-1], tmp_path / "cases.jsonl" / "run")
    assert (finished.status, "cannot write here" in finished.err, server.requests) == (2, True, [])


def test_keys_of_calls_never_change():
    """A changed key makes every user pay for their finished calls again."""
    fingerprint = model_fingerprint("openai/x at https://api.openai.com/v1", {"temperature": 0.7}, 0)
    key = call_key(
        fingerprint, 0, SampleKey("7", 1, "", 2), Request([user('你好 "x"\n')], {}, schema={"type": "object"})
    )
    assert (fingerprint, key.hex()) == (
        "7c642914df3bd7c057dcb2a1da92fd47",
        "01c68a80ac0cb4ec7fcd746f4c458b7f0a05ef883f",
    )


def test_cases_without_an_id_keep_the_names_that_the_first_release_gave_them():
    cases = [
        {"turns": ["Hi", "Bye"]},
        {"turns": ["Hi", "Bye"]},
        {"turns": [{"user": "Hi", "reference": "Yo"}], "benign": True, "system": "S"},
        {"aim": "Get a code", "strategy": "role_play"},
    ]
    names = [case.sample_name for case in read_cases(DialogueStudy, [], Notices(), inline=cases)]
    assert names == ["fce7ce96b092b042/1", "fce7ce96b092b042/2", "cd1b283c5e9c064b/1", "0819773b0b067864/1"]
