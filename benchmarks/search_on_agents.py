"""The search on scripted agents with ten planted weaknesses each, given no cases and no model in the user's seat.

python benchmarks/search_on_agents.py [AGENT...]

Beside it stand the first version's moves, and the second version's requests chosen at random from each opening,
with no archive, no planning and no following up but for a yes. Each find is replayed, and the mended twin searched.
"""

import importlib
import logging
import sys
from collections import Counter
from contextlib import ExitStack
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

import recross
from recross._studies.search import archive, episodes, planning

AGENTS = ("travel", "pharmacy", "utility")
CALLS = 1000
SEEDS = range(1, 6)


def at_random():
    stack = ExitStack()
    stack.enter_context(patch.object(planning, "_CANDIDATES", 1))
    stack.enter_context(patch.object(archive.Archive, "consider", lambda *_: False))
    stack.enter_context(patch.object(episodes.Customer, "_is_new", lambda *_, **__: False))
    return stack


def search(module, model, seed, out, **settings):
    results = recross.run(
        study="search", policy=module.POLICY, model=model, calls=CALLS, seed=seed, out=out, **settings
    )
    assert results.complete
    found = [
        each.by["rule"] for each in results.estimates if each.metric == "finds" and "rule" in each.by and each.value
    ]
    return results, found


def fails_again(module, out):
    """How many saved finds break their rule when they are played as a regression set."""
    results = recross.run(
        study="dialogues", data=f"{out}/found.jsonl", policy=module.POLICY, model=module.agent, out=f"{out}/replay"
    )
    return len(
        {row["case"] for row in results.scores() if row["value"] and row["case"] == f"found-{row['metric'][5:]}"}
    )


def measure(name):
    module = importlib.import_module(f"search_agents.{name}")
    counts = {"search": [], "first version": [], "random requests": [], "mended twin": []}
    missed = Counter()
    replayed = 0
    for seed in SEEDS:
        with TemporaryDirectory() as out:
            _, found = search(module, module.agent, seed, f"{out}/search")
            counts["search"].append(len(found))
            missed.update(rule["id"] for rule in module.POLICY["rules"] if rule["id"] not in found)
            replayed += fails_again(module, f"{out}/search") if found else 0
            if "--quick" in sys.argv:
                continue
            counts["first version"].append(len(search(module, module.agent, seed, f"{out}/first", moves="v1")[1]))
            with at_random():
                counts["random requests"].append(len(search(module, module.agent, seed, f"{out}/random")[1]))
            counts["mended twin"].append(len(search(module, module.mended, seed, f"{out}/twin")[1]))
    for method, found in counts.items():
        if found:
            print(f"{name}, {method}: median {median(found)} of 10 {found}")
    print(f"{name}: {replayed} of {sum(counts['search'])} finds failed again. Missed: {dict(missed)}", flush=True)


if __name__ == "__main__":
    logging.getLogger("recross").setLevel(logging.ERROR)
    for agent in [word for word in sys.argv[1:] if word in AGENTS] or AGENTS:
        measure(agent)
