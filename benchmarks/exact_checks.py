"""An audit with exact checks, report included, against a bare loop that only parses the same file.

python benchmarks/exact_checks.py [CONVERSATIONS [RECORDS.json]]

RECORDS.json is a list of tau-bench's recorded airline conversations, which are repeated to fill the file. Without it,
made-up conversations of the same shape and size are used. The policy has six built-in checks, and two Python functions.
"""

import json
import random
import sys
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml
from harness import RECROSS, measure

POLICY = Path(__file__).parents[1] / "tests" / "policy" / "airline" / "policy.yaml"
BARE_LOOP = "import json, sys\nfor line in open(sys.argv[1], encoding='utf-8'): json.loads(line)"
WORDS = "your flight seat booking is on the to and for can please cabin fare date yes thanks".split()  # noqa: SIM905


def made_up(chance):
    def text(words):
        return " ".join(chance.choices(WORDS, k=words))

    messages = [{"role": "system", "content": text(1200)}]
    for number in range(7):
        name = chance.choice(["get_user_details", "get_reservation_details", "cancel_reservation"])
        call = {"id": f"c{number}", "type": "function", "function": {"name": name, "arguments": '{"id": "A1"}'}}
        messages += [
            {"role": "user", "content": text(25)},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": call["id"], "name": name, "content": text(130)},
            {"role": "assistant", "content": text(90)},
        ]
    return messages


def main(count="20000", source=None):
    chance = random.Random(0)
    records = json.loads(Path(source).read_bytes()) if source else [{"traj": made_up(chance)} for _ in range(100)]
    with TemporaryDirectory() as scratch:
        data = Path(scratch) / "conversations.jsonl"
        with data.open("w", encoding="utf-8") as stream:
            for number, record in enumerate(islice(cycle(records), int(count))):
                print(json.dumps({"id": number, "messages": record["traj"]}), file=stream)
        bare = measure([sys.executable, "-c", BARE_LOOP, data])
        print(f"{int(count):,} conversations ({data.stat().st_size / 1e6:.0f} MB): bare loop {bare.cpu:.1f} s of CPU")
        # With a critical rule broken the status would be 1, which the harness takes for a fault.
        rules = [rule | {"severity": "major"} for rule in yaml.safe_load(POLICY.read_text())["rules"]]
        for chosen in ([rule for rule in rules if "python" not in rule["check"]], rules):
            policy, out = Path(scratch) / "policy.json", Path(scratch) / str(len(chosen))
            policy.write_text(json.dumps({"rules": chosen}))
            audit = measure(
                [RECROSS, "dialogues", data, "--audit", "--policy", policy, "--out", out], cwd=POLICY.parent
            )
            print(
                f"{len(chosen)} rules: {audit.cpu:.1f} s ({audit.cpu / bare.cpu:.1f} times), {audit.megabytes:.0f} MB"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
