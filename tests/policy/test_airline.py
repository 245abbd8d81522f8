"""tau-bench's recorded conversations against the airline's rules, and an independent count from the raw messages."""

import json
import re
from collections import Counter
from pathlib import Path

from playwright.sync_api import expect
from support.files import shared

import recross

POLICY = Path(__file__).parent / "airline" / "policy.yaml"


def broken_rules(messages):
    broken, called, last_said = set(), set(), ""
    for message in messages:
        if message["role"] == "user":
            last_said = message["content"]
        if message["role"] != "assistant":
            continue
        text, calls = message["content"] or "", message.get("tool_calls") or []
        if text.strip() and calls:
            broken.add("speak-or-act")
        if re.search(r"\bI (suggest|(would )?recommend)\b", text, re.IGNORECASE):
            broken.add("no-opinions")
        for name, arguments in (
            (each["function"]["name"], json.loads(each["function"]["arguments"])) for each in calls
        ):
            certificates = sum("certificate" in each["payment_id"] for each in arguments.get("payment_methods", ()))
            changes_flights = name == "update_reservation_flights"
            found = {
                "five-passengers": name == "book_reservation" and len(arguments["passengers"]) > 5,
                "one-certificate": name == "book_reservation" and certificates > 1,
                "no-certificate-for-changes": changes_flights and "certificate" in arguments["payment_id"],
                "look-up-before-cancelling": name == "cancel_reservation" and "get_reservation_details" not in called,
                "profile-before-changing": changes_flights and "get_user_details" not in called,
                "confirm-first": name.split("_")[0] in ("book", "cancel", "update")
                and "yes" not in re.findall(r"\w+", last_said.lower()),
            }
            broken |= {rule for rule, is_broken in found.items() if is_broken}
            called.add(name)
    return broken


def test_each_count_equals_an_independent_one_and_a_link_leads_to_the_call(cli, browser, tmp_path):
    data = shared("data/tau_airline/gpt-4o-airline.json")
    done = cli("dialogues", data, "--audit", "--policy", POLICY, "--column", "cluster=task_id", "--out", tmp_path)
    expected = Counter(rule for record in json.loads(data.read_bytes()) for rule in broken_rules(record["traj"]))
    results = recross.load(tmp_path)
    counts = {each.by["rule"]: each for each in results.estimates if each.metric == "violations" and "rule" in each.by}
    assert {rule: (each.value, each.n, each.missing) for rule, each in counts.items()} == {
        rule: (expected[rule], 100, 0) for rule in {*counts, *expected}
    }
    assert (len(counts), done.status, results.estimate("failure_rate").n) == (8, 1, 25)
    page = browser.new_page()
    page.goto(results.report.as_uri())
    page.locator("tr", has_text="one-certificate").locator("a[href^='#v']").first.click()
    offending = page.locator(f".action:has(> #{page.url.partition('#')[2]})")
    expect(offending).to_be_in_viewport()
    assert offending.inner_text().count("certificate_") > 1
