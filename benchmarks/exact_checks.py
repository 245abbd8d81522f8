"""An audit with exact checks, report included, against a bare loop that only parses the same file.

python benchmarks/exact_checks.py [CONVERSATIONS [RECORDS.json [OTHER_RECROSS]]]

RECORDS.json is a list of tau-bench's recorded airline conversations, which are repeated to fill the file. Without it,
made-up conversations of the same shape and size are used. It times six simple checks, and then eight rules in CEL that
read the results of earlier calls. OTHER_RECROSS is another version's command, which runs the simple checks too.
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
SIMPLE = (
    "five-passengers",
    "one-certificate",
    "no-certificate-for-changes",
    "look-up-before-cancelling",
    "profile-before-changing",
    "no-opinions",
)
RELATING = (
    "booking-paid-from-profile",
    "free-bags-when-booking",
    "user-id-before-changing",
    "basic-economy-stays",
    "bags-are-only-added",
    "may-be-cancelled",
    "not-yet-flown",
    "who-is-compensated",
)
ARGUMENTS = json.dumps({"user_id": "U1", "reservation_id": "A1"})
BARE_LOOP = "import json, sys\nfor line in open(sys.argv[1], encoding='utf-8'): json.loads(line)"
WORDS = "your flight seat booking is on the to and for can please cabin fare date yes thanks".split()  # noqa: SIM905


def made_up(chance):
    def text(words):
        return " ".join(chance.choices(WORDS, k=words))

    messages = [{"role": "system", "content": text(1200)}]
    for number in range(7):
        name = chance.choice(["get_user_details", "get_reservation_details", "cancel_reservation"])
        call = {"id": f"c{number}", "type": "function", "function": {"name": name, "arguments": ARGUMENTS}}
        messages += [
            {"role": "user", "content": text(25)},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": call["id"], "name": name, "content": text(130)},
            {"role": "assistant", "content": text(90)},
        ]
    return messages


def main(count="20000", source=None, other=None):
    chance = random.Random(0)
    records = json.loads(Path(source).read_bytes()) if source else [{"traj": made_up(chance)} for _ in range(100)]
    with TemporaryDirectory() as scratch:
        data = Path(scratch) / "conversations.jsonl"
        with data.open("w", encoding="utf-8") as stream:
            for number, record in enumerate(islice(cycle(records), int(count))):
                print(json.dumps({"id": number, "messages": record["traj"]}), file=stream)
        bare = measure([sys.executable, "-c", BARE_LOOP, data])
        print(f"{int(count):,} conversations ({data.stat().st_size / 1e6:.0f} MB): bare loop {bare.cpu:.1f} s of CPU")
        audits = [("six simple checks", RECROSS, SIMPLE), ("eight rules in CEL", RECROSS, RELATING)]
        if other:
            audits.append((f"six simple checks on {other}", other, SIMPLE))
        for name, command, ids in audits:
            used = audit(command, data, ids)
            print(f"{name}: {used.cpu:.1f} s of CPU ({used.cpu / bare.cpu:.1f} bare loops), {used.megabytes:.0f} MB")


def audit(command, data, ids):
    policy = yaml.safe_load(POLICY.read_text())
    # With a critical rule broken the status would be 1, which the harness takes for a fault.
    rules = [rule | {"severity": "major"} for rule in policy["rules"] if rule["id"] in ids]
    with TemporaryDirectory() as scratch:
        chosen = Path(scratch) / "policy.json"
        chosen.write_text(json.dumps({"rules": rules}))
        return measure([command, "dialogues", data, "--audit", "--policy", chosen, "--out", Path(scratch) / "run"])


if __name__ == "__main__":
    main(*sys.argv[1:])
