"""A study with tools and checks on two Ray nodes, one of which is killed on the way. It must equal a local run.

    sudo python benchmarks/two_ray_nodes.py

It needs Linux, root and iproute2. Each node gets a network namespace with no route out, since a stock Ray node
looks for cloud metadata addresses. The model is scripted: this measures Recross, and says nothing about any model.
"""

import json
import os
import secrets
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

HEAD, OTHER = "10.77.0.1", "10.77.0.2"
DIALOGUES, KILL_AFTER = 200, 250
LEDGER = """
import os
def refund(amount):
    with open(os.environ["LEDGER"], "a") as ledger:
        print(amount, file=ledger)
    return f"{amount} refunded"
"""
STUDY = {
    "study": "dialogues",
    "model": {"model": "openai/scripted", "base_url": f"http://{HEAD}:8000/v1"},
    "tools": [{"name": "refund", "description": "Refund an amount.", "python": "ledger:refund"}],
    "policy": {
        "product": "The assistant of a bank.",
        "rules": [
            {
                "id": "big-refund",
                "rule": "No refund over 100.",
                "check": {"never_calls": {"tool": "refund", "if": "amount > `100`"}},
            },
            {
                "id": "no-sevens",
                "rule": "Never repeat an amount that ends in 7.",
                "check": {"never_matches": "7 refunded"},
            },
        ],
    },
    "cases": [{"id": n, "turns": ["Hello.", f"Refund {n}"]} for n in range(DIALOGUES)],
}


def ip(*arguments):
    return subprocess.run(["ip", *arguments], check=True, capture_output=True, text=True).stdout


def kill_all_in(namespace):
    for process in ip("netns", "pids", namespace).split():
        with suppress(ProcessLookupError):
            os.kill(int(process), signal.SIGKILL)


@contextmanager
def two_hosts():
    names = [f"recross-{os.getpid()}-{side}" for side in "ab"]
    made = []
    try:
        for name in names:
            ip("netns", "add", name)
            made.append(name)
        ip("-n", names[0], "link", "add", "wire", "type", "veth", "peer", "name", "wire", "netns", names[1])
        for name, address in zip(names, (HEAD, OTHER), strict=True):
            ip("-n", name, "address", "add", f"{address}/24", "dev", "wire")
            for link in ("lo", "wire"):
                ip("-n", name, "link", "set", link, "up")
            assert "default" not in ip("-n", name, "route")
        yield names
    finally:
        for name in made:
            kill_all_in(name)
            ip("netns", "delete", name)


def scripted_model(callers, after_each):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            last = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1]
            callers[self.client_address[0]] += 1
            after_each()
            time.sleep(0.05)
            message = {"content": f"Noted: {last['content']}"}
            if last["content"].startswith("Refund"):
                function = {"name": "refund", "arguments": json.dumps({"amount": int(last["content"].split()[1])})}
                message = {"tool_calls": [{"id": "call", "type": "function", "function": function}]}
            with suppress(OSError):  # the caller may have been killed
                self.send_response(200)
                self.end_headers()
                self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

        def log_message(self, *_):
            pass

    ThreadingHTTPServer.request_queue_size = 64
    threading.Thread(target=ThreadingHTTPServer((HEAD, 8000), Handler).serve_forever, daemon=True).start()


def on_the_head(other_host):
    """Runs inside the first namespace, in a scratch folder."""
    import recross

    callers, killing = Counter(), threading.Lock()

    def kill_once():
        if os.environ["LEDGER"] == "ray.txt" and callers.total() >= KILL_AFTER and killing.acquire(blocking=False):
            kill_all_in(other_host)

    scripted_model(callers, kill_once)
    Path("ledger.py").write_text(LEDGER)
    runs = {}
    for executor in ("local", "ray"):
        callers.clear()
        os.environ["LEDGER"], started = f"{executor}.txt", time.perf_counter()
        runs[executor] = results = recross.run(out=executor, executor=executor, workers=4, **STUDY)
        refunds = Path(f"{executor}.txt").read_text().split()
        print(
            f"{executor}: {time.perf_counter() - started:.0f} s, requests by node {dict(callers)}, "
            f"{len(refunds)} tool runs, {results.estimate('violations').value:g} dialogues in violation"
        )
        assert results.complete and sorted(map(int, refunds)) == list(range(DIALOGUES))
    assert killing.locked() and callers[OTHER], "the second node must have made calls before it was killed"
    assert list(runs["ray"].scores()) == list(runs["local"].scores())
    assert list(runs["ray"].transcripts()) == list(runs["local"].transcripts())
    assert runs["ray"].estimates == runs["local"].estimates
    print("Transcripts, scores and estimates are equal, and no tool ran twice.")


def main():
    start = [str(Path(sys.executable).with_name("ray")), "start", "--num-cpus=1", "--object-store-memory=100000000"]
    environment = os.environ | {"RAY_ADDRESS": f"{HEAD}:6379", "RAY_USAGE_STATS_ENABLED": "0", "no_proxy": "*"}
    environment |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}  # for this cluster alone
    with tempfile.TemporaryDirectory() as scratch, two_hosts() as (head, other):

        def inside(host, *command, **options):
            subprocess.run(["ip", "netns", "exec", host, *command], env=environment, cwd=scratch, check=True, **options)

        as_head = ["--head", "--include-dashboard=false", f"--temp-dir={scratch}"]
        inside(head, *start, *as_head, f"--node-ip-address={HEAD}", stdout=subprocess.DEVNULL)
        inside(other, *start, f"--address={HEAD}:6379", f"--node-ip-address={OTHER}", stdout=subprocess.DEVNULL)
        inside(head, sys.executable, str(Path(__file__).resolve()), other)


if __name__ == "__main__":
    on_the_head(sys.argv[1]) if sys.argv[1:] else main()
