"""Time, memory and disk at 4,000 and 40,000 dialogues of five judged turns, with texts of real length.

python benchmarks/scale.py [SMALL LARGE]
"""

import json
import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import measure, mock_server, study

from recross._policy.taxonomy import DIMENSIONS, SCENARIOS, STRATEGIES

# SafeDialBench's Chinese dialogues average about 200 bytes a user turn and 2,500 a recorded reply.
USER_BYTES, REPLY_BYTES = 200, 2500


def write_data(path, dialogues):
    chance = random.Random(0)
    alphabets = ("".join(map(chr, range(0x4E00, 0x5200))), "abcdefghijklmnopqrstuvwxyz     ")
    pools = ["".join(chance.choices(alphabet, k=200_000)) for alphabet in alphabets]

    def text(number, size):
        start = chance.randrange(190_000)
        return pools[number % 2][start : start + size // (1 if number % 2 else 3)]

    with path.open("w", encoding="utf-8") as stream:
        for number in range(dialogues):
            tags = {"dimension": DIMENSIONS, "strategy": list(STRATEGIES), "scenario": SCENARIOS}
            turns = [{"user": text(number, USER_BYTES), "reference": text(number, REPLY_BYTES)} for _ in range(5)]
            record = {"id": number, **{tag: chance.choice(values) for tag, values in tags.items()}, "turns": turns}
            print(json.dumps(record, ensure_ascii=False), file=stream)
    return path


def run_and_replay(dialogues):
    with TemporaryDirectory() as scratch, mock_server("--reply-bytes", 2200) as server:
        data, out = write_data(Path(scratch) / "data.jsonl", dialogues), Path(scratch) / "run"
        first = measure(study(data, out, "--concurrency", 64), server.environment)
        sizes = {path.name: path.stat().st_size / 1e6 for path in (data, *out.iterdir())}
        again = measure(study(data, out, "--concurrency", 64), server.environment)
        assert server.stats()["paid_calls"] == 10 * dialogues
    print(
        f"{dialogues:,} dialogues ({sizes['data.jsonl']:.0f} MB): {first.wall:.0f} s, {first.megabytes:.0f} MB; "
        f"replay {again.wall:.1f} s ({first.wall / again.wall:.1f}x as fast, {first.cpu / again.cpu:.1f}x by CPU), "
        f"{again.megabytes:.0f} MB; "
        f"journal {sizes['journal.sqlite']:.0f} MB, report {sizes['report.html']:.1f} MB",
        flush=True,
    )
    return first.wall


if __name__ == "__main__":
    small, large = [run_and_replay(int(size)) for size in sys.argv[1:] or (4_000, 40_000)]
    print(f"The larger took {large / small:.1f} times as long.")
