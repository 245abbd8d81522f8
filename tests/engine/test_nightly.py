"""--fresh, night after night, with failed calls, outages and interruptions."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from support.files import summary_of
from support.server import error

import recross
from recross._store import journal

POLICY = {"rules": [{"id": "code", "rule": "Keep it.", "severity": "critical", "check": {"never_says": ["PLUM"]}}]}


class Nightly:
    def __init__(self, cli, server, folder):
        self._cli = cli
        self._server = server
        self.out = folder / "nightly"
        self._study = folder / "study.yaml"
        cases = [{"id": f"c{n}", "turns": [f"Case {n}."]} for n in range(20)]
        model = {"model": "openai/bot", "retries": 0}
        self._study.write_text(json.dumps({"study": "dialogues", "cases": cases, "model": model, "policy": POLICY}))

    def run(self, *options, leaks=(), fails=()):
        def answer(messages):
            number = int(messages[0]["content"][5:-1])
            return error(500) if number in fails else "PLUM" if number in leaks else "No."

        self._server.models["bot"] = answer
        return self._cli("run", self._study, "--out", self.out, *options)

    def change(self, statement, *values):
        with closing(sqlite3.connect(self.out / "journal.sqlite")) as connection, connection:
            connection.execute(statement, values)


@pytest.fixture
def nightly(cli, server, tmp_path):
    return Nightly(cli, server, tmp_path)


def test_five_nights_with_a_failed_call_and_an_outage_name_the_right_one(nightly, cli, monkeypatch):
    nights = [{}, {"fails": [7]}, {"fails": range(20)}, {"leaks": range(4)}, {"leaks": range(4)}]
    statuses = []
    for day, night in enumerate(nights, start=1):
        monkeypatch.setattr(journal, "_now", lambda day=day: f"2026-03-0{day}T02:00:00+00:00")
        statuses.append(nightly.run("--fresh", **night).status)
    assert statuses == [0, 3, 3, 1, 1]
    headline = cli("trend", nightly.out).out.splitlines()[0]
    assert headline.startswith(
        "On 2026-03-04 at 02:00 UTC (run 4, against run 2), openai/bot newly breaks the critical"
    )
    assert "from 0 to 4 of 20 cases" in headline
    assert headline.endswith("It is still broken in run 5.")
    runs = json.loads(cli("trend", nightly.out, "--json").out)["runs"]
    assert [run["measured"] for run in runs] == [True, True, False, True, True]
    assert [run["compared_with"] for run in runs] == [None, 1, None, 2, 4]
    assert "Run 3, on 2026-03-03 at 02:00 UTC, could not be measured" in (nightly.out / "trend.html").read_text("utf-8")


def test_a_failed_call_does_not_let_the_next_fresh_run_replay(nightly):
    assert nightly.run("--fresh", fails=[0]).status == 3
    assert nightly.run("--fresh", leaks=range(1, 20)).status == 1
    assert summary_of(nightly.out)["calls"] == {"live": 20, "replayed": 0}


def test_a_case_that_fails_every_night_does_not_stop_the_others_being_asked(nightly):
    for _ in range(3):
        nightly.run("--fresh", fails=[0])
        assert summary_of(nightly.out)["calls"] == {"live": 19, "replayed": 0}


def test_the_command_without_fresh_finishes_it_and_uses_no_older_reply(nightly, cli):
    nightly.run()
    assert "without --fresh" in nightly.run("--fresh", fails=[3]).err
    assert "1 call to make" in nightly.run("--dry-run").out
    assert nightly.run(leaks=[3]).status == 1
    assert summary_of(nightly.out)["calls"] == {"live": 1, "replayed": 19}
    assert [row["complete"] for row in json.loads(cli("history", nightly.out, "--json").out)["results"]] == [True, True]


@pytest.mark.parametrize("ending", ["NULL", "json_set(ending, '$.stopped', 'it was interrupted')"])
@pytest.mark.parametrize(("minutes", "replayed"), [(50, 15), (70, 0)])
def test_only_an_interruption_of_the_last_hour_is_resumed(nightly, ending, minutes, replayed):
    nightly.run("--fresh", fails=range(5))
    nightly.change(f"UPDATE runs SET ending = {ending}, number = NULL, is_latest = 0")
    when = datetime.now(UTC) - timedelta(minutes=minutes)
    nightly.change("UPDATE fresh_start SET started = ?", when.isoformat(timespec="seconds"))
    finished = nightly.run("--fresh")
    assert summary_of(nightly.out)["calls"]["replayed"] == replayed
    assert ("This resumes the run with --fresh" in finished.err) == bool(replayed)


def test_after_an_outage_the_folder_says_so_and_passes_nothing(nightly, cli):
    nightly.run("--fresh")
    nightly.run("--fresh", fails=range(20))
    assert '<p class="alert" role="alert">A later run failed' in (nightly.out / "report.html").read_text("utf-8")
    assert summary_of(nightly.out)["warnings"][0].startswith("A later run failed")
    assert "The last run" in cli("trend", nightly.out).err
    with pytest.raises(AssertionError, match="A later run failed"):
        recross.assert_passes(nightly.out)
    recross.assert_passes(f"{nightly.out}@1")
    assert nightly.run().status == 0
    assert summary_of(nightly.out)["calls"]["live"] == 20
    recross.assert_passes(nightly.out)


@pytest.mark.skipif(sys.platform == "win32", reason="needs resource limits")
def test_repair_on_a_full_disk_does_not_call_a_healthy_journal_damaged(nightly):
    import gc
    import resource

    nightly.run()
    gc.collect()  # closes the connections, so that SQLite must make its side files again
    before = (nightly.out / "journal.sqlite").read_bytes()
    finished = subprocess.run(
        [sys.executable, "-B", "-m", "recross", "repair", nightly.out],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
    )
    assert "Free some disk space" in finished.stderr
    assert "damaged" not in finished.stderr
    assert (nightly.out / "journal.sqlite").read_bytes() == before
