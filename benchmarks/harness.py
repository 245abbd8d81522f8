"""What the benchmarks share: the loopback server, and measuring a whole process.

The server is `mock_server.py` in the folder ../shared/tools beside the repository, or in BENCHMARK_TOOLS.
"""

import json
import os
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

TOOLS = Path(os.environ.get("BENCHMARK_TOOLS", Path(__file__).parents[2] / "shared" / "tools"))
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
def mock_server(*options, reply_length=1):
    """`reply_length` multiplies the server's 360 characters of filler."""
    program = f"import asyncio, mock_server as m; m.FILLER *= {reply_length}; asyncio.run(m.main())"
    command = [sys.executable, "-B", "-c", program, *map(str, options)]
    with subprocess.Popen(command, cwd=TOOLS, stdout=subprocess.PIPE) as process:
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
    """The same five short turns as in the Inspect AI task."""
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
