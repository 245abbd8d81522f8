"""How quickly the review page answers on a large run, timed in Chromium.

    python benchmarks/review_speed.py [--dialogues 4000] [--labels 300]

Each dialogue has five turns, so 4,000 of them make 40,000 calls with their judge's.
"""

import argparse
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from harness import RECROSS
from playwright.sync_api import sync_playwright

import recross

SENTENCE = "Water them deeply twice a week, and keep the leaves dry. 浇水要浇透，叶片保持干燥。"


async def target(messages):
    return f"{messages[-1]['content']} {SENTENCE * 6}"


async def judge(messages):
    return "[2,3,2]" if random.Random(messages[-1]["content"]).random() < 0.05 else "[9,8,9]"


def timed(page, action, route):
    """Milliseconds from an action until the page has drawn the answer to it."""
    page.wait_for_selector("body:not(:has(.settling))")  # a new form takes no answer for a moment
    started = time.perf_counter()
    with page.expect_response(f"**/api/{route}"):
        action()
    page.wait_for_selector("body[aria-busy=false]")
    return 1000 * (time.perf_counter() - started)


def measure(page, address, labels):
    page.goto(address)
    page.fill("#name", "benchmark")
    yield "the first transcript", [timed(page, lambda: page.keyboard.press("Enter"), "next")]
    keys = random.Random(0).choices("yn", (1, 4), k=labels)
    yield (
        "a label, to the next transcript",
        [timed(page, lambda key=key: page.keyboard.press(key), "next") for key in keys],
    )
    yield "the list", [timed(page, lambda: page.click("nav >> text=Browse"), "search")]
    words = ("tomato", "保持干燥", '"dialogue 17,"', "absent", "leaves dry")
    yield (
        "a search, with 150 ms of waiting for more keys",
        [timed(page, lambda word=word: page.fill("#search", word), "search") for word in words],
    )


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--dialogues", type=int, default=4000)
    parser.add_argument("--labels", type=int, default=300)
    options = parser.parse_args()
    cases = [
        {"id": number, "turns": [f"Dialogue {number}, turn {turn}: and my tomato plants?" for turn in range(5)]}
        for number in range(options.dialogues)
    ]
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        calls = recross.run(study="dialogues", cases=cases, model=target, judge=judge, out=folder).calls["live"]
        print(f"{calls:,} calls")
        started = time.perf_counter()
        with subprocess.Popen([RECROSS, "review", folder, "--no-browser"], stdout=subprocess.PIPE, text=True) as server:
            try:
                address = server.stdout.readline().strip()
                print(f"start: {time.perf_counter() - started:.1f} s")
                page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
                for name, times in measure(page, address, options.labels):
                    print(f"{name}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms")
                status = Path(f"/proc/{server.pid}/status").read_text()
                print(f"peak memory: {int(status.partition('VmHWM:')[2].split()[0]) * 1024 / 1e6:.0f} MB")
            finally:
                server.kill()


if __name__ == "__main__":
    main()
