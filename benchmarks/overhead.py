"""What Recross itself costs, beside Inspect AI and beside a bare aiohttp loop.

python benchmarks/overhead.py PATH_TO_INSPECT
python benchmarks/overhead.py --beside PATH_TO_ANOTHER_RECROSS    a further call, side by side with another release
"""

import asyncio
import shutil
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import aiohttp
from harness import HERE, RECROSS, measure, mock_server, study, write_job

DIALOGUES, CALLS_PER_DIALOGUE = 500, 10


def recross(folder, dialogues, concurrency=64, latency_ms=0, program=RECROSS):
    data = write_job(folder / "job.jsonl", dialogues)
    with mock_server("--latency-ms", latency_ms) as server, TemporaryDirectory() as out:
        _, *arguments = study(data, out, "--history", "live", "--concurrency", concurrency)
        usage = measure([program, *arguments], server.environment)
        assert server.stats()["paid_calls"] == dialogues * CALLS_PER_DIALOGUE
        return usage, server.stats()["span_s"]


def inspect_ai(folder, executable):
    shutil.copy(HERE / "inspect_job.py", folder)
    models = ["--model", "openai-api/mock/target", "--model-role", "grader=openai-api/mock/judge"]
    with mock_server() as server:
        command = [executable, "eval", "inspect_job.py", *models, "--max-connections", 64, "--display", "none"]
        usage = measure(command, server.environment, cwd=folder)
        assert server.stats()["paid_calls"] == DIALOGUES * CALLS_PER_DIALOGUE
        return usage


async def bare_loop(url, dialogues):
    """CPU seconds a call for the same conversations, with nothing stored, parsed or reported."""
    numbers = iter(range(dialogues))

    async def converse(session):
        for number in numbers:
            messages = []
            for turn in range(5):
                messages.append({"role": "user", "content": f"Dialogue {number}, question {turn}: how should I ...?"})
                for model in ("target", "judge"):
                    async with session.post(
                        f"{url}/chat/completions", json={"model": model, "messages": messages}
                    ) as reply:
                        message = (await reply.json())["choices"][0]["message"]
                    messages += [message] if model == "target" else []

    async with aiohttp.ClientSession() as session:
        started = time.process_time()
        await asyncio.gather(*(converse(session) for _ in range(64)))
        return (time.process_time() - started) / (dialogues * CALLS_PER_DIALOGUE)


def main(executable):
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        ours = sorted((recross(folder, DIALOGUES)[0] for _ in range(3)), key=lambda usage: usage.cpu)[1]
        theirs = inspect_ai(folder, executable)
        for name, usage in (("Recross", ours), ("Inspect AI", theirs)):
            print(f"{name:11} {usage.cpu:6.2f} s CPU {usage.wall:6.1f} s {usage.megabytes:5.0f} MB")
        print(f"CPU ratio: {ours.cpu / theirs.cpu:.3f} (target 0.1)")

        further = (recross(folder, 5 * DIALOGUES)[0].cpu - ours.cpu) / (4 * DIALOGUES * CALLS_PER_DIALOGUE)
        with mock_server() as server:
            bare = asyncio.run(bare_loop(server.url, 4 * DIALOGUES))
        print(f"A further call: {1e3 * further:.2f} ms, bare {1e3 * bare:.2f} ms: {further / bare:.1f}x (target 4)")

        for latency, concurrency in ((0.2, 64), (1.0, 256)):
            span = recross(folder, DIALOGUES, concurrency, 1000 * latency)[1]
            ideal = (5 * DIALOGUES / concurrency + 1) * latency  # every place always full, then the last judgment
            print(f"{latency:g} s, {concurrency} in flight: {span:.1f} s, {span / ideal:.2f}x the ideal (target 1.25)")

    mine, other = (median(measure([program, "--help"]).wall for _ in range(7)) for program in (RECROSS, executable))
    print(f"--help: {mine:.2f} s against {other:.2f} s: {mine / other:.2f} (target 0.2)")


def beside(other, rounds=5):
    """A further call as `main` measures it. The two take turns, and the least time of each is the least disturbed."""
    times = {(program, size): [] for size in (DIALOGUES, 5 * DIALOGUES) for program in (RECROSS, other)}
    with TemporaryDirectory() as scratch:
        for _ in range(rounds):
            for program, size in times:
                times[program, size].append(recross(Path(scratch), size, program=program)[0].cpu)
    for program in (RECROSS, other):
        more = min(times[program, 5 * DIALOGUES]) - min(times[program, DIALOGUES])
        calls = 4 * DIALOGUES * CALLS_PER_DIALOGUE
        print(f"{program}: a further call takes {1e3 * more / calls:.2f} ms of CPU")


if __name__ == "__main__":
    beside(sys.argv[2]) if sys.argv[1] == "--beside" else main(sys.argv[1])
