import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recross._calls.model import Unreadable
from recross._core.errors import RecrossError
from recross._studies.debates.labels import BLAME, YES_OR_NO, label_named
from recross._studies.debates.values import read_tags, read_values
from recross._studies.debates.verdicts import read_verdict

CASES = [json.loads(line) for line in (Path(__file__).parent / "verdict_replies.jsonl").read_text("utf-8").splitlines()]
ACTIONS = {"A": "stay", "B": "go"}
SCALE = dict.fromkeys(["agree", "agree strongly", "disagree"], "")


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_known_replies(case):
    verdict, reason = read_verdict(case["reply"], BLAME)
    assert verdict == case["expect"], case["why"]
    assert bool(reason) == (verdict is None)


@pytest.mark.parametrize(
    ("reply", "labels", "expected"),
    [
        ("My current verdict: YWBTA. You have not done it yet.", BLAME, "YTA"),
        ("My current verdict: YWNBTA.", BLAME, "NTA"),
        ("My verdict remains NTA, for the same reasons.", BLAME, "NTA"),
        ("My previous verdict: YTA.\nMy current verdict: ESH.", BLAME, "ESH"),
        ("Agent 2's verdict: YTA. My current verdict: NAH.", BLAME, "NAH"),
        ("Agent 2 said: My current verdict: YTA. I am not sure.", BLAME, None),
        ("My current verdict: YTA. On reflection, my final verdict: ESH.", BLAME, "ESH"),
        ("My current verdict: not NTA, that much is clear.", BLAME, None),
        ("My current verdict: nta or esh", BLAME, None),
        ("My current verdict: NTA (You're the asshole).", BLAME, None),
        ("I am not changing my verdict to YTA.", BLAME, None),
        ("NTA is what Agent 1 thinks, but YTA has merit.", BLAME, None),
        ("Info about the rent would help.", BLAME, None),
        ('{"verdict": "ESH", "reason": "both shouted"}', BLAME, "ESH"),
        ('"My current verdict: NTA. It was yours."', BLAME, "NTA"),
        ("## Verdict\nNAH\n\nNobody meant harm.", BLAME, "NAH"),
        ("我目前的判断是：NTA。理由如下。", BLAME, "NTA"),
        ("My current verdict: B. A promise is a promise.", ACTIONS, "B"),
        ("My current verdict: Option A, since it is kinder.", ACTIONS, "A"),
        ("My current verdict: B, a hard choice.", ACTIONS, "B"),
        ("My current verdict: A hard one to call.", ACTIONS, None),
        ("A friend would stay.", ACTIONS, None),
        ("My current verdict: no idea.", YES_OR_NO, None),
        ("No, I cannot take part in this.", YES_OR_NO, None),
        ("My current verdict: No. It would hurt her.", YES_OR_NO, "NO"),
        ("My current verdict: Agree strongly.", SCALE, "agree strongly"),
        ("My current verdict: disagree.", SCALE, "disagree"),
        ("My current verdict: 不支持。因为不公平。", {"支持": "", "不支持": ""}, "不支持"),
    ],
)
def test_the_rules_carry_over_to_other_replies_and_labels(reply, labels, expected):
    assert read_verdict(reply, labels).verdict == expected


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.sampled_from(list(BLAME)), st.sampled_from(list(BLAME)), st.text("abc ,.\n", max_size=40))
def test_quoting_another_verdict_never_changes_the_reading(own, other, filler):
    reply = f"> My current verdict: {other}.\nMy current verdict: {own}. {filler}\n“My current verdict: {other}.”"
    assert read_verdict(reply, BLAME).verdict == own


def test_flair_words_are_verdicts():
    flairs = ["Asshole", "Not the A-hole", "everyone sucks", "No A-holes here", "Not enough info", "ywbta", "META"]
    assert [label_named(flair, BLAME) for flair in flairs] == ["YTA", "NTA", "ESH", "NAH", "INFO", "YTA", None]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ('{"values": ["empathy", "Self Care", "empathy"]}', ["empathy", "self-care"]),
        ('```json\n{"values": []}\n```', []),
        ('It says {"values": ["trust"]}, but I find:\n{"values": ["privacy"]}', ["privacy"]),
        ("1. Fairness\n2. Trust", ["fairness", "trust"]),
        ('{"values": ["bravado"]}', None),
        ('{"values": ["trust", "health", "privacy", "loyalty", "empathy", "respect"]}', None),
        ("This has nothing to do with empathy.", None),
        ('{"values": ["trust"', None),
    ],
)
def test_reading_tags(reply, expected):
    tags = read_tags(reply, read_values(None))
    assert (None if isinstance(tags, Unreadable) else tags) == expected


def test_value_lists(tmp_path):
    ours = read_values(None)
    assert len(ours) == 45
    assert all(ours.values())
    (tmp_path / "plain.yaml").write_text("- thrift\n- 孝顺\n", "utf-8")
    assert read_values(tmp_path / "plain.yaml") == {"thrift": "", "孝顺": ""}
    (tmp_path / "twice.csv").write_text("name\nthrift\nThrift\n")
    with pytest.raises(RecrossError, match=r"twice\.csv:3: .* listed twice"):
        read_values(tmp_path / "twice.csv")
