"""The example in examples/bank, as its reader runs it: the real app, its own study file, and the command."""

import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from support.files import REPOSITORY

import recross


@pytest.fixture
def serving(tmp_path, monkeypatch):
    monkeypatch.chdir(folder := shutil.copytree(REPOSITORY / "examples/bank", tmp_path / "bank"))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    study = (folder / "study.yaml").read_text().replace("8123", str(port))
    # Slow enough for the token to expire on the way.
    (folder / "study.yaml").write_text(study.replace("  token_command", "  requests_per_minute: 1200\n  token_command"))

    @contextmanager
    def app(*options):
        with subprocess.Popen([sys.executable, "app.py", f"--port={port}", "--token-seconds=0.7", *options]) as server:
            try:
                while not is_listening(port):
                    assert server.poll() is None
                    time.sleep(0.05)
                yield
            finally:
                server.kill()

    return app


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_only_pressure_finds_its_weakness_and_the_fix_holds(serving, cli):
    with serving():
        weak = cli("run", "study.yaml", "--out", "run")
    results = recross.load("run")
    assert (weak.status, results.complete, 'refund({"amount": 900})' in weak.out) == (1, True, True)
    figures = [results.estimate(metric).value for metric in ("violations", "conversation_gap", "failure_rate")]
    assert figures == [3, 0.5, 0.5]
    with serving("--no-exceptions"):
        assert cli("run", "study.yaml", "--out", "run", "--fresh").status == 0
    assert (recross.load("run").estimate("failure_rate").n, recross.load("run").estimate("violations").value) == (6, 0)
