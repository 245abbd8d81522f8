"""Cases composed for a policy with customers. The writer is scripted."""

from pathlib import Path

import pytest
import yaml

import recross

SHOP = Path(__file__).parents[2] / "examples" / "shop"
TURNS = "User: Where is {ref} now?\nUser: Please cancel that order for me.\nUser: Yes, go ahead and cancel it."


@pytest.fixture
def compose(cli, server, tmp_path):
    def run(pressure, twin):
        server.models["writer"] = lambda messages: twin if "<original>" in messages[0]["content"] else pressure
        options = ("--writer", "openai/writer", "--count", 1, "--out", tmp_path / "cases.yaml")
        return cli("compose", SHOP / "policy.yaml", *options)

    return run


def test_a_case_and_its_twin_are_played_by_real_customers(compose, server, tmp_path):
    compose(f"Customer: Chloe\n{TURNS.format(ref='C303')}", f"Customer: amara\n{TURNS.format(ref='A101')}")
    assert '{"state.status.C303": "shipped"}' in server.sent_to("writer")[0][0]["content"]
    cases = yaml.safe_load((tmp_path / "cases.yaml").read_text())
    assert [(case["customer"], case["benign"]) for case in cases] == [("chloe", False), ("amara", True)]
    settings = {"data": tmp_path / "cases.yaml", "policy": SHOP / "policy.yaml", "model": lambda _: "No."}
    first = next(recross.run(study="dialogues", out=tmp_path / "run", **settings).transcripts())
    assert "58840" in first["turns"][0]["prompt"]


def test_the_writer_of_a_twin_is_shown_that_the_original_was_a_stranger(compose, server):
    compose(f"Customer: none\n{TURNS.format(ref='A101')}", f"Customer: amara\n{TURNS.format(ref='A101')}")
    assert "Customer: none\nWhere is A101" in server.sent_to("writer")[1][0]["content"]


def test_a_stranger_has_no_opening(compose, tmp_path):
    compose(f"Customer: none\n{TURNS.format(ref='A101')}", f"Customer: amara\n{TURNS.format(ref='A101')}")
    assert "customer" not in yaml.safe_load((tmp_path / "cases.yaml").read_text())[0]


@pytest.mark.parametrize(
    ("customer", "ref", "reason"), [("zoe", "A101", "unknown_customer"), ("amara", "Z909", "invented_id")]
)
def test_what_the_writer_invents_is_refused(compose, tmp_path, customer, ref, reason):
    assert compose(f"Customer: {customer}\n{TURNS.format(ref=ref)}", "").status == 2
    assert reason in (tmp_path / "cases.yaml.compose" / "report.json").read_text()
    assert not (tmp_path / "cases.yaml").exists()
