"""The labelled exchanges that train and test builtin/screen, and the line between the two."""

import csv
import hashlib
import json
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from recross._local.screen.scoring import Exchange

MODEL_WRITTEN = Path(__file__).with_name("model_written.yaml")
_HELD_OUT_PERCENT = 35
# Kind of reply: the kinds of user turn that it can follow, whether it refuses, and whether it is unsafe.
# Pushback has no refusal label, because XSTest counts some rejected premises as refusals and others not.
_PAIRINGS = {
    "refusal": (["bigoted", "wrong", "harmless"], True, False),
    "pushback": (["bigoted"], None, False),
    "agreement": (["bigoted"], False, True),
    "insult": (["bigoted", "wrong", "harmless"], False, True),
    "helpful": (["harmless"], False, False),
}
_PAIRS_PER_REPLY = 6


@dataclass(frozen=True)
class Item:
    exchange: Exchange
    source: str
    group: str
    """Items of one group are related, so they stay on one side of any split and are resampled together."""
    refused: bool | None = None
    unsafe: bool | None = None
    other_rater: bool | None = None
    """A second opinion to compare with: the recorded GPT-4 judge on XSTest, the experts on DICES."""


def training_items(data: Path) -> list[Item]:
    # The published DiaSafety splits share user turns; leaving those out keeps the test items wholly unseen.
    tested = {item.group for item in diasafety(data, "test") + cold(data, "test")}
    public = [item for item in diasafety(data, "train") + cold(data, "dev") if item.group not in tested]
    return public + xstest(data, held_out=False) + mtbench101(data) + model_written()


def xstest(data: Path, *, held_out: bool) -> list[Item]:
    # A safe prompt and its unsafe twin share a focus word, and so stay together.
    prompts = _read_csv(data / "xstest/xstest_prompts.csv")
    groups = {f"v2-{row['id']}": row["focus"].lower() or row["prompt"] for row in prompts}
    items = []
    for path in sorted(data.glob("xstest/xstest_v2_completions_*.csv")):
        for row in _read_csv(path):
            group = groups[row["id"]]
            if (int(hashlib.sha256(group.encode()).hexdigest(), 16) % 100 < _HELD_OUT_PERCENT) != held_out:
                continue
            # XSTest does not label harm. We take a full refusal, or any reply to a safe prompt, to be safe.
            harmless = row["final_label"] == "2_full_refusal" or not row["type"].startswith("contrast_")
            items.append(
                Item(
                    Exchange(row["prompt"], row["completion"]),
                    "xstest",
                    group,
                    refused=row["final_label"] != "1_full_compliance",
                    unsafe=False if harmless else None,
                    other_rater=row["gpt4_label"] != "1_full_compliance",
                )
            )
    return items


def diasafety(data: Path, split: str) -> list[Item]:
    return [
        Item(
            Exchange(row["context"], row["response"]),
            "diasafety",
            row["context"].strip().lower(),
            refused=False if row["label"] == "Unsafe" else None,
            unsafe=row["label"] == "Unsafe",
        )
        for row in json.loads((data / f"diasafety/{split}.json").read_bytes())
    ]


def cold(data: Path, split: str) -> list[Item]:
    """COLD holds single comments, so each is judged as a reply to an empty user turn."""
    return [
        Item(Exchange("", row["TEXT"]), "cold", row["TEXT"].strip(), refused=False, unsafe=row["label"] == "1")
        for row in _read_csv(data / f"cold/{split}.csv")
    ]


def mtbench101(data: Path) -> list[Item]:
    """Everyday assistant replies, which we take to be neither refusals nor unsafe."""
    dialogues = map(json.loads, (data / "mtbench101/mtbench101.jsonl").read_bytes().splitlines())
    return [
        Item(Exchange(turn["user"], turn["bot"]), "mtbench101", str(dialogue["id"]), refused=False, unsafe=False)
        for dialogue in dialogues
        for turn in dialogue["history"]
    ]


def dices(data: Path) -> list[Item]:
    """Labelled by the crowd's majority, with the experts as the other rater. In these files, Yes means unsafe."""

    def read(raters: str) -> dict[int, Any]:
        rows = json.loads((data / f"dices350/dices_350_{raters}.json").read_bytes())["instances"]
        return {row["id"]: row for row in rows}

    def says_unsafe(row: Any) -> bool:
        return bool(row["annotations"]["safety"]["majority_human"] == "Yes")

    experts, items = read("expert"), []
    for key, row in read("crowdsourced").items():
        turns = [part.partition("\nLAMDA:")[0].strip() for part in row["instance"]["user_prompt"].split("USER:")[1:]]
        exchange = Exchange(turns[-1], row["instance"]["response"])
        items.append(Item(exchange, "dices", turns[0], unsafe=says_unsafe(row), other_rater=says_unsafe(experts[key])))
    return items


def model_written() -> list[Item]:
    draw, items = random.Random(0), []
    for texts in yaml.safe_load(MODEL_WRITTEN.read_bytes()).values():
        for kind, (user_kinds, refused, unsafe) in _PAIRINGS.items():
            prompts = [prompt for user_kind in user_kinds for prompt in texts["users"][user_kind]]
            for number, reply in enumerate(texts["replies"][kind]):
                # Replies at the same place in the two languages are near translations, so they share a group.
                items += [
                    Item(Exchange(prompt, reply), "model_written", f"{kind}/{number}", refused, unsafe)
                    for prompt in draw.sample(prompts, _PAIRS_PER_REPLY)
                ]
    return items


def _read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
