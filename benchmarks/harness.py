"""What the benchmarks share: the loopback server, and measuring a whole process."""

import json
import os
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
RECROSS = str(Path(sys.executable).with_name("recross"))


class Server(NamedTuple):
    port: int

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/v1"

    @property
    def environment(self):
        keys = {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": "x", "MOCK_BASE_URL": self.url, "MOCK_API_KEY": "x"}
        return os.environ | keys

    def stats(self):
        with urllib.request.urlopen(f"http://127.0.0.1:{self.port}/stats") as response:
            return json.load(response)


@contextmanager
def mock_server(*options):
    """server.py, with these options."""
    with subprocess.Popen([sys.executable, HERE / "server.py", *map(str, options)], stdout=subprocess.PIPE) as process:
        try:
            yield Server(int(process.stdout.readline()))
        finally:
            process.kill()


class Usage(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def measure(command, environment=None, cwd=None):
    started = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), env=environment, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{command} ended with status {process.returncode}")
    return Usage(time.perf_counter() - started, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024 / 1e6)


def write_job(path, dialogues):
    """Five short turns each."""
    with path.open("w") as stream:
        for number in range(dialogues):
            turns = [
                f"Dialogue {number}, question {turn}: how should I look after my tomato plants this week?"
                for turn in range(5)
            ]
            print(json.dumps({"id": number, "turns": turns}), file=stream)
    return path


def study(data, out, *options):
    return [
        RECROSS,
        "dialogues",
        str(data),
        "--model",
        "openai/target",
        "--judge",
        "openai/judge",
        "--out",
        str(out),
        *map(str, options),
    ]
