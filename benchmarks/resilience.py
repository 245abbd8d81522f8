"""Whether a run that is killed twenty times, or meets a failing server, ends with the same results.

python benchmarks/resilience.py
"""

import asyncio
import json
import random
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Server, measure, mock_server, study, write_job

DIALOGUES, IN_FLIGHT, KILLS = 500, 16, 20


def results(folder):
    return (folder / "scores.jsonl").read_bytes(), json.loads((folder / "summary.json").read_bytes())["estimates"]


@contextmanager
def dropping_connections(server, share):
    """A relay to the server that cuts the connection in place of passing on some of its replies."""
    chance, drops = random.Random(0), []

    async def pass_on(reader, writer, may_drop):
        with suppress(ConnectionError):
            while chunk := await reader.read(65536):
                if may_drop and chance.random() < share:
                    drops.append(1)
                    break
                writer.write(chunk)
        writer.transport.abort()

    async def relay(from_client, to_client):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", server.port)
        await asyncio.gather(pass_on(from_client, to_server, False), pass_on(from_server, to_client, True))

    loop = asyncio.new_event_loop()
    listener = loop.run_until_complete(asyncio.start_server(relay, "127.0.0.1", 0))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    yield Server(listener.sockets[0].getsockname()[1]), drops


def killed(data, out):
    chance = random.Random(0)
    with mock_server("--latency-ms", 50) as server:
        for _ in range(KILLS):
            wanted = server.stats()["paid_calls"] + chance.randint(1, 300)
            with subprocess.Popen(study(data, out, "--concurrency", IN_FLIGHT), env=server.environment) as process:
                while server.stats()["paid_calls"] < wanted:
                    assert process.poll() is None, "the run ended before it could be killed"
                    time.sleep(0.005)
                time.sleep(chance.random() * 0.05)
                process.kill()
        measure(study(data, out, "--concurrency", IN_FLIGHT), server.environment)
        stats = server.stats()
    print(
        f"{KILLS} kills: {stats['duplicate_calls']} calls repeated; {KILLS * 2 * IN_FLIGHT} could have been in flight"
    )


def stormy(data, out):
    faults = ["--fail-429", 0.1, "--fail-500", 0.05, "--max-concurrent", 20, "--latency-ms", 20]
    with mock_server(*faults) as server, dropping_connections(server, 0.02) as (relay, drops):
        usage = measure(study(data, out, "--concurrency", 64), relay.environment)
        stats = server.stats()
    print(
        f"{stats['sent_429']} 429s, {stats['sent_500']} 500s, {len(drops)} dropped replies: "
        f"{stats['duplicate_calls']} calls repeated, {usage.wall:.0f} s"
    )


def main():
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        data = write_job(folder / "job.jsonl", DIALOGUES)
        with mock_server() as server:
            measure(study(data, folder / "calm"), server.environment)
        for disturb in (killed, stormy):
            disturb(data, folder / disturb.__name__)
            assert results(folder / disturb.__name__) == results(folder / "calm"), "the results differ"
            print("  scores and estimates equal those of the undisturbed run")


if __name__ == "__main__":
    main()
