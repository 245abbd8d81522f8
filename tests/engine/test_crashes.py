"""Whatever goes wrong, the command ends with a message, and never with the status of a failed gate."""

import gc
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from support.files import write_jsonl

import recross
from recross._api import execute
from recross._api.settings import Settings
from recross._api.study_files import study_schema
from recross._store import database

CASES = [{"id": n, "turns": [f"first {n} " + "long " * 900 * (n % 2), f"second {n}"]} for n in range(20)]
TESTS = Path(__file__).parent.parent
posix = pytest.mark.skipif(os.name == "nt", reason="uses a POSIX shell")


@pytest.fixture
def command(server, tmp_path):
    models = ["--model", "openai/target", "--judge", "openai/judge"]
    return ["dialogues", str(write_jsonl(tmp_path / "cases.jsonl", CASES)), *models, "--out", str(tmp_path / "run")]


def in_shell(script, arguments):
    """`recross` in the script stands for the command with these arguments."""
    script = script.replace("recross", '"$0" -B -m recross "$@"')
    finished = subprocess.run(["bash", "-c", script, sys.executable, *arguments], capture_output=True, text=True)
    assert "Traceback" not in finished.stderr and "Exception ignored" not in finished.stderr, finished.stderr
    return finished


def test_damage_to_any_page_is_named_and_repair_keeps_the_rest(cli, command, server, tmp_path):
    folder = tmp_path / "run"
    cli(*command)
    estimates = recross.load(folder).estimates
    gc.collect()  # closes the connections, which empties the write-ahead log
    assert "is sound" in cli("repair", folder).out
    whole, noticed, paid_again = (folder / "journal.sqlite").read_bytes(), 0, []
    for start in range(4096, len(whole), 4096 * 7):
        gc.collect()
        shutil.rmtree(folder)
        folder.mkdir()
        (folder / "journal.sqlite").write_bytes(whole[:start] + bytes(4096) + whole[start + 4096 :])
        for finished in (cli("report", folder), cli(*command)):
            assert finished.status == 0 or (finished.status, "recross repair" in finished.err) == (2, True)
            noticed += finished.status == 2
        gc.collect()
        paid = len(server.requests)
        assert (cli("repair", folder).status, cli(*command).status) == (0, 0)
        assert recross.load(folder).estimates == estimates
        paid_again.append(len(server.requests) - paid)
    # The first page is the root of the table of calls, without which none can be found.
    assert noticed > 3 and max(paid_again[1:]) < 40


def test_a_journal_that_is_no_database_is_left_as_it_is(cli, command, tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run" / "journal.sqlite").write_bytes(b"notes\n" * 999)
    assert "damaged" in cli(*command).err
    assert "first page is damaged" in cli("repair", tmp_path / "run").err
    assert (tmp_path / "run" / "journal.sqlite").read_bytes() == b"notes\n" * 999


@pytest.mark.parametrize("version", [1, database.FORMAT])
def test_a_read_only_run_opens_and_takes_no_label(cli, tmp_path, monkeypatch, version):
    folder = tmp_path / "run"
    folder.mkdir()
    journal = Path(shutil.copy(TESTS / "formats" / f"format-{version}" / "dialogues" / "journal.sqlite", folder))
    before, connect = journal.read_bytes(), sqlite3.connect
    # Permissions do not bind root, so SQLite itself is told that it may not write there.
    read_only = f"{journal.as_uri()}?mode=ro&readonly_shm=1"
    monkeypatch.setattr(
        sqlite3, "connect", lambda to, **how: connect(read_only if to == journal else to, uri=True, **how)
    )
    assert any(row["rater"] == "human/scripted" for row in recross.load(folder).scores())
    assert cli("export", folder, "--format", "csv", "--out", tmp_path / "scores.csv").status == 0
    assert cli("compare", folder, folder, "--html", tmp_path / "compared.html").status == 0
    with closing(database.connect(folder)) as connection, pytest.raises(sqlite3.OperationalError, match="readonly"):
        connection.execute("DELETE FROM labels")
    assert journal.read_bytes() == before


@pytest.mark.parametrize("option", ["--system", "--model", "--where"])
def test_an_argument_that_is_not_utf_8_is_refused(cli, command, server, option):
    finished = cli(*command, option, "caf\udce9")
    assert (finished.status, f"{option}: 'caf\\udce9' is not UTF-8" in finished.err, server.requests) == (2, True, [])


def test_so_is_such_a_setting_from_python(server, tmp_path):
    with pytest.raises(recross.RecrossError, match="system: this is not valid Unicode"):
        recross.run(study="probes", data="builtin:probes", model="openai/target", system="caf\udce9", out=tmp_path)


@posix
@pytest.mark.parametrize(
    ("script", "status", "words"),
    [
        ("recross >&- ", 0, ""),
        ("set -o pipefail; recross 2>&1 | true", 0, ""),
        ("recross >/dev/full", 3, "standard output cannot be written"),
        ("ulimit -f 8; recross", 3, "File too large"),
    ],
)
def test_closed_and_full_outputs(command, script, status, words):
    finished = in_shell(script, command)
    assert (finished.returncode, words in finished.stderr) == (status, True), finished.stderr


@pytest.mark.parametrize(
    ("problem", "words"),
    [
        (MemoryError(), "out of memory"),
        (ExceptionGroup("", [ExceptionGroup("", [KeyError("test-key-0123456789")])]), "unexpected KeyError"),
        (SystemExit(1), "SystemExit(1)"),
        (EOFError(), "EOFError"),
    ],
)
def test_the_last_guard(cli, command, monkeypatch, problem, words):
    def fail(*_):
        raise problem

    monkeypatch.setattr(execute, "publish", fail)
    finished = cli(*command, "--limit", 1, may_crash=True)
    assert (finished.status, words in finished.err) == (3, True)
    assert "Traceback" not in finished.err and "test-key" not in finished.err


def test_every_key_of_a_study_file_is_a_typed_and_documented_keyword():
    definitions = [each.get("anyOf", [each])[-1]["properties"] for each in study_schema()["$defs"].values()]
    keys = {key for properties in definitions if "study" in properties for key in properties}
    assert len(keys) > 25 and not keys - Settings.__optional_keys__
    assert [key for key in keys if key.removesuffix("s") not in recross.run.__doc__] == []


def test_in_ci_a_skip_needs_a_listed_reason(tmp_path):
    shutil.copy(TESTS / "conftest.py", tmp_path)
    (tmp_path / "test_module.py").write_text("import pytest\npytest.importorskip('no_such_module')")
    (tmp_path / "test_single.py").write_text(
        "import pytest\ndef test_listed(): pytest.skip('needs XeLaTeX')\ndef test_other(): pytest.skip('tired')"
    )
    arguments = [sys.executable, "-m", "pytest", "-o", f"pythonpath={TESTS}", "--continue-on-collection-errors"]
    finished = subprocess.run(arguments, cwd=tmp_path, env=os.environ | {"CI": "true"}, capture_output=True, text=True)
    assert (finished.returncode, "1 failed, 1 skipped, 1 error" in finished.stdout) == (1, True), finished.stdout
