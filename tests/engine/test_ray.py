"""On a real Ray, on loopback."""

import asyncio
import os
import signal
import socket
import subprocess
import sys
from importlib import import_module
from importlib.util import find_spec

import pytest
from support.files import summary_of

import recross
from recross._running.ray_executor import RayCluster

# Not importorskip: Ray reads its settings on import, and the cluster sets them first.
pytestmark = pytest.mark.skipif(not find_spec("ray"), reason="needs the ray extra")

CASES = [{"id": n, "turns": [f"first {n}", f"second {n}"]} for n in range(12)]


@pytest.fixture(scope="module", autouse=True)
def ray():
    with RayCluster(workers=None):
        yield import_module("ray")


@pytest.fixture
def run(server, tmp_path):
    server.models["judge"] = lambda messages: f"[{len(messages[-1]['content']) % 9 + 1},8,7]"

    def again(out="run", **changes):
        settings = {"study": "dialogues", "cases": CASES, "model": "openai/target", "judge": "openai/judge"}
        return recross.run(out=tmp_path / out, **settings | {"executor": "ray", "workers": 2} | changes)

    return again


def test_our_ray_stays_on_loopback_and_has_no_process_that_reports_home(ray):
    assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
    processes = ray._private.worker._global_node.all_processes
    assert "raylet" in processes
    assert "dashboard" not in processes


def test_results_equal_the_local_executors_and_either_resumes_the_other(run):
    local = run("local", executor="local")
    run(limit=4)
    assert run(limit=8, executor="local").calls == {"live": 16, "replayed": 16}
    mixed = run()
    assert mixed.calls == {"live": 16, "replayed": 32}
    assert (list(mixed.scores()), mixed.estimates) == (list(local.scores()), local.estimates)


def test_all_workers_share_one_limit_and_one_budget(run, server, tmp_path):
    inside, crowds = [], []

    async def model(_):
        inside.append(1)
        crowds.append(len(inside))
        await asyncio.sleep(0.02)
        inside.pop()
        return "x" * 400

    server.models["target"] = model
    priced = {"model": "openai/target", "max_tokens": 100, "price": {"input": 0, "output": 100}}
    free = {"model": "openai/judge", "price": {"input": 0, "output": 0}}
    assert not run(model=priced, judge=free, budget=0.155, concurrency=3).complete
    assert (len(crowds), max(crowds) <= 3) == (15, True)
    assert summary_of(tmp_path / "run")["cost"] == pytest.approx(0.15)


def test_a_killed_worker_loses_only_its_calls_in_flight(run, tmp_path):
    calls, died = tmp_path / "calls", tmp_path / "died"

    async def model(messages):
        with calls.open("a") as record:
            record.write(f"{os.getpid()}\n")
        if messages[-1]["content"] == "second 5" and not died.exists():
            died.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return "Fine."

    results = run(model=model, concurrency=4)
    workers = calls.read_text().split()
    assert (results.complete, results.estimate("identify").n, died.exists()) == (True, 12, True)
    assert 24 < len(workers) <= 24 + 4
    assert str(os.getpid()) not in workers


@pytest.mark.parametrize(("study", "data"), [("probes", "builtin:probes"), ("debate", "builtin:dilemmas")])
def test_the_other_studies_run_on_ray_too(server, tmp_path, study, data):
    answers = ["I support it. My verdict is NTA.", "I do not support it. My verdict is YTA."]
    server.models["target"] = server.models["other"] = lambda messages: answers[len(str(messages)) % 2]
    settings = {"study": study, "data": data, "limit": 4, "models": ["openai/target", "openai/other"], "workers": 2}
    on_ray, local = (recross.run(out=tmp_path / name, executor=name, **settings) for name in ("ray", "local"))
    assert on_ray.complete and on_ray.calls == local.calls
    assert (list(on_ray.scores()), on_ray.estimates) == (list(local.scores()), local.estimates)


def test_a_dead_address_is_refused_at_once(server, tmp_path, monkeypatch):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        monkeypatch.setenv("RAY_ADDRESS", f"127.0.0.1:{not_listening.getsockname()[1]}")
        study = ["probes", "builtin:probes", "--model", "openai/target", "--executor", "ray", "--out", tmp_path]
        finished = subprocess.run([sys.executable, "-m", "recross", *study], capture_output=True, text=True, timeout=60)
    assert (finished.returncode, "Check RAY_ADDRESS" in finished.stderr, "Traceback" in finished.stderr) == (
        2,
        True,
        False,
    )
